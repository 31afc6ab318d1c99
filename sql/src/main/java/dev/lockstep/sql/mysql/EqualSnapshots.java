package dev.lockstep.sql.mysql;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.TableScan;
import dev.lockstep.sql.ConnectionPool;
import dev.lockstep.sql.ExtraConnections;
import dev.lockstep.sql.mysql.binlog.BinlogServer;
import dev.lockstep.sql.mysql.binlog.QuietLog;
import dev.lockstep.sql.mysql.binlog.SharedSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Sessions that see the same rows of a table. The server cannot pass a snapshot on, so each takes
 * its own during a {@link WriterPause}. That is tried only on a server with a {@link QuietLog}. Not
 * thread-safe.
 */
final class EqualSnapshots implements AutoCloseable {
  private static final Pattern INNODB = Pattern.compile("(?m)^\\) ENGINE=InnoDB\\b");

  private static final String CONNECTED =
      "SHOW GLOBAL STATUS WHERE Variable_name = 'Threads_connected'";

  private final MySqlEngine leader;
  private final ExtraConnections counted;
  private final List<MySqlEngine> workers = new ArrayList<>();

  private EqualSnapshots(MySqlEngine leader) {
    this.leader = leader;
    this.counted = leader.pool().extraReaders();
  }

  /** Returns a session and at least one more in equal snapshots, if the server allows that now. */
  static Optional<EqualSnapshots> open(MySqlEngine leader, TableScan scan) {
    if (!QuietLog.isQuiet(leader.binlogServer())
        || !hasSnapshots(leader, scan.table())
        || !WriterPause.mayBeAllowed(leader)) {
      return Optional.empty();
    }
    EqualSnapshots sessions = new EqualSnapshots(leader);
    boolean areEqual = false;
    try {
      sessions.connect(scan.connections() - 1);
      areEqual = !sessions.workers.isEmpty() && sessions.begin(scan.table());
    } finally {
      if (!areEqual) {
        sessions.close();
      }
    }
    return areEqual ? Optional.of(sessions) : Optional.empty();
  }

  /** A user who may read only some columns may not see the table's definition. */
  private static boolean hasSnapshots(MySqlEngine engine, String table) {
    try {
      return INNODB.matcher(engine.query("SHOW CREATE TABLE " + table).get(0).text(1)).find();
    } catch (LockstepException e) {
      if (!BinlogServer.isDenied(e)) {
        throw e;
      }
      return false;
    }
  }

  /** Takes at most half of the free connections, and does without any that are refused. */
  private void connect(int most) {
    long free = freeConnections();
    while (workers.size() < free / 2 && counted.add(most)) {
      try {
        workers.add(
            MySqlEngine.open(leader.address(), new ConnectionPool(), MySqlSession.Role.READING));
      } catch (LockstepException refused) {
        counted.remove();
        return;
      }
    }
  }

  /** Counts the connections that both the server and the user's account still allow. */
  private long freeConnections() {
    Row limits = leader.query("SELECT @@max_connections, @@max_user_connections, USER()").get(0);
    long free = limits.number(0) - leader.query(CONNECTED).get(0).number(1);
    if (limits.number(1) <= 0) {
      return free;
    }
    String user = limits.text(2).substring(0, limits.text(2).lastIndexOf('@'));
    long own =
        leader.query("SHOW PROCESSLIST").stream()
            .filter(session -> user.equals(session.textOrNull(1)))
            .count();
    return Math.min(free, limits.number(1) - own);
  }

  /** Starts all the snapshots, and returns whether they are equal. */
  private boolean begin(String table) {
    try {
      // DDL that waits for one session blocks the next, and the table's users with it. The server
      // cannot see that deadlock.
      all().forEach(session -> session.execute("SET lock_wait_timeout = 1"));
      return workers.stream().allMatch(worker -> worker.isOnServerOf(leader))
          && WriterPause.during(leader, table, () -> startAll(table));
    } catch (LockstepException e) {
      // No row has been read. If the leader is at fault, its read alone will show that.
      return false;
    } finally {
      leader.execute("SET lock_wait_timeout = " + MySqlSession.LOCK_WAIT_SECONDS);
    }
  }

  private Stream<MySqlEngine> all() {
    return Stream.concat(Stream.of(leader), workers.stream());
  }

  /** Starts them at the same time, which keeps the pause short if the server is far away. */
  private boolean startAll(String table) {
    List<CompletableFuture<Boolean>> started =
        all()
            .map(
                session ->
                    CompletableFuture.supplyAsync(
                        () -> start(session, table),
                        task -> new Thread(task, "lockstep-read").start()))
            .toList();
    return !started.stream().map(CompletableFuture::join).toList().contains(false);
  }

  private static boolean start(MySqlEngine session, String table) {
    try {
      SharedSnapshot.start(session);
      // Reading the table keeps DDL off it until the snapshot ends.
      session.query("SELECT 1 FROM " + table + " LIMIT 0");
      return true;
    } catch (LockstepException e) {
      return false;
    }
  }

  MySqlEngine leader() {
    return leader;
  }

  List<MySqlEngine> workers() {
    return workers;
  }

  @Override
  public void close() {
    for (MySqlEngine worker : workers) {
      worker.closeForGood();
      counted.remove();
    }
    workers.clear();
    if (!leader.isAborted()) {
      leader.rollback();
    }
  }
}
