package dev.lockstep.sql.mysql;

import static dev.lockstep.LockstepException.Kind.FAILED;
import static dev.lockstep.LockstepException.Kind.REFUSED;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.Meaning;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Set;
import java.util.function.IntPredicate;

/** Sorts the server's failures and warnings by their numbers, and adds the next step. */
final class MySqlFailures {
  /** The warnings of a value that was cut or emptied on its way into a column, or was too large. */
  static final Set<Integer> NOT_STORED = Set.of(1048, 1265, 1301, 1406);

  /** The warnings of a query that has put another value in place of one that it could not make. */
  static final Set<Integer> NOT_COMPUTED =
      Set.of(1260, 1264, 1265, 1292, 1300, 1301, 1366, 1411, 1441, 1916, 1918, 1977, 3854);

  private MySqlFailures() {}

  static LockstepException translate(MySqlAddress address, SQLException failure) {
    String words = String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
    return meaning(failure).failure(address, words, failure);
  }

  private static Meaning meaning(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    return switch (failure.getErrorCode()) {
      case 1053, 1927 -> Meaning.LOST;
      case 1213 -> Meaning.CONFLICT;
      case 1040, 1203, 1226 -> Meaning.CROWDED;
      case 1205 -> Meaning.BLOCKED;
      case 1045, 1698 -> Meaning.BAD_LOGIN;
      case 1049 -> Meaning.NO_DATABASE;
      case 1044, 1142, 1143, 1227 -> Meaning.NO_PRIVILEGE;
      case 1021, 1114 -> Meaning.DISK_FULL;
      case 1153 -> new Meaning(FAILED, "Raise the server's max_allowed_packet.");
      case 1170 ->
          new Meaning(
              FAILED,
              "A primary key holds " + PrimaryKey.MOST_BYTES + " bytes, four to a character.");
      case 1273 -> new Meaning(FAILED, "Lockstep needs MySQL 8.0.23 or MariaDB 10.5, or later.");
      case 1665 -> new Meaning(FAILED, "Set the server's binlog_format to ROW or MIXED.");
      case 1173, 3750 ->
          new Meaning(
              FAILED, "Lockstep's scratch tables have none: turn that setting off for its user.");
      case 1052, 1054, 1060, 1064, 1146, 1305 -> Meaning.BAD_SQL;
      case 1265, 1364, 1644, 3819 -> Meaning.BAD_DATA;
      default -> {
        if (state.startsWith("22") || state.startsWith("23")) {
          yield Meaning.BAD_DATA;
        }
        yield state.startsWith("08") ? Meaning.LOST : Meaning.UNKNOWN;
      }
    };
  }

  /**
   * The server's first warning of the last statement that has one of these numbers, as a refusal.
   */
  static void refuseWarnings(
      MySqlAddress address, Statement statement, IntPredicate numbers, String nextStep)
      throws SQLException {
    for (SQLWarning warning = statement.getWarnings();
        warning != null;
        warning = warning.getNextWarning()) {
      if (numbers.test(warning.getErrorCode())) {
        throw Failures.of(
            REFUSED, address, "A value would change: " + warning.getMessage(), nextStep, warning);
      }
    }
  }
}
