package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.testing.MariaDbServer;
import dev.lockstep.testing.contract.Share;

@Share(part = 4, of = 6)
final class MySql9BinlogTest extends BinlogContract {
  @Override
  MariaDbServer startServer() {
    return MariaDbServer.startMySql(9);
  }
}
