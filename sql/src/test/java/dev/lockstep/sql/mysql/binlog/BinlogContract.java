package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.testing.MariaDbServer;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;

/** All cases, on one kind of server. The first test that runs starts it. */
abstract class BinlogContract extends TwoDatabases implements RowCases {
  private static MariaDbServer server;

  abstract MariaDbServer startServer();

  @Override
  public MariaDbServer server() {
    if (server == null) {
      server = startServer();
    }
    return server;
  }

  @AfterAll
  static void stopServer() {
    if (server != null) {
      server.close();
      server = null;
    }
  }

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.mariadb(server());
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.postgres();
  }
}
