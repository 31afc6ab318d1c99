package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.testing.MariaDbServer;
import dev.lockstep.testing.contract.Share;
import org.junit.jupiter.api.condition.EnabledIf;

@Share(part = 1, of = 3)
@EnabledIf("isItsTurn")
final class MySql9BinlogTest extends BinlogContract {
  static boolean isItsTurn() {
    return isTurnOfMySql(9);
  }

  @Override
  MariaDbServer startServer() {
    return MariaDbServer.startMySql(9);
  }
}
