package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Passwords as PostgreSQL stores them (RFC 5802). */
final class Scram {
  private static final String SALT = "lockstep";

  private Scram() {}

  /**
   * The secret of an ASCII password, with one iteration. A client repeats the iterations on every
   * connection, and before version 16 PostgreSQL has no setting for its own 4096.
   */
  static String secret(String password) {
    try {
      byte[] salted = hmac(password.getBytes(UTF_8), SALT + "\0\0\0\1");
      byte[] storedKey = MessageDigest.getInstance("SHA-256").digest(hmac(salted, "Client Key"));
      return "SCRAM-SHA-256$1:%s$%s:%s"
          .formatted(
              base64(SALT.getBytes(UTF_8)), base64(storedKey), base64(hmac(salted, "Server Key")));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
