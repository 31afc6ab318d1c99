package dev.lockstep.sql.sqlserver;

import static dev.lockstep.LockstepException.Kind.FAILED;
import static dev.lockstep.LockstepException.Kind.LOCKED;
import static dev.lockstep.LockstepException.Kind.REFUSED;
import static dev.lockstep.LockstepException.Kind.TRANSIENT;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.ErrorCategory;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.TlsFailures;
import java.sql.SQLException;
import java.util.Optional;

/** Classifies SQL Server errors by number, because their messages are in the login's language. */
final class SqlServerFailures {
  private static final int CONVERSION_FAILED = 245;
  private static final ErrorCategory CONNECTION_LOST =
      new ErrorCategory(
          TRANSIENT, "Check the connection: that the server is up and accepts TCP/IP.");

  /**
   * Windows without TLS 1.2 just closes the connection, exactly like a server that is shutting
   * down.
   */
  private static final ErrorCategory HANDSHAKE_ENDED =
      new ErrorCategory(
          TRANSIENT,
          "Check that the server is up and has TLS 1.2, which Lockstep needs; versions before SQL Server 2016 need an update for it.");

  private SqlServerFailures() {}

  static LockstepException translate(SqlServerAddress address, SQLException failure) {
    String words = String.valueOf(failure.getMessage()).replaceAll(" ?ClientConnectionId:\\S*", "");
    ErrorCategory category = category(failure);
    int number = failure.getErrorCode();
    // Of the errors that this class recognizes, only a failed conversion quotes a row value.
    boolean harmless = !category.equals(ErrorCategory.UNKNOWN) && number != CONVERSION_FAILED;
    return category.failure(
        address, harmless ? Failures.harmless(words) : Failures.withheld(words, number), failure);
  }

  private static ErrorCategory category(SQLException failure) {
    return switch (failure.getErrorCode()) {
      case 1205, 601 ->
          new ErrorCategory(
              TRANSIENT,
              "Another program is writing the same rows. Turn ALLOW_SNAPSHOT_ISOLATION on, so that reads do not conflict with it.");
      case 539, 3961 ->
          new ErrorCategory(TRANSIENT, "The table's definition changed during the read.");
      // A killed session, a shutdown, a failover, and Azure's reconfigurations and resource limits.
      case 596, 6005, 976, 983, 4221, 10928, 10929, 40197, 40501, 40613, 49918 -> CONNECTION_LOST;
      case 1222 ->
          new ErrorCategory(
              LOCKED,
              "Another session blocks the table; run again later, or turn ALLOW_SNAPSHOT_ISOLATION on.");
      case 18452, 18456, 18486, 18487, 18488 ->
          new ErrorCategory(FAILED, "Check the user, the password and the database's name.");
      case 4060, 916 ->
          new ErrorCategory(
              FAILED, "Correct the database's name in the URL, or give the login a user there.");
      case 229, 230, 262, 297, 300 ->
          new ErrorCategory(
              FAILED,
              "Grant SELECT to the user in the URL, or name the columns it may read in a query.");
      case 3952, 41332 ->
          new ErrorCategory(
              FAILED,
              "That table or database does not support snapshot isolation. Add snapshot=false to the URL.");
      case 1033 ->
          new ErrorCategory(REFUSED, "Remove ORDER BY from the query: a table has no order.");
      case 8155, 8156 ->
          new ErrorCategory(REFUSED, "Give each column of the query a name of its own, with AS.");
      case 305, 306, 402, 421, 6210 ->
          new ErrorCategory(
              REFUSED, "SQL Server cannot compare that type. Cast the column in a query.");
      case 241, 242 ->
          new ErrorCategory(
              FAILED,
              "If the session reads the day and month of a date in the wrong order, add dateFormat=ymd, dmy or mdy to the URL.");
      case 102, 105, 156, 195, 207, 208, 209, CONVERSION_FAILED, 4104, 4121, 4145, 8114 ->
          ErrorCategory.BAD_SQL;
      default -> ofDriver(failure);
    };
  }

  private static ErrorCategory ofDriver(SQLException failure) {
    Optional<ErrorCategory> tls =
        TlsFailures.category(
            failure,
            "Set trustStore in the URL; or, on a network that you trust, add trustServerCertificate=true.");
    if (tls.isPresent()) {
      return tls.get();
    } else if (String.valueOf(failure.getMessage()).contains("(SSL)")) {
      return HANDSHAKE_ENDED;
    }
    return String.valueOf(failure.getSQLState()).startsWith("08")
        ? CONNECTION_LOST
        : ErrorCategory.UNKNOWN;
  }
}
