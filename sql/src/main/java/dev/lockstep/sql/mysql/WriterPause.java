package dev.lockstep.sql.mysql;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.ConnectionPool;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/**
 * Keeps a table's writers waiting for a moment, with a read lock in a session of its own. InnoDB
 * grants that only while no transaction has uncommitted changes in the table, so it holds for every
 * writer, whether the binary log shows it or not.
 */
final class WriterPause {
  private static final Pattern MAY_LOCK = Pattern.compile("LOCK TABLES|ALL PRIVILEGES");

  /**
   * InnoDB locks the table only in a transaction. If this process or the network stalls, the server
   * ends the idle session after a second, and so lets the writers go on.
   */
  private static final String SETTINGS =
      "SET autocommit = 0, innodb_table_locks = ON, wait_timeout = 1, lock_wait_timeout = 1, innodb_lock_wait_timeout = 1";

  private WriterPause() {}

  /** Whether the user has the right in some database. That saves connecting in vain. */
  static boolean mayBeAllowed(MySqlEngine engine) {
    try {
      return engine.texts("SHOW GRANTS").stream().anyMatch(grant -> MAY_LOCK.matcher(grant).find());
    } catch (LockstepException e) {
      // The server may run without grant tables, or the account may be gone since the login.
      return false;
    }
  }

  /**
   * Returns the result of some work, during which the table has not changed. Throws if the lock is
   * refused, or is lost before the work ends.
   */
  static boolean during(MySqlEngine leader, String table, BooleanSupplier work) {
    MySqlEngine session =
        MySqlEngine.open(leader.address(), new ConnectionPool(), MySqlSession.Role.READING);
    try {
      if (!session.isOnServerOf(leader)) {
        return false;
      }
      session.execute(SETTINGS);
      // In MariaDB, new writers would queue behind a request that waits. In MySQL they pass it.
      session.execute(
          "LOCK TABLES " + table + " READ" + (session.dialect().mariadb() ? " NOWAIT" : ""));
      boolean result = work.getAsBoolean();
      session.execute("UNLOCK TABLES");
      return result;
    } finally {
      session.closeForGood();
    }
  }
}
