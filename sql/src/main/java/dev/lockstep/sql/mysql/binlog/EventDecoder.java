package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.capture.KeyBuffer.Commit;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.LongConsumer;

/**
 * Turns events into the keys of the watched tables. Whatever it does not understand becomes a gap,
 * which makes a table be read whole. Not thread-safe.
 */
final class EventDecoder {
  /**
   * The types that change no rows: values for a statement that follows (5, 9, 13, 14, 17), commits
   * (16), heartbeats (27, 41), annotations (28, 29, 160), and the servers' own bookkeeping.
   */
  private static final Set<Integer> HARMLESS =
      Set.of(5, 9, 11, 13, 14, 16, 17, 27, 28, 29, 35, 36, 37, 41, 160, 161, 163, 164);

  private static final int TABLE_ID_BYTES = 6;
  private static final int PROGRESS_EVENTS = 1024;

  /** A table map event, for a table that matters. */
  private record Mapped(
      TableName table, List<LoggedColumn> columns, BitSet wanted, List<WatchedTable> watchers) {}

  private final BinlogServer server;
  private final XaTransactions xa;
  private final GtidNumbers gtids;
  private final BiPredicate<WatchedTable, Long> wants;
  private final LongConsumer progress;
  private final Collection<WatchedTable> all;
  private final Map<TableName, List<WatchedTable>> byName = new HashMap<>();

  /** The current transaction's tables by their ids; empty for those that nobody wants. */
  private final Map<Long, Optional<Mapped>> mapped = new HashMap<>();

  private final Set<String> changed = new HashSet<>();
  private Commit commit = new Commit(0, GtidNumbers.NONE);
  private long events;
  private long rows;

  /**
   * Creates a decoder for one pass over the log.
   *
   * @param wants whether a table needs the transaction at some offset
   */
  EventDecoder(
      BinlogServer server,
      Collection<WatchedTable> tables,
      BiPredicate<WatchedTable, Long> wants,
      XaTransactions xa,
      GtidNumbers gtids,
      LongConsumer progress) {
    this.server = server;
    this.all = tables;
    this.wants = wants;
    this.xa = xa;
    this.gtids = gtids;
    this.progress = progress;
    for (WatchedTable table : tables) {
      table
          .layout
          .tables()
          .forEach(name -> byName.computeIfAbsent(name, n -> new ArrayList<>()).add(table));
    }
  }

  void accept(Event event, long offset) {
    if (++events % PROGRESS_EVENTS == 0) {
      progress.accept(rows);
    }
    decodeFor(all, () -> decode(event, offset));
  }

  /** Makes every table be read whole, for a reason that lies outside any transaction. */
  void addGapAt(long offset, String reason) {
    begin(offset, GtidNumbers.NONE);
    addGap(all, reason);
  }

  /** For an event that may belong to the current transaction, or may stand after it. */
  private void addLooseGap(long offset, String reason) {
    Commit current = commit;
    addGap(all, reason);
    commit = new Commit(offset, GtidNumbers.NONE);
    addGap(all, reason);
    commit = current;
  }

  private interface Decoding {
    void run() throws IOException;
  }

  private void decodeFor(Collection<WatchedTable> tables, Decoding decoding) {
    try {
      decoding.run();
    } catch (BinlogDump.Failure | LockstepException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      addGap(tables, "the binary log holds an event that Lockstep cannot decode.");
    }
  }

  private void decode(Event event, long offset) throws IOException {
    switch (event.type) {
      case Event.MARIADB_GTID, Event.ANONYMOUS_GTID -> begin(offset, GtidNumbers.NONE);
      case Event.GTID, Event.TAGGED_GTID -> {
        // Begun first, so that a GTID that cannot be read leaves its gap at the right offset.
        begin(offset, GtidNumbers.NONE);
        Bytes body = event.rest();
        begin(
            offset,
            gtids.of(
                event.type == Event.GTID
                    ? GtidSet.Gtid.read(body)
                    : GtidSet.Gtid.readTagged(body)));
      }
      case Event.TABLE_MAP -> map(event.rest());
      case Event.QUERY, Event.COMPRESSED_QUERY -> statement(LoggedStatement.read(event));
      case Event.EXECUTE_LOAD -> addStatementGap();
      case Event.XA_PREPARE -> xa.prepare(commit, event.rest(), changed);
      case Event.INCIDENT ->
          addLooseGap(offset, "the server reports that its binary log lacks changes.");
      case Event.TRANSACTION_PAYLOAD -> {
        InputStream inner = Compression.events(event);
        for (Event next = Event.next(inner, 0); next != null; next = Event.next(inner, 0)) {
          accept(next, offset);
          next.finish();
        }
      }
      default -> {
        Optional<RowsEvent> type = RowsEvent.ofType(event.type);
        if (type.isPresent()) {
          rows(type.get(), event);
        } else if (!HARMLESS.contains(event.type) && !event.isIgnorable()) {
          addLooseGap(
              offset, "the binary log holds an event of the unknown type " + event.type + ".");
        }
      }
    }
  }

  private void begin(long offset, long transaction) {
    commit = new Commit(offset, transaction);
    mapped.clear();
    changed.clear();
  }

  private void map(Bytes body) {
    long id = body.littleEndian(TABLE_ID_BYTES);
    body.skip(2);
    TableName table = new TableName(name(body), name(body)).foldedFor(server);
    List<WatchedTable> watchers = new ArrayList<>(byName.getOrDefault(table, List.of()));
    watchers.removeIf(watcher -> !wants.test(watcher, commit.position()));
    mapped.put(id, Optional.empty());
    if (!watchers.isEmpty()) {
      decodeFor(watchers, () -> mapped.put(id, Optional.of(describe(table, body, watchers))));
    }
  }

  private static String name(Bytes body) {
    String name = body.text(body.oneByte());
    body.skip(1);
    return name;
  }

  private Mapped describe(TableName table, Bytes body, List<WatchedTable> watchers) {
    byte[] types = body.take(body.packed());
    Bytes metadata = new Bytes(body.take(body.packed()));
    List<LoggedColumn> columns = new ArrayList<>();
    for (byte type : types) {
      columns.add(LoggedColumn.read(type & 0xff, metadata));
    }
    BitSet wanted = new BitSet();
    for (WatchedTable watcher : watchers) {
      changed.add(watcher.layout.fingerprint());
      watcher.want(table, wanted);
      if (table.equals(watcher.layout.table()) && !watcher.fits(columns, server.mariadb())) {
        watcher.addGap(commit, "the binary log holds rows with other columns than the table has.");
      }
    }
    return new Mapped(table, columns, wanted, watchers);
  }

  private void rows(RowsEvent type, Event event) throws IOException {
    Optional<Mapped> found = mapped.get(event.take(TABLE_ID_BYTES).littleEndian(TABLE_ID_BYTES));
    if (found == null) {
      addGap(all, "the binary log holds rows of a table that it does not name.");
    } else if (found.isPresent()) {
      Mapped map = found.get();
      decodeFor(
          map.watchers,
          () ->
              type.read(
                  event.rest(),
                  map.columns,
                  map.wanted,
                  row -> {
                    rows++;
                    map.watchers.forEach(table -> table.add(commit, map.table, map.columns, row));
                  }));
    }
  }

  private void statement(LoggedStatement statement) {
    switch (statement.kind()) {
      case HARMLESS -> {}
      case XA_END -> xa.end(commit, statement);
      case WRITE -> addStatementGap();
      case DDL -> {
        for (WatchedTable table : all) {
          table.layout.tables().stream()
              .filter(statement::mayName)
              .forEach(name -> addDdl(table, name));
        }
      }
    }
  }

  private void addDdl(WatchedTable table, TableName named) {
    addGap(
        List.of(table),
        "the binary log holds a TRUNCATE, ALTER or other DDL that names " + named + ".");
    Commit last = table.lastDdl;
    if (named.equals(table.layout.table())
        && (last == null || last.position() < commit.position())) {
      table.lastDdl = commit;
    }
  }

  private void addStatementGap() {
    addGap(
        all,
        "the binary log holds a statement in place of its rows. Make every session use binlog_format = ROW.");
  }

  private void addGap(Collection<WatchedTable> tables, String reason) {
    for (WatchedTable table : tables) {
      if (wants.test(table, commit.position())) {
        changed.add(table.layout.fingerprint());
        table.addGap(commit, reason);
      }
    }
  }
}
