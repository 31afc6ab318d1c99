package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;

/**
 * The test JVM's PostgreSQL server: on loopback, in a temporary folder, from first use until the
 * JVM exits. Thread-safe.
 */
public final class PostgresServer {
  static final String HOST = "127.0.0.1";
  static final String USER = "loader";

  private static final String BINARIES_VARIABLE = "LOCKSTEP_TEST_POSTGRES_BIN";
  private static final String INSTALLER = "testing/servers/postgres";
  private static final String SETTINGS =
      """
      listen_addresses = '%s'
      port = %s
      unix_socket_directories = ''
      fsync = off
      synchronous_commit = off
      full_page_writes = off
      autovacuum = off
      jit = off
      """;

  private static @Nullable PostgresServer running;
  private static @Nullable String whyUnavailable;

  private final Path binaries;
  private final Path folder;
  private final int port;
  private final String password = UUID.randomUUID().toString();
  private final List<String> asOwner;

  private PostgresServer(Path binaries) throws IOException {
    this.binaries = binaries;
    this.folder = Files.createTempDirectory("lockstep-postgres");
    this.port = freePort();
    this.asOwner = handOverIfRoot(folder);
  }

  /** The running server. If none can be had, skips the calling test, or fails it under CI=true. */
  public static synchronized PostgresServer shared() {
    if (running == null && whyUnavailable == null) {
      try {
        running = startIfInstalled();
      } catch (IOException e) {
        throw new UncheckedIOException("The test PostgreSQL server did not start", e);
      }
    }
    if (running != null) {
      return running;
    }
    String reason = String.valueOf(whyUnavailable);
    if ("true".equals(System.getenv("CI"))) {
      throw new AssertionError("With CI=true no test may be skipped. " + reason);
    }
    return Assumptions.abort(reason);
  }

  public int port() {
    return port;
  }

  /** The password of the superuser that every test URL names. */
  public String password() {
    return password;
  }

  Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://" + HOST + ":" + port + "/" + database + "?sslmode=disable",
        USER,
        password);
  }

  private static @Nullable PostgresServer startIfInstalled() throws IOException {
    Path binaries;
    try {
      binaries = findBinaries();
    } catch (IOException e) {
      whyUnavailable = "PostgreSQL is unavailable: " + e.getMessage();
      System.err.println(whyUnavailable);
      return null;
    }
    PostgresServer server = new PostgresServer(binaries);
    Runtime.getRuntime().addShutdownHook(new Thread(server::stopAndRemove));
    server.start();
    return server;
  }

  private static Path findBinaries() throws IOException {
    String given = System.getenv(BINARIES_VARIABLE);
    if (given != null && !given.isEmpty()) {
      if (!Files.isExecutable(Path.of(given, "initdb"))) {
        throw new IOException(BINARIES_VARIABLE + " is " + given + ", which holds no initdb");
      }
      return Path.of(given).toAbsolutePath();
    }
    Path start = Path.of(System.getProperty("lockstep.root", "")).toAbsolutePath();
    for (Path root = start; root != null; root = root.getParent()) {
      if (Files.exists(root.resolve(INSTALLER))) {
        String output = run(root, List.of(root.resolve(INSTALLER).toString()));
        return Path.of(output.substring(output.lastIndexOf('\n') + 1));
      }
    }
    throw new IOException("set " + BINARIES_VARIABLE + " to the folder that holds initdb");
  }

  /** PostgreSQL refuses to run as root. Returns the command prefix that becomes the new owner. */
  private static List<String> handOverIfRoot(Path folder) throws IOException {
    if (!run(folder, List.of("id", "-u")).equals("0")) {
      return List.of();
    }
    String group = run(folder, List.of("id", "-g", "nobody"));
    run(folder, List.of("chown", "nobody", folder.toString()));
    return List.of("setpriv", "--reuid=nobody", "--regid=" + group, "--clear-groups");
  }

  private void start() throws IOException {
    Path passwordFile = Files.writeString(folder.resolve("password"), password);
    Files.setOwner(passwordFile, Files.getOwner(folder));
    runAsOwner(
        "initdb",
        "--pgdata=data",
        "--username=" + USER,
        "--pwfile=password",
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--no-locale",
        "--no-sync");
    Files.writeString(
        folder.resolve("data/postgresql.conf"),
        SETTINGS.formatted(HOST, port),
        StandardOpenOption.APPEND);
    try {
      runAsOwner("pg_ctl", "start", "--pgdata=data", "--log=log", "--wait");
    } catch (IOException e) {
      Path log = folder.resolve("log");
      throw Files.exists(log) ? new IOException(Files.readString(log), e) : e;
    }
  }

  private void stopAndRemove() {
    try {
      if (Files.exists(folder.resolve("data/postmaster.pid"))) {
        runAsOwner("pg_ctl", "stop", "--pgdata=data", "--mode=immediate", "--wait");
      }
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("The test PostgreSQL server is left in " + folder, e);
    }
  }

  private void runAsOwner(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(asOwner);
    command.add(binaries.resolve(program).toString());
    command.addAll(List.of(arguments));
    run(folder, command);
  }

  private static String run(Path directory, List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(String.join(" ", command) + " failed: " + output);
    }
    return output;
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
