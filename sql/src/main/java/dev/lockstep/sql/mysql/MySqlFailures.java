package dev.lockstep.sql.mysql;

import static dev.lockstep.LockstepException.Kind.FAILED;
import static dev.lockstep.LockstepException.Kind.LOCKED;
import static dev.lockstep.LockstepException.Kind.REFUSED;
import static dev.lockstep.LockstepException.Kind.TRANSIENT;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.Failures;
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

  private record Meaning(LockstepException.Kind kind, String nextStep) {}

  private MySqlFailures() {}

  static LockstepException translate(MySqlAddress address, SQLException failure) {
    Meaning meaning = meaning(failure);
    String words = String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
    return Failures.of(meaning.kind, address, words, meaning.nextStep, failure);
  }

  private static Meaning meaning(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    Meaning lost =
        new Meaning(TRANSIENT, "Check the connection: that the server is up and reachable.");
    return switch (failure.getErrorCode()) {
      case 1053, 1927 -> lost;
      case 1213 -> new Meaning(TRANSIENT, "Another program is writing the same rows.");
      case 1040, 1203, 1226 ->
          new Meaning(TRANSIENT, "Run fewer --threads, or allow more connections.");
      case 1205 -> new Meaning(LOCKED, "Another session blocks the table; run again later.");
      case 1045, 1698 -> new Meaning(FAILED, "Check the user and the password.");
      case 1049 -> new Meaning(FAILED, "Create the database, or correct its name in the URL.");
      case 1044, 1142, 1143, 1227 ->
          new Meaning(FAILED, "Grant that privilege to the user in the URL.");
      case 1021, 1114 ->
          new Meaning(FAILED, "Free some disk space; the next run finishes the job.");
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
      case 1052, 1054, 1060, 1064, 1146, 1305 -> new Meaning(FAILED, Failures.CHECK_SQL);
      case 1265, 1364, 1644, 3819 -> new Meaning(REFUSED, Failures.CHECK_DATA);
      default -> {
        if (state.startsWith("22") || state.startsWith("23")) {
          yield new Meaning(REFUSED, Failures.CHECK_DATA);
        }
        yield state.startsWith("08") ? lost : new Meaning(FAILED, "");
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
