package dev.lockstep.sql.jdbc;

import dev.lockstep.LockstepException;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ErrorCategory;
import dev.lockstep.sql.Failures;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Secrets;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** A {@code jdbc:} URL. {@link #text} may contain secrets, which the other methods leave out. */
record JdbcUrl(String text) {
  private static final Pattern FORM = Pattern.compile("(?s)jdbc:([\\w.-]+):.*");

  static JdbcUrl of(Endpoint endpoint) {
    String text = "jdbc:" + endpoint.location();
    if (!FORM.matcher(text).matches()) {
      throw Errors.usage(
          "A JDBC URL is not understood. Write it in its driver's format: jdbc:NAME:…");
    }
    return new JdbcUrl(text);
  }

  /** Returns a hash of the URL that stays the same when its password changes. */
  String digest() {
    return Digest.of(Secrets.mask(text));
  }

  /**
   * Converts a driver's failure. Its message may repeat the URL or a password, so the exception is
   * replaced by a copy with those masked and without its causes.
   */
  LockstepException translate(SQLException failure) {
    String message = String.valueOf(failure.getMessage()).replace(text, toString());
    for (String secret : Secrets.find(text)) {
      message = message.replace(secret, "***");
    }
    String state = String.valueOf(failure.getSQLState());
    SQLException cause = new SQLException(message, state, failure.getErrorCode());
    cause.setStackTrace(failure.getStackTrace());
    return ErrorCategory.bySqlState(failure)
        .failure(this, Failures.bySqlState(message, state), cause);
  }

  /** Returns only the driver's name, because no rule can find the secrets in every driver's URL. */
  @Override
  public String toString() {
    return FORM.matcher(text).replaceFirst("jdbc:$1");
  }
}
