package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A request that reached an {@link ObjectProxy}.
 *
 * @param key decoded, from the bucket's root; empty in a request to the bucket, such as a listing
 * @param query decoded; a parameter without a value has an empty one
 * @param headers by name in lower case
 */
public record ObjectRequest(
    String method, String key, Map<String, String> query, Map<String, String> headers) {
  static ObjectRequest of(HttpHead head, String pathToBuckets) {
    URI target = URI.create(head.target());
    Map<String, String> query = new TreeMap<>();
    if (target.getRawQuery() != null) {
      for (String parameter : target.getRawQuery().split("&")) {
        String[] pair = parameter.split("=", 2);
        query.put(pair[0], pair.length == 1 ? "" : URLDecoder.decode(pair[1], UTF_8));
      }
    }
    String key = target.getPath().replaceFirst("^" + pathToBuckets + "[^/]*/?", "");
    return new ObjectRequest(head.method(), key, query, head.headers());
  }

  /** Such as {@code bytes=0-99}. */
  public @Nullable String range() {
    return headers.getOrDefault("range", headers.get("x-ms-range"));
  }

  public @Nullable String ifMatch() {
    return headers.get("if-match");
  }

  public @Nullable String ifNoneMatch() {
    return headers.get("if-none-match");
  }

  public boolean isListing() {
    return query.containsKey("list-type") || "list".equals(query.get("comp"));
  }

  /** Whether it sends a part of a multipart upload, or a block of a blob. */
  public boolean isPart() {
    return method.equals("PUT")
        && (query.containsKey("partNumber") || query.containsKey("blockid"));
  }

  /** Whether it makes an object appear: a whole put, a copy, or the end of an upload in parts. */
  public boolean isWrite() {
    return method.equals("POST")
        ? query.containsKey("uploadId")
        : method.equals("PUT") && !isPart();
  }

  /** Leaves out the signature. */
  @Override
  public String toString() {
    Map<String, String> shown = new TreeMap<>(headers);
    shown.keySet().retainAll(Set.of("range", "x-ms-range", "if-match", "if-none-match"));
    shown.putAll(query);
    shown.remove("sig");
    return method + " " + key + (shown.isEmpty() ? "" : " " + shown);
  }
}
