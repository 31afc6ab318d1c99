package dev.lockstep.testing;

import static dev.lockstep.testing.Unchecked.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A test's own place on an {@link ObjectServer}, read and written without Lockstep or an SDK, and
 * never through a proxy. Keys are relative to it. Thread-safe.
 */
public final class ObjectFolder implements AutoCloseable {
  private final ObjectServer server;
  private final String bucket;
  private final String prefix;
  private final Runnable discard;

  /** The prefix is empty, or ends with a slash. */
  ObjectFolder(ObjectServer server, String bucket, String prefix, Runnable discard) {
    this.server = server;
    this.bucket = bucket;
    this.prefix = prefix;
    this.discard = discard;
  }

  public ObjectServer server() {
    return server;
  }

  /** As Lockstep spells it, without a slash at the end. */
  public String url() {
    return (server.url(bucket) + "/" + prefix).replaceFirst("/$", "");
  }

  /** A folder within this one. Closing it does nothing. */
  public ObjectFolder folder(String path) {
    return new ObjectFolder(server, bucket, prefix + path + "/", () -> {});
  }

  /** Returns the new object's ETag. */
  public String put(String key, byte[] content) {
    return unquoted(unchecked(() -> send("PUT", key, content).successful()).tag());
  }

  public String put(String key, String text) {
    return put(key, text.getBytes(UTF_8));
  }

  public String put(String key, Path file) {
    return put(key, unchecked(() -> Files.readAllBytes(file)));
  }

  /** Fails if there is no such object. */
  public byte[] get(String key) {
    return unchecked(() -> send("GET", key, Rest.EMPTY).body());
  }

  public String text(String key) {
    return new String(get(key), UTF_8);
  }

  public boolean exists(String key) {
    return tags().containsKey(key);
  }

  /** The keys of all objects, at any depth, in alphabetical order. */
  public List<String> list() {
    return List.copyOf(tags().keySet());
  }

  /** The ETags of all objects, by key. */
  public SortedMap<String, String> tags() {
    SortedMap<String, String> tags = new TreeMap<>();
    unchecked(() -> server.list(bucket, prefix))
        .forEach((key, tag) -> tags.put(relative(key), unquoted(tag)));
    return tags;
  }

  /** Does nothing if there is no such object. */
  public void delete(String key) {
    Rest.Reply reply = unchecked(() -> send("DELETE", key, Rest.EMPTY));
    if (!reply.isNotFound()) {
      unchecked(reply::successful);
    }
  }

  /** The keys of S3's open multipart uploads, or of Azure's blobs with uncommitted blocks only. */
  public List<String> unfinishedUploads() {
    return unchecked(() -> server.unfinishedUploads(bucket, prefix)).stream()
        .map(this::relative)
        .toList();
  }

  /** Lets the server forget it. */
  @Override
  public void close() {
    discard.run();
  }

  private static String unquoted(String tag) {
    return tag.replace("\"", "");
  }

  private String relative(String key) {
    return key.substring(prefix.length());
  }

  private Rest.Reply send(String method, String key, byte[] body) throws IOException {
    return server.send(method, bucket + "/" + prefix + key, body);
  }
}
