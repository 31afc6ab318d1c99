package dev.lockstep.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The test JVM's PostgreSQL server: on loopback, in a temporary folder, from first use until the
 * JVM exits. Thread-safe.
 */
public final class PostgresServer {
  static final String HOST = "127.0.0.1";
  static final String USER = "loader";

  private static final String BINARIES_VARIABLE = "LOCKSTEP_TEST_POSTGRES_BIN";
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

  private final Path binaries;
  private final Path folder;
  private final int port;
  private final String password = UUID.randomUUID().toString();
  private final List<String> asOwner;
  private @Nullable Connection administrator;

  private PostgresServer(Path binaries) throws IOException {
    this.binaries = binaries;
    this.folder = Files.createTempDirectory("lockstep-postgres");
    this.port = Command.freePort();
    this.asOwner = Command.handOverIfRoot(folder);
  }

  /** The running server. If none can be had, skips the calling test, or fails it under CI=true. */
  public static synchronized PostgresServer shared() {
    if (running == null) {
      try {
        PostgresServer server =
            new PostgresServer(Installer.binaries(BINARIES_VARIABLE, "postgres", "initdb"));
        Runtime.getRuntime().addShutdownHook(new Thread(server::stopAndRemove));
        server.start();
        running = server;
      } catch (IOException e) {
        throw new UncheckedIOException("The test PostgreSQL server did not start", e);
      }
    }
    return running;
  }

  public int port() {
    return port;
  }

  /** The password of the superuser that every test URL names. */
  public String password() {
    return password;
  }

  /** Ends all of its processes at once, as a crash would, and starts it again. */
  public synchronized void crash() throws IOException {
    runAsOwner("pg_ctl", "restart", "--pgdata=data", "--log=log", "--mode=immediate", "--wait");
  }

  synchronized void createDatabase(String name) throws SQLException {
    // From version 15 the default strategy passes each page of the template through the log.
    boolean hasStrategies = administrator().getMetaData().getDatabaseMajorVersion() >= 15;
    administer("create database " + name + (hasStrategies ? " strategy file_copy" : ""));
  }

  synchronized void dropDatabase(String name) throws SQLException {
    administer("drop database if exists " + name + " with (force)");
  }

  private void administer(String sql) throws SQLException {
    try (Statement statement = administrator().createStatement()) {
      statement.execute(sql);
    }
  }

  /** Stays open, and is replaced if a test has ended its session. */
  private Connection administrator() throws SQLException {
    if (administrator == null || !administrator.isValid(0)) {
      administrator = connect("postgres");
    }
    return administrator;
  }

  Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://" + HOST + ":" + port + "/" + database + "?sslmode=disable",
        USER,
        password);
  }

  private void start() throws IOException {
    Path passwordFile = Files.writeString(folder.resolve("password"), Scram.secret(password));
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
      Folders.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException("The test PostgreSQL server is left in " + folder, e);
    }
  }

  private void runAsOwner(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(asOwner);
    command.add(binaries.resolve(program).toString());
    command.addAll(List.of(arguments));
    Command.run(folder, command);
  }
}
