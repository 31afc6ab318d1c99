package dev.lockstep.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A connection pooler in front of the shared PostgreSQL server, until the JVM exits. */
public final class PgBouncer {
  private static final String SETTINGS =
      """
      [databases]
      * = host=%1$s port=%2$s user=%3$s password=%4$s
      [pgbouncer]
      listen_addr = %1$s
      listen_port = %5$s
      unix_socket_dir =
      auth_type = any
      pool_mode = %6$s
      default_pool_size = %7$s
      """;

  private final int port;

  private PgBouncer(int port) {
    this.port = port;
  }

  /**
   * Starts one.
   *
   * @param mode {@code session} or {@code transaction}
   * @param poolSize how many server sessions it keeps for each database
   */
  public static PgBouncer start(String mode, int poolSize) throws IOException {
    Path binaries = Installer.binaries("LOCKSTEP_TEST_PGBOUNCER_BIN", "pgbouncer", "pgbouncer");
    PostgresServer server = PostgresServer.shared();
    Path folder = Files.createTempDirectory("lockstep-pgbouncer");
    int port = Command.freePort();
    Path settings =
        Files.writeString(
            folder.resolve("pgbouncer.ini"),
            SETTINGS.formatted(
                PostgresServer.HOST,
                server.port(),
                PostgresServer.USER,
                server.password(),
                port,
                mode,
                poolSize));
    List<String> command = new ArrayList<>(Command.handOverIfRoot(folder));
    command.addAll(List.of(binaries.resolve("pgbouncer").toString(), settings.toString()));
    Daemon.start(
        folder,
        command,
        Map.of(),
        () -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    return new PgBouncer(port);
  }

  /** A database's endpoint through this pooler. */
  public String url(TestDatabase database) {
    return "postgresql://" + PostgresServer.USER + "@" + place(database);
  }

  /** Another client's connection through this pooler. */
  public Connection connect(TestDatabase database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://"
            + place(database)
            + "?preferQueryMode=simple&assumeMinServerVersion=12",
        PostgresServer.USER,
        "");
  }

  private String place(TestDatabase database) {
    return PostgresServer.HOST
        + ":"
        + port
        + database.url().substring(database.url().lastIndexOf('/'));
  }
}
