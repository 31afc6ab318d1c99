package dev.lockstep.sql.h2;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import org.h2.value.Value;

/** The functions that H2 lacks. It calls these methods by reflection. */
public final class H2Functions {
  static final String FROM_HEX = "_lockstep_from_hex";
  static final String TRUE_OR_ERROR = "_lockstep_true_or_error";

  private H2Functions() {}

  static List<String> definitions() {
    String alias = "CREATE ALIAS IF NOT EXISTS %s FOR '" + H2Functions.class.getName() + ".%s'";
    return List.of(
        alias.formatted(FROM_HEX, "fromHex"), alias.formatted(TRUE_OR_ERROR, "trueOrError"));
  }

  public static byte[] fromHex(String digits) throws SQLException {
    try {
      return digits == null ? null : HexFormat.of().parseHex(digits);
    } catch (IllegalArgumentException e) {
      throw new SQLException("Not hexadecimal digits", "22018", e);
    }
  }

  /** Runs a query of one condition on one value. H2 has no cast that survives a bad value. */
  public static boolean trueOrError(Connection connection, String query, Value value)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      statement.setObject(1, value);
      try (ResultSet result = statement.executeQuery()) {
        return result.next() && result.getBoolean(1);
      } catch (SQLException e) {
        if (e.getSQLState().startsWith("22")) {
          return true;
        }
        throw e;
      }
    }
  }
}
