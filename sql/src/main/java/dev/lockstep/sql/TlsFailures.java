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
 * Recognises the TLS failures that no second attempt cures. Drivers report them as lost
 * connections.
 */
public final class TlsFailures {
  /** Java's words for a version or a cipher that one side refuses; they are not translated. */
  private static final Pattern TOO_OLD =
      Pattern.compile(
          "protocol[ _]version|handshake_failure|No appropriate protocol|Unsupported protocol");

  private TlsFailures() {}

  /**
   * Empty for any other failure.
   *
   * @param trusting how this kind of URL makes Java trust a certificate
   */
  public static Optional<Meaning> meaning(Throwable failure, String trusting) {
    List<Throwable> causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    if (causes.stream().anyMatch(CertificateException.class::isInstance)) {
      return Optional.of(
          new Meaning(FAILED, "Java does not trust the server's certificate. " + trusting));
    }
    return causes.stream()
        .filter(
            cause ->
                cause instanceof SSLException
                    && TOO_OLD.matcher(String.valueOf(cause.getMessage())).find())
        .findAny()
        .map(
            cause ->
                new Meaning(
                    FAILED,
                    "Lockstep needs TLS 1.2 or later, with a current cipher. Update the server, or turn TLS 1.2 on there."));
  }
}
