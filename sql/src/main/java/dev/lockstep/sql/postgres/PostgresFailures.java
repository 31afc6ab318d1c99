package dev.lockstep.sql.postgres;

import static java.util.stream.Collectors.joining;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.ErrorCategory;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.TlsFailures;
import dev.lockstep.text.Message;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Classifies PostgreSQL errors by SQLSTATE, and adds what the user should do next. */
final class PostgresFailures {
  /** The driver's SQLSTATE for a login that it cannot attempt, for example without a password. */
  private static final String REJECTED = "08004";

  /**
   * The SQLSTATE classes whose messages quote no row values: errors about connections,
   * transactions, names, privileges and resources.
   */
  private static final Pattern HARMLESS =
      Pattern.compile("(08|0A|25|28|2B|3D|3F|40|42|53|55|57|58)...");

  private static final ErrorCategory HIDDEN_ROWS =
      new ErrorCategory(
          LockstepException.Kind.REFUSED,
          "Row security may hide rows from this user, and they would look deleted. Use a role with"
              + " BYPASSRLS. If the rows that this user sees are all that you want, add "
              + PostgresConnections.ALLOW_ROW_SECURITY
              + "=true to the URL.");

  private static final ErrorCategory NO_TLS =
      new ErrorCategory(
          LockstepException.Kind.FAILED,
          "sslmode or PGSSLMODE requires TLS. Turn it on in the server, or relax that setting.");

  private PostgresFailures() {}

  static boolean isConnectionLost(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    return (state.startsWith("08") && !state.equals(REJECTED)) || state.startsWith("57P0");
  }

  /**
   * Returns true if a statement failed because an object or feature is missing or not permitted.
   */
  static boolean isUnavailable(LockstepException failure) {
    return failure.getCause() instanceof SQLException cause
        && String.valueOf(cause.getSQLState()).matches("(42|0A).*");
  }

  static LockstepException translate(PostgresAddress address, SQLException failure) {
    return category(failure).failure(address, words(failure), failure);
  }

  private static ErrorCategory category(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    if (isConnectionLost(failure)) {
      return TlsFailures.category(
              failure, "Set the CA certificate with sslrootcert or PGSSLROOTCERT.")
          .orElse(ErrorCategory.CONNECTION_LOST);
    } else if (state.equals(REJECTED) && String.valueOf(failure.getMessage()).contains("SSL")) {
      return NO_TLS;
    }
    return switch (state) {
      case "40001", "40P01" -> ErrorCategory.CONFLICT;
      case "53300" -> ErrorCategory.TOO_MANY_CONNECTIONS;
      case "55P03" -> ErrorCategory.BLOCKED;
      case "28P01", "28000", REJECTED -> ErrorCategory.BAD_LOGIN;
      case "3D000" -> ErrorCategory.NO_DATABASE;
      case "42501" -> isRowSecurity(failure) ? HIDDEN_ROWS : ErrorCategory.NO_PRIVILEGE;
      case "53100" -> ErrorCategory.DISK_FULL;
      case "42601", "42703", "42P01", "42883", "42702", "42804" -> ErrorCategory.BAD_SQL;
      default ->
          state.startsWith("22") || state.startsWith("23") || state.equals("P0001")
              ? ErrorCategory.BAD_DATA
              : ErrorCategory.UNKNOWN;
    };
  }

  /** Checks which server routine raised the error, because the message may be in any language. */
  private static boolean isRowSecurity(SQLException failure) {
    ServerErrorMessage server = serverMessage(failure);
    return server != null && "check_enable_rls".equals(server.getRoutine());
  }

  private static Message words(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    boolean harmless = HARMLESS.matcher(state).matches();
    ServerErrorMessage server = serverMessage(failure);
    if (server == null) {
      Throwable cause = failure.getCause();
      String words =
          failure.getMessage()
              + (cause == null ? "" : " (" + cause.getClass().getSimpleName() + ")");
      return harmless ? Failures.harmless(words) : Failures.withheld(words, state);
    }
    String words =
        Stream.of(server.getMessage(), server.getDetail(), server.getHint())
            .filter(Objects::nonNull)
            .map(part -> part.endsWith(".") ? part : part + ".")
            .collect(joining(" "));
    // A function or trigger can raise any text with any code, so redact errors that have a context
    // (the "Where" field), as theirs do.
    if (server.getWhere() != null) {
      return Failures.withheld(words, state + subject(server));
    } else if (state.startsWith("23")) {
      // The main message names only the constraint. The row's values are in the detail.
      return new Message(words, String.valueOf(server.getMessage()));
    }
    return harmless ? Failures.harmless(words) : Failures.withheld(words, state);
  }

  private static String subject(ServerErrorMessage server) {
    if (server.getConstraint() != null) {
      return " of the constraint \"" + server.getConstraint() + "\"";
    }
    return server.getColumn() == null ? "" : " of the column \"" + server.getColumn() + "\"";
  }

  static @Nullable ServerErrorMessage serverMessage(@Nullable Throwable failure) {
    return failure instanceof PSQLException own ? own.getServerErrorMessage() : null;
  }
}
