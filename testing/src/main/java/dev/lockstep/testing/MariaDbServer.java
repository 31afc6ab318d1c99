package dev.lockstep.testing;

import dev.lockstep.connector.Waits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A MariaDB server on loopback, in a temporary folder, with a binary log of rows. Given a folder
 * that holds only MySQL's {@code mysqld}, it is that. Thread-safe.
 */
public final class MariaDbServer implements AutoCloseable {
  static final String HOST = "127.0.0.1";
  static final String USER = "loader";

  private static final String BINARIES_VARIABLE = "LOCKSTEP_TEST_MARIADB_BIN";
  private static final Duration START = Duration.ofMinutes(2);

  /** Its zone is not UTC and its text is not UTF-8, so that no test passes by luck. */
  private static final List<String> SETTINGS =
      List.of(
          "--bind-address=" + HOST,
          "--skip-name-resolve",
          "--default-time-zone=-03:00",
          "--character-set-server=latin1",
          "--local-infile=1",
          "--log-bin=binlog",
          "--binlog-format=ROW",
          "--server-id=1",
          "--sync-binlog=0",
          "--max-binlog-size=64M",
          "--loose-binlog-expire-logs-seconds=300",
          "--performance-schema=OFF",
          "--innodb-flush-log-at-trx-commit=0",
          "--innodb-doublewrite=OFF",
          "--innodb-file-per-table=OFF",
          "--innodb-stats-persistent=OFF",
          "--innodb-use-native-aio=OFF");

  private static final List<String> MARIADB_SETTINGS =
      List.of("--debug-no-sync", "--skip-sync-frm", "--innodb-log-file-size=32M");
  private static final List<String> MYSQL_SETTINGS =
      List.of(
          "--mysqlx=OFF",
          "--gtid-mode=ON",
          "--enforce-gtid-consistency=ON",
          "--innodb-flush-method=nosync");

  private static @Nullable MariaDbServer running;

  private final Path binaries;
  private final boolean isMariaDb;
  private final Path folder;
  private final int port;
  private final String password = UUID.randomUUID().toString();
  private @Nullable Process process;
  private List<String> serving = List.of();

  private MariaDbServer(Path binaries) throws IOException {
    this.binaries = binaries;
    this.isMariaDb = Files.isExecutable(binaries.resolve("mariadbd"));
    this.folder = Files.createTempDirectory("lockstep-mariadb");
    this.port = Command.freePort();
  }

  /** The JVM's server. If none can be had, skips the calling test, or fails it under CI=true. */
  static synchronized MariaDbServer shared() {
    if (running == null) {
      running = startOwn();
    }
    return running;
  }

  /** Starts a server for tests that restart it or reset its log. */
  public static MariaDbServer startOwn() {
    return startFrom(Installer.binaries(BINARIES_VARIABLE, "mariadb", "mariadbd", "mysqld"));
  }

  /** Starts MySQL, whose major version is 8 or 9. */
  public static MariaDbServer startMySql(int version) {
    String given = System.getenv("LOCKSTEP_TEST_MYSQL" + version + "_BIN");
    return startFrom(
        given == null || given.isEmpty()
            ? Installer.locate("mysql", Integer.toString(version))
            : Path.of(given).toAbsolutePath());
  }

  private static MariaDbServer startFrom(Path binaries) {
    try {
      MariaDbServer server = new MariaDbServer(binaries);
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      server.start();
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException("The test server in " + binaries + " did not start", e);
    }
  }

  public boolean isMariaDb() {
    return isMariaDb;
  }

  int port() {
    return port;
  }

  String password() {
    return password;
  }

  Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mariadb://%s:%s/%s?allowLocalInfile=false&allowPublicKeyRetrieval=true"
            .formatted(HOST, port, database),
        USER,
        password);
  }

  private void start() throws IOException {
    Files.writeString(
        folder.resolve("users.sql"),
        """
        DELETE FROM mysql.user WHERE user IN ('root', '');
        FLUSH PRIVILEGES;
        CREATE USER %1$s@'%2$s' IDENTIFIED BY '%3$s';
        GRANT ALL ON *.* TO %1$s@'%2$s' WITH GRANT OPTION;
        """
            .formatted(USER, HOST, password));
    List<String> asOwner = Command.handOverIfRoot(folder);
    List<String> options =
        new ArrayList<>(
            List.of("--no-defaults", "--datadir=" + folder.resolve("data"), "--tmpdir=" + folder));
    options.addAll(SETTINGS);
    options.addAll(isMariaDb ? MARIADB_SETTINGS : MYSQL_SETTINGS);
    Path server = binaries.resolve(isMariaDb ? "mariadbd" : "mysqld");
    Command.run(
        folder,
        isMariaDb
            ? command(
                asOwner,
                binaries.resolve("../bin/mariadb-install-db"),
                options,
                "--basedir=" + binaries.getParent(),
                "--skip-test-db")
            : command(asOwner, server, options, "--initialize-insecure"));
    serving = command(asOwner, server, options, "--port=" + port, "--socket=socket");
    serve("--init-file=" + folder.resolve("users.sql"));
  }

  /** Is {@code kill -9}, and a new start. */
  synchronized void crash() throws IOException {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
    serve();
  }

  /** Shuts the server down in good order, and starts it with these settings beside the usual. */
  public synchronized void restart(String... settings) throws IOException {
    if (process != null) {
      process.destroy();
      process.onExit().join();
    }
    serve(settings);
  }

  private void serve(String... more) throws IOException {
    Path log = folder.resolve("log");
    process =
        new ProcessBuilder(Stream.concat(serving.stream(), Stream.of(more)).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Instant deadline = Instant.now().plus(START);
    while (!answers()) {
      if (!process.isAlive() || Instant.now().isAfter(deadline)) {
        throw new IOException(Files.readString(log));
      }
      Waits.pause(Duration.ofMillis(100));
    }
  }

  private static List<String> command(
      List<String> asOwner, Path program, List<String> options, String... more) {
    return Stream.of(asOwner, List.of(program.normalize().toString()), options, List.of(more))
        .flatMap(List::stream)
        .toList();
  }

  private boolean answers() {
    try (Connection connection = connect("")) {
      return connection.isValid(0);
    } catch (SQLException notYet) {
      return false;
    }
  }

  @Override
  public void close() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
    if (Files.exists(folder)) {
      Folders.delete(folder);
    }
  }
}
