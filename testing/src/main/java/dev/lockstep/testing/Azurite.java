package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.w3c.dom.Element;

/** The Azure Blob server, in memory. */
final class Azurite extends ObjectServer {
  private static final String ACCOUNT = "devstoreaccount1";
  private static final byte[] SECRET = "dummy-account-key-of-the-tests".getBytes(UTF_8);
  private static final String KEY = Base64.getEncoder().encodeToString(SECRET);
  private static final List<String> SETTINGS =
      List.of(
          "--blobHost=" + HOST,
          "--disableTelemetry",
          "--inMemoryPersistence",
          "--skipApiVersionCheck",
          "--silent",
          // By default it closes an idle connection after 5 seconds, perhaps as a client reuses it.
          "--blobKeepAliveTimeout=600");

  private Azurite(int port) {
    super(port);
  }

  static Azurite start() throws IOException {
    Path program =
        Installer.binaries("LOCKSTEP_TEST_AZURITE_BIN", "azurite", "azurite-blob")
            .resolve("azurite-blob");
    Azurite server = new Azurite(Command.freePort());
    List<String> command =
        new ArrayList<>(List.of(program.toString(), "--blobPort", String.valueOf(server.port())));
    command.addAll(SETTINGS);
    Daemon.start(
        Files.createTempDirectory("lockstep-azurite"),
        command,
        Map.of("AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY),
        () -> server.createBucket("started"));
    return server;
  }

  /** Has its own container, which goes at one request: each blob left slows every look-up. */
  @Override
  public ObjectFolder newFolder() {
    return inNewBucket("folder/");
  }

  @Override
  public String sas(String permissions) {
    String expiry = "2999-01-01T00:00:00Z";
    String version = "2020-12-06";
    // The empty fields are the start, the addresses, the protocol and the encryption scope.
    String signed =
        String.join("\n", ACCOUNT, permissions, "b", "sco", "", expiry, "", "", version, "", "");
    String signature = Base64.getEncoder().encodeToString(Rest.hmac(SECRET, signed));
    return Rest.query(
        Map.of(
            "sv",
            version,
            "ss",
            "b",
            "srt",
            "sco",
            "sp",
            permissions,
            "se",
            expiry,
            "sig",
            signature));
  }

  @Override
  Map<String, String> settings(int port) {
    return Map.of("azure.endpoint", endpoint(port), "azure.account_key", KEY);
  }

  @Override
  Map<String, String> environment(int port) {
    return Map.of(
        "AZURE_STORAGE_CONNECTION_STRING",
        "DefaultEndpointsProtocol=http;AccountName=%s;AccountKey=%s;BlobEndpoint=%s;"
            .formatted(ACCOUNT, KEY, endpoint(port)));
  }

  @Override
  String url(String bucket) {
    return "abfss://" + bucket + "@" + ACCOUNT + ".dfs.core.windows.net";
  }

  @Override
  String pathToBuckets() {
    return "/" + ACCOUNT + "/";
  }

  @Override
  Rest.Reply createBucket(String bucket) throws IOException {
    return send("PUT", bucket, Map.of("restype", "container"), Rest.EMPTY).successful();
  }

  @Override
  Rest.Reply dropBucket(String bucket) throws IOException {
    return send("DELETE", bucket, Map.of("restype", "container"), Rest.EMPTY).successful();
  }

  @Override
  Rest.Reply send(String method, String object, byte[] body) throws IOException {
    return send(method, object, Map.of(), body);
  }

  @Override
  SortedMap<String, String> list(String bucket, String prefix) throws IOException {
    return list(bucket, Map.of("prefix", prefix));
  }

  /** Misses the blocks that were put under the name of a blob that exists. */
  @Override
  List<String> unfinishedUploads(String bucket, String prefix) throws IOException {
    Set<String> keys =
        list(bucket, Map.of("prefix", prefix, "include", "uncommittedblobs")).keySet();
    keys.removeAll(list(bucket, prefix).keySet());
    return List.copyOf(keys);
  }

  private SortedMap<String, String> list(String bucket, Map<String, String> filter)
      throws IOException {
    SortedMap<String, String> tags = new TreeMap<>();
    Map<String, String> query = new HashMap<>(filter);
    query.putAll(Map.of("restype", "container", "comp", "list"));
    while (true) {
      Element page = send("GET", bucket, query, Rest.EMPTY).xml();
      for (Element blob : Rest.all(page, "Blob")) {
        tags.put(Rest.text(blob, "Name"), Rest.text(blob, "Etag"));
      }
      String next = Rest.text(page, "NextMarker");
      if (next.isEmpty()) {
        return tags;
      }
      query.put("marker", next);
    }
  }

  private Rest.Reply send(String method, String object, Map<String, String> parameters, byte[] body)
      throws IOException {
    String query = (parameters.isEmpty() ? "" : Rest.query(parameters) + "&") + sas("rwdlac");
    String target = pathToBuckets() + Rest.path(object) + "?" + query;
    return Rest.send(
        port(),
        method,
        target,
        method.equals("PUT") ? Map.of("x-ms-blob-type", "BlockBlob") : Map.of(),
        body);
  }

  private static String endpoint(int port) {
    return Rest.endpoint(port) + "/" + ACCOUNT;
  }
}
