package dev.lockstep.sql.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.Row;
import dev.lockstep.sql.JdbcEngine;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * An open snapshot of the source's session, and which logged transactions it sees. A transaction is
 * logged before it becomes visible, so the end of the log alone does not tell.
 */
final class Snapshot implements AutoCloseable {
  private final BinlogServer server;
  private final JdbcEngine engine;

  /** The end of the log before the snapshot was taken. */
  private final long before;

  /** In MariaDB, the first parts of the ids of the prepared XA transactions, in hexadecimal. */
  private final Set<String> prepared = new HashSet<>();

  private GtidSet executed = new GtidSet("");
  private long limit;
  private long firstStart;
  private boolean isOpen;

  private Snapshot(BinlogServer server, long before) {
    this.server = server;
    this.engine = server.engine();
    this.before = before;
  }

  /**
   * Takes a snapshot.
   *
   * @param before the end of the log at some earlier time
   * @param isFirst true if {@link #firstStart} will be asked
   */
  static Snapshot take(BinlogServer server, long before, boolean isFirst) {
    Snapshot snapshot = new Snapshot(server, before);
    try {
      if (server.mariadb()) {
        snapshot.takeInMariaDb();
      } else {
        snapshot.takeInMySql(isFirst);
      }
      return snapshot;
    } catch (RuntimeException e) {
      try (snapshot) {
        throw e;
      }
    }
  }

  /** Keeps DDL off a table until the snapshot ends. */
  void lock(TableName table) {
    engine.query("SELECT 1 FROM " + table.quoted(engine.dialect()) + " LIMIT 0");
  }

  private void begin() {
    SharedSnapshot.start(engine);
    isOpen = true;
  }

  private void takeInMariaDb() {
    for (Row row : engine.query("XA RECOVER FORMAT = 'SQL'")) {
      String id = row.text(3);
      String first = id.split("'", 3)[1];
      prepared.add(
          id.startsWith("'")
              ? HexFormat.of().formatHex(first.getBytes(UTF_8))
              : first.toLowerCase(Locale.ROOT));
    }
    begin();
    limit = positionInMariaDb(engine);
    long start = Math.min(before, limit);
    firstStart = prepared.isEmpty() ? start : LogOffset.startOfFile(start);
  }

  /** Returns the offset before which a session's open snapshot sees everything. */
  private static long positionInMariaDb(JdbcEngine session) {
    Map<String, String> status = new HashMap<>();
    session
        .query("SHOW STATUS LIKE 'Binlog\\_snapshot\\_%'")
        .forEach(row -> status.put(row.text(0).toLowerCase(Locale.ROOT), row.text(1)));
    return LogOffset.of(
        status.getOrDefault("binlog_snapshot_file", ""),
        Long.parseLong(status.getOrDefault("binlog_snapshot_position", "")));
  }

  private void takeInMySql(boolean isFirst) {
    limit = Long.MAX_VALUE;
    // The server ends a file only when all transactions in it have committed.
    firstStart = isFirst && awaitLoggedCommits() ? before : LogOffset.startOfFile(before);
    executed = new GtidSet(engine.texts("SELECT @@global.gtid_executed").get(0));
    begin();
  }

  /** A transaction that is logged but not yet visible owns its GTID. Waits a second for those. */
  private boolean awaitLoggedCommits() {
    String owned = engine.texts("SELECT @@global.gtid_owned").get(0).replaceAll("#\\d+", "");
    return owned.isEmpty()
        || engine.count(
                "SELECT WAIT_FOR_EXECUTED_GTID_SET(" + engine.dialect().literal(owned) + ", 1)")
            == 0;
  }

  /** Returns an offset before which the snapshot sees everything, for a table with no position. */
  long firstStart() {
    return firstStart;
  }

  /** Returns an offset from which on the snapshot sees nothing. */
  long limit() {
    return limit;
  }

  /** MySQL's {@code gtid_executed} just before the snapshot; empty in MariaDB. */
  GtidSet executed() {
    return executed;
  }

  /** Tells of a transaction before the {@link #limit}. */
  boolean sees(Optional<GtidSet.Gtid> gtid) {
    return gtid.map(executed::contains).orElse(true);
  }

  /** MariaDB moves a snapshot's position past an XA COMMIT before that takes effect. */
  boolean maySeeTooLittleOf(String xid, long endedAt) {
    return server.mariadb() && (endedAt >= before || prepared.contains(xid.split("'", 3)[1]));
  }

  @Override
  public void close() {
    if (isOpen) {
      isOpen = false;
      engine.rollback();
    }
  }
}
