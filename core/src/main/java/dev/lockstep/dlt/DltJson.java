package dev.lockstep.dlt;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.text.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.zip.InflaterInputStream;

/** Reads the JSON documents that dlt keeps in its own tables. */
final class DltJson {
  private static final int MAX_BYTES = 64 << 20;

  /** dlt prefixes a decimal, a timestamp or a date with one of these private-use characters. */
  private static final String TYPE_PREFIXES = "^[\uF026-\uF028]";

  private DltJson() {}

  /**
   * Parses a document that is plain JSON, or compressed with zlib and encoded in base64.
   *
   * @throws IllegalArgumentException if it is damaged or too large; the message says which
   */
  static Json parse(String stored) {
    if (stored.stripLeading().startsWith("{")) {
      return Json.parse(stored);
    }
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(Base64.getMimeDecoder().decode(stored)))) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IllegalArgumentException("it is over the limit of 64 MB");
      }
      return Json.parse(new String(bytes, UTF_8));
    } catch (IOException e) {
      throw new IllegalArgumentException("it is neither JSON nor compressed JSON", e);
    }
  }

  /** The text of a number, a time or a string; empty for any other field. */
  static Optional<String> value(Json parent, String name) {
    return parent.scalar(name).map(text -> text.replaceFirst(TYPE_PREFIXES, ""));
  }

  /** The objects in one section of a document, by name; none if the section is missing. */
  static Map<String, Json> children(Json parent, String name) {
    Json section = parent.object(name).orElseGet(Json::new);
    Map<String, Json> children = new LinkedHashMap<>();
    section
        .names()
        .forEach(child -> section.object(child).ifPresent(value -> children.put(child, value)));
    return children;
  }
}
