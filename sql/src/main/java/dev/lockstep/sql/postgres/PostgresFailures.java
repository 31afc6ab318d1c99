package dev.lockstep.sql.postgres;

import static dev.lockstep.LockstepException.Kind.FAILED;
import static dev.lockstep.LockstepException.Kind.LOCKED;
import static dev.lockstep.LockstepException.Kind.REFUSED;
import static dev.lockstep.LockstepException.Kind.TRANSIENT;
import static java.util.stream.Collectors.joining;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.Failures;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sorts PostgreSQL's failures by their SQLSTATE, and adds the next step. */
final class PostgresFailures {
  /** The driver's code for a login that it cannot even try, as when it has no password. */
  private static final String REJECTED = "08004";

  private record Meaning(LockstepException.Kind kind, String nextStep) {}

  private PostgresFailures() {}

  static boolean isConnectionLost(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    return (state.startsWith("08") && !state.equals(REJECTED)) || state.startsWith("57P0");
  }

  static LockstepException translate(PostgresAddress address, SQLException failure) {
    Meaning meaning = meaning(failure);
    return Failures.of(meaning.kind, address, words(failure), meaning.nextStep, failure);
  }

  private static Meaning meaning(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    if (isConnectionLost(failure)) {
      return new Meaning(TRANSIENT, "Check the connection: that the server is up and reachable.");
    }
    return switch (state) {
      case "40001", "40P01" -> new Meaning(TRANSIENT, "Another program is writing the same rows.");
      case "53300" -> new Meaning(TRANSIENT, "Run fewer --threads, or allow more connections.");
      case "55P03" -> new Meaning(LOCKED, "Another session blocks the table; run again later.");
      case "28P01", "28000", REJECTED -> new Meaning(FAILED, "Check the user and the password.");
      case "3D000" -> new Meaning(FAILED, "Create the database, or correct its name in the URL.");
      case "42501" -> new Meaning(FAILED, "Grant that privilege to the user in the URL.");
      case "53100" -> new Meaning(FAILED, "Free some disk space; the next run finishes the job.");
      case "42601", "42703", "42P01", "42883", "42702", "42804" ->
          new Meaning(FAILED, Failures.CHECK_SQL);
      default ->
          state.startsWith("22") || state.startsWith("23") || state.equals("P0001")
              ? new Meaning(REFUSED, Failures.CHECK_DATA)
              : new Meaning(FAILED, "");
    };
  }

  private static String words(SQLException failure) {
    ServerErrorMessage server =
        failure instanceof PSQLException own ? own.getServerErrorMessage() : null;
    if (server == null) {
      Throwable cause = failure.getCause();
      String reason = cause == null ? "" : " (" + cause.getClass().getSimpleName() + ")";
      return failure.getMessage() + reason;
    }
    return Stream.of(server.getMessage(), server.getDetail(), server.getHint())
        .filter(Objects::nonNull)
        .map(part -> part.endsWith(".") ? part : part + ".")
        .collect(joining(" "));
  }
}
