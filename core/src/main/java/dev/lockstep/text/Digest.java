package dev.lockstep.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeSet;

/** Stable digests. They are stored in destinations, so their form is part of the state format. */
public final class Digest {
  private Digest() {}

  /** The first 64 bits of the text's SHA-256, as 16 hexadecimal digits. */
  public static String of(String text) {
    return HexFormat.of().formatHex(sha256().digest(text.getBytes(UTF_8)), 0, 8);
  }

  /** The whole SHA-256 of a file's content. */
  public static String of(Path file) throws IOException {
    MessageDigest digest = sha256();
    byte[] buffer = new byte[1 << 16];
    try (InputStream in = Files.newInputStream(file)) {
      for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
        digest.update(buffer, 0, length);
      }
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  /** The digests that a file would have if it ended after each of some numbers of bytes. */
  public static Map<Long, String> ofStarts(Path file, Collection<Long> lengths) throws IOException {
    Map<Long, String> digests = new HashMap<>();
    MessageDigest digest = sha256();
    byte[] buffer = new byte[1 << 16];
    long position = 0;
    try (InputStream in = Files.newInputStream(file)) {
      for (long end : new TreeSet<>(lengths)) {
        while (position < end) {
          int length = in.read(buffer, 0, (int) Math.min(buffer.length, end - position));
          if (length < 0) {
            return digests;
          }
          digest.update(buffer, 0, length);
          position += length;
        }
        digests.put(end, HexFormat.of().formatHex(((MessageDigest) digest.clone()).digest()));
      }
    } catch (CloneNotSupportedException e) {
      throw new IllegalStateException("The JDK's SHA-256 can be cloned", e);
    }
    return digests;
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }
}
