package dev.lockstep.sql.postgres.capture;

import dev.lockstep.connector.capture.CaptureSetup;
import dev.lockstep.connector.capture.CapturedTable;
import dev.lockstep.connector.capture.ChangeLog;
import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.connector.capture.Changes;
import dev.lockstep.engine.Row;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.state.CapturePosition;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds new and changed rows by {@code xmin}, the id of the transaction that wrote each row. It
 * needs only SELECT, leaves nothing in the source, and sees no deletes. Not thread-safe.
 *
 * <p>The position is the oldest transaction that was still open, and the next read takes every row
 * from that one on. Asking whether the old snapshot saw a row would be tighter, but wrong: a row
 * written under a savepoint has an id that no snapshot lists.
 *
 * @param serverPosition tells where the server is in its history
 * @param mayReuseIds whether the server may have gone back since such a position
 */
public record XminChangeLog(
    JdbcEngine engine, Supplier<Json> serverPosition, Predicate<Json> mayReuseIds)
    implements ChangeLog {
  /** A row holds 32 bits of its id, so only ids less than 2^31 apart can be put in order. */
  private static final long MOST_TRANSACTIONS = 2_000_000_000;

  /** An idle table saves a new position only when its old one is this many transactions back. */
  private static final long IDLE_TRANSACTIONS = 10_000_000;

  /** Up to this many changed rows are fetched by their address, which saves a second scan. */
  private static final int MOST_ADDRESSES = 50_000;

  private static final String NO_KEY =
      "it has no key by which a changed row could replace its old version. Set key.";

  @Override
  public CaptureSetup inspect(CapturedTable table) {
    facts(table);
    if (table.key().isEmpty()) {
      return CaptureSetup.ofUncapturable(NO_KEY);
    }
    Row rights =
        engine
            .query(
                "SELECT has_column_privilege(%1$s, 'xmin', 'SELECT') AND has_column_privilege(%1$s, 'ctid', 'SELECT'), quote_ident(current_user)"
                    .formatted(engine.dialect().literal(table.relation())))
            .get(0);
    String grant =
        "GRANT SELECT (xmin, ctid) ON %s TO %s".formatted(table.relation(), rights.text(1));
    return rights.flag(0)
        ? new CaptureSetup(List.of(), List.of(), List.of())
        : new CaptureSetup(
            List.of(
                "The role may read only some of the table's columns. The table's owner can run: "
                    + grant
                    + ";"),
            List.of(),
            List.of(grant));
  }

  @Override
  public void setUp(CapturedTable table, Listener listener) {
    List<String> problems = inspect(table).problems();
    if (!problems.isEmpty()) {
      throw Errors.refused("%s", String.join(" ", problems));
    }
  }

  private TableFacts facts(CapturedTable table) {
    if (table.relation().startsWith("(")) {
      throw Errors.refused(
          "capture: xmin cannot be combined with encoding, which reads the table through a query. Use cursor.");
    }
    TableFacts facts = TableFacts.of(engine, table.relation());
    if (facts.members().stream().anyMatch(member -> member.kind().equals("f"))) {
      throw Errors.refused(
          "capture: xmin cannot see changes in a foreign table, and %s has one as a partition or a child. Use cursor.",
          table.relation());
    }
    return facts;
  }

  @Override
  public Changes read(CapturedTable table, @Nullable Json since, Listener listener) {
    if (since == null) {
      setUp(table, listener);
    }
    if (table.key().isEmpty()) {
      return SnapshotChanges.completeRead(NO_KEY, null);
    }
    Json server = serverPosition.get();
    boolean wentBack = since != null && mayReuseIds.test(since.object("server").orElseThrow());
    String reason = null;
    Json next;
    try {
      Snapshot snapshot = Snapshot.begin(engine, table.relation());
      String fingerprint = facts(table).fingerprint();
      next =
          new Json()
              .put(CapturePosition.TEXT, Long.toString(snapshot.xmin()))
              .put("fingerprint", fingerprint)
              .put("server", server);
      if (since != null) {
        long saved = Long.parseLong(since.text(CapturePosition.TEXT));
        if (wentBack || saved > snapshot.xmax()) {
          reason =
              "the server has crashed, failed over or been restored, and may use transaction ids again.";
        } else if (!fingerprint.equals(since.text("fingerprint"))) {
          reason = "it was truncated, rewritten or altered, or its partitions changed.";
        } else if (snapshot.xmax() - saved > MOST_TRANSACTIONS) {
          reason = "the server has run over two billion transactions since the last sync.";
        } else {
          ChangedRows rows = changedRows(table, saved, snapshot);
          long advance = snapshot.xmin() - saved;
          boolean saves = advance > (rows instanceof ChangedRows.None ? IDLE_TRANSACTIONS : 0);
          return new SnapshotChanges(rows, saves ? next : since, engine);
        }
      }
    } catch (RuntimeException e) {
      Snapshot.end(engine);
      throw e;
    }
    Snapshot.end(engine);
    return SnapshotChanges.completeRead(reason, next);
  }

  /**
   * Freezing a row leaves its {@code xmin} as it was, and {@code age} allows for wraparound. A row
   * from 2^32 transactions ago can look new, and is then only read once more.
   */
  private ChangedRows changedRows(CapturedTable table, long saved, Snapshot snapshot) {
    if (saved == snapshot.xmax()) {
      return new ChangedRows.None();
    }
    String isNew = "age(source.xmin) BETWEEN %s AND %s".formatted(age(snapshot.xmax()), age(saved));
    List<String> addresses =
        engine.texts(
            "SELECT source.ctid FROM %s AS source WHERE %s LIMIT %s"
                .formatted(table.relation(), isNew, MOST_ADDRESSES + 1));
    if (addresses.isEmpty()) {
      return new ChangedRows.None();
    }
    // Each partition has its own addresses, so they only narrow the condition.
    return new ChangedRows.Matching(
        addresses.size() > MOST_ADDRESSES
            ? isNew
            : "%s AND source.ctid = ANY (CAST('{%s}' AS tid[]))"
                .formatted(isNew, Sql.list(addresses, address -> '"' + address + '"')));
  }

  /** As a subquery it is computed once, and not for each row. */
  private static String age(long id) {
    return "(SELECT age(CAST('" + (id & 0xFFFF_FFFFL) + "' AS xid)))";
  }
}
