package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.testing.MariaDbServer;

final class MariaDbBinlogTest extends BinlogContract {
  @Override
  MariaDbServer startServer() {
    return MariaDbServer.startOwn();
  }
}
