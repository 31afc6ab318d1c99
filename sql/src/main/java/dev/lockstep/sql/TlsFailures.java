package dev.lockstep.sql;

import static dev.lockstep.LockstepException.Kind.FAILED;

import java.security.cert.CertificateException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/**
 * Recognizes TLS failures that a retry cannot fix. Drivers report them as lost connections, which
 * would be retried.
 */
public final class TlsFailures {
  /** Java's messages for a rejected protocol version or cipher. They are never localized. */
  private static final Pattern TOO_OLD =
      Pattern.compile(
          "protocol[ _]version|handshake_failure|No appropriate protocol|Unsupported protocol");

  private TlsFailures() {}

  /**
   * Classifies a certificate or protocol failure, and returns empty for any other.
   *
   * @param trustAdvice advice on how to trust a certificate with this kind of URL
   */
  public static Optional<ErrorCategory> category(Throwable failure, String trustAdvice) {
    List<Throwable> causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    if (causes.stream().anyMatch(CertificateException.class::isInstance)) {
      return Optional.of(
          new ErrorCategory(
              FAILED, "Java does not trust the server's certificate. " + trustAdvice));
    }
    return causes.stream()
        .filter(
            cause ->
                cause instanceof SSLException
                    && TOO_OLD.matcher(String.valueOf(cause.getMessage())).find())
        .findAny()
        .map(
            cause ->
                new ErrorCategory(
                    FAILED,
                    "Lockstep needs TLS 1.2 or later, with a current cipher. Update the server, or turn TLS 1.2 on there."));
  }
}
