package dev.lockstep.sql.mysql;

import static dev.lockstep.LockstepException.Kind.FAILED;
import static dev.lockstep.LockstepException.Kind.REFUSED;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.ErrorCategory;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.TlsFailures;
import dev.lockstep.text.Message;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Classifies MySQL errors and warnings by number, and adds what the user should do next. */
final class MySqlFailures {
  /** Warnings that a value was truncated, replaced or too large when it was stored in a column. */
  static final Set<Integer> NOT_STORED = Set.of(1048, 1265, 1301, 1406);

  /** Warnings that a query could not compute a value and returned a substitute. */
  static final Set<Integer> NOT_COMPUTED =
      Set.of(1260, 1264, 1265, 1292, 1300, 1301, 1366, 1411, 1441, 1916, 1918, 1977, 3854);

  /** Errors whose messages contain only names and settings, and no row values. */
  private static final Set<Integer> NAMES_ONLY =
      Set.of(
          1021, 1040, 1044, 1048, 1049, 1052, 1054, 1060, 1114, 1142, 1143, 1146, 1153, 1170, 1173,
          1203, 1205, 1213, 1226, 1227, 1264, 1265, 1273, 1290, 1305, 1364, 1406, 1451, 1452, 1665,
          1698, 1927, 3750, 3819, 4025);

  /** Extracts the index or column name that follows the quoted value in an error message. */
  private static final Pattern SUBJECT =
      Pattern.compile(
          "(?s)(?:Duplicate entry|Incorrect \\w+ value:) '.*' (for key '[^']*'|for column \\S+)(?: at row \\d+)?");

  private static final ErrorCategory NO_SAFE_LOGIN =
      new ErrorCategory(
          FAILED,
          "This user signs in by caching_sha2_password, which needs TLS or the server's RSA key. Either turn TLS on (and drop sslMode=disable), or add serverRsaPublicKeyFile=FILE to the URL; on a network that you trust, allowPublicKeyRetrieval=true fetches that key.");

  private MySqlFailures() {}

  static LockstepException translate(MySqlAddress address, SQLException failure) {
    String message = String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
    return category(failure).failure(address, redact(message, failure), failure);
  }

  private static Message redact(String message, SQLException failure) {
    int number = failure.getErrorCode();
    String state = String.valueOf(failure.getSQLState());
    // A trigger's SIGNAL may choose any number, but its state is 45000 by convention.
    if (!state.startsWith("45") && (NAMES_ONLY.contains(number) || state.matches("(08|28).*"))) {
      return Failures.harmless(message);
    }
    Matcher subject = SUBJECT.matcher(message);
    return Failures.withheld(message, number + (subject.matches() ? " " + subject.group(1) : ""));
  }

  private static ErrorCategory category(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    return switch (failure.getErrorCode()) {
      case 1053, 1927 -> ErrorCategory.CONNECTION_LOST;
      case 1213, 1412 -> ErrorCategory.CONFLICT;
      case 1040, 1203, 1226 -> ErrorCategory.TOO_MANY_CONNECTIONS;
      case 1205 -> ErrorCategory.BLOCKED;
      case 1045, 1698 -> ErrorCategory.BAD_LOGIN;
      case 1049 -> ErrorCategory.NO_DATABASE;
      case 1044, 1142, 1143, 1227 -> ErrorCategory.NO_PRIVILEGE;
      case 1021, 1114 -> ErrorCategory.DISK_FULL;
      case 1153 -> new ErrorCategory(FAILED, "Raise the server's max_allowed_packet.");
      case 1170 ->
          new ErrorCategory(
              FAILED,
              "Choose a shorter key: a primary key holds at most "
                  + PrimaryKey.MAX_BYTES
                  + " bytes, and each character counts as four.");
      case 1273 ->
          new ErrorCategory(FAILED, "Lockstep needs MySQL 8.0.23 or MariaDB 10.5, or later.");
      case 1665 -> new ErrorCategory(FAILED, "Set the server's binlog_format to ROW or MIXED.");
      case 1052, 1054, 1060, 1064, 1146, 1305 -> ErrorCategory.BAD_SQL;
      case 1265, 1364, 1644, 3819 -> ErrorCategory.BAD_DATA;
      default -> {
        if (state.startsWith("22") || state.startsWith("23")) {
          yield ErrorCategory.BAD_DATA;
        }
        if (String.valueOf(failure.getMessage()).contains("RSA public key is not available")) {
          yield NO_SAFE_LOGIN;
        }
        yield TlsFailures.category(failure, "Add serverSslCert=FILE to the URL.")
            .orElse(state.startsWith("08") ? ErrorCategory.CONNECTION_LOST : ErrorCategory.UNKNOWN);
      }
    };
  }

  /** Throws if the last statement raised a warning whose number matches. */
  static void refuseWarnings(
      MySqlAddress address, Statement statement, IntPredicate numbers, String nextStep)
      throws SQLException {
    for (SQLWarning warning = statement.getWarnings();
        warning != null;
        warning = warning.getNextWarning()) {
      if (numbers.test(warning.getErrorCode())) {
        throw Failures.of(
            REFUSED,
            address,
            redact(String.valueOf(warning.getMessage()), warning)
                .map(message -> "A value would change: " + message),
            nextStep,
            warning);
      }
    }
  }
}
