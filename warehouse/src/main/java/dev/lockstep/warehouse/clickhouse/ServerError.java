package dev.lockstep.warehouse.clickhouse;

import static dev.lockstep.LockstepException.Kind.FAILED;
import static dev.lockstep.LockstepException.Kind.TRANSIENT;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.ErrorCategory;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.TlsFailures;
import java.io.IOException;
import java.util.Set;
import java.util.stream.IntStream;
import javax.net.ssl.SSLException;

/** An error that ClickHouse has answered with, and what each of its codes means for a run. */
final class ServerError extends IOException {
  static final int NOT_CLICKHOUSE = -1;
  static final int TABLE_ALREADY_EXISTS = 57;
  static final int UNKNOWN_TABLE = 60;
  static final int NO_SUCH_DATA_PART = 232;
  static final int CANNOT_GET_CREATE_TABLE_QUERY = 390;
  static final int AUTHENTICATION_FAILED = 516;
  static final int ALTER_OF_COLUMN_IS_FORBIDDEN = 524;

  private static final long serialVersionUID = 1;
  private static final ErrorCategory WRONG_PORT =
      new ErrorCategory(
          FAILED,
          "Lockstep needs the HTTP port, usually 8123, or 8443 with ?secure=1. The ports 9000 and 9440 are for ClickHouse's own protocol.");

  /** The errors that can quote SQL, and so a cursor or a key, but no other value of a row. */
  private static final Set<ErrorCategory> HARMLESS =
      Set.of(
          WRONG_PORT,
          ErrorCategory.BAD_LOGIN,
          ErrorCategory.NO_PRIVILEGE,
          ErrorCategory.NO_DATABASE,
          ErrorCategory.DISK_FULL,
          ErrorCategory.TOO_MANY_CONNECTIONS,
          ErrorCategory.BAD_SQL);

  private final int code;

  ServerError(int code, String message) {
    super(message);
    this.code = code;
  }

  /** Whether the server has caused a failure with one of these codes. */
  static boolean caused(LockstepException failure, int... codes) {
    return failure.getCause() instanceof ServerError error
        && IntStream.of(codes).anyMatch(code -> code == error.code);
  }

  static LockstepException translate(ClickHouseAddress address, IOException failure) {
    if (failure instanceof ServerError error) {
      String words =
          String.valueOf(error.getMessage())
              .replaceFirst("^Code: \\d+\\. DB::\\w+: ", "")
              .replaceAll(" \\(version \\d.*\\)", "");
      ErrorCategory category = error.category();
      return category.failure(
          address,
          HARMLESS.contains(category)
              ? Failures.harmless(words)
              : Failures.withheld(words, error.code),
          failure);
    }
    boolean lacksTls =
        failure instanceof SSLException
            && String.valueOf(failure.getMessage()).contains("nrecognized SSL message");
    return TlsFailures.category(
            failure,
            "Add it to Java's trust store, or name another with -Djavax.net.ssl.trustStore.")
        .orElse(
            lacksTls || address.hasPortOfOtherProtocol()
                ? WRONG_PORT
                : ErrorCategory.CONNECTION_LOST)
        .failure(address, Failures.harmless(failure.toString()), failure);
  }

  private ErrorCategory category() {
    return switch (code) {
      case NOT_CLICKHOUSE -> WRONG_PORT;
      case 192, 193, 194, AUTHENTICATION_FAILED -> ErrorCategory.BAD_LOGIN;
      case 291, 497 -> ErrorCategory.NO_PRIVILEGE;
      case 164, 452 ->
          new ErrorCategory(
              FAILED,
              "The user must be allowed to change settings. For a source, readonly = 2 does.");
      case 115 -> new ErrorCategory(FAILED, ClickHouseSession.NEEDED_VERSION);
      case 81 -> ErrorCategory.NO_DATABASE;
      case 243 -> ErrorCategory.DISK_FULL;
      case 202, 203 -> ErrorCategory.TOO_MANY_CONNECTIONS;
      // Network errors, a shutdown, and a session that has ended or is still busy.
      case 209, 210, 236, 372, 373 -> ErrorCategory.CONNECTION_LOST;
      // Too many parts, a lock that was not granted, and a table that was dropped during a query.
      case 252, 473, 218 -> new ErrorCategory(TRANSIENT, "");
      case 241 -> new ErrorCategory(FAILED, "Give the server or the user more memory.");
      case 43, 46, 47, UNKNOWN_TABLE, 62, 179, 207, 215, 352, 386 -> ErrorCategory.BAD_SQL;
      // Values that cannot be parsed or converted, NULL where none may be, and a CHECK constraint.
      case 6, 26, 27, 38, 41, 69, 70, 72, 131, 321, 349, 376, 407, 469, 691 ->
          ErrorCategory.BAD_DATA;
      default -> ErrorCategory.UNKNOWN;
    };
  }
}
