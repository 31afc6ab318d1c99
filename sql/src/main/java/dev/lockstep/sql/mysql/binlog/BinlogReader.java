package dev.lockstep.sql.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.capture.ChangeLog;
import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.sql.capture.KeyBuffer;
import dev.lockstep.text.Errors;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a server's log once for all tables of a destination, and keeps their keys until their turn.
 * What it has read is one stretch of the log, which grows at its end as the server writes, and at
 * its start when a table with an older position comes. Thread-safe.
 */
final class BinlogReader implements Connectors.Shared {
  /** A log that ends where it did may still have been reset, so it is looked at this often. */
  private static final Duration RECHECK = Duration.ofMinutes(1);

  private static final long NEARBY_BYTES = 64 << 20;

  /** A batch is one IN list, and the server needs some hundred bytes of memory for each key. */
  private static final int BATCH_KEYS = 20_000;

  /**
   * One table's question.
   *
   * @param since null if the table has no position
   * @param status the end of the log, taken after the snapshot
   * @param toSql turns keys into a batch
   */
  record Request(
      BinlogServer server,
      KeyLayout layout,
      @Nullable BinlogPosition since,
      Snapshot snapshot,
      BinlogSettings.Status status,
      long maxKeys,
      Function<Collection<List<String>>, ChangedRows.KeyBatch> toSql,
      ChangeLog.Listener listener) {}

  record Answer(ChangedRows rows, BinlogPosition position) {}

  /** By the fingerprint of their layout. */
  private final Map<String, WatchedTable> tables = new HashMap<>();

  /** When each file was begun, by its number. */
  private final Map<Long, Long> created = new HashMap<>();

  private final GtidNumbers gtids = new GtidNumbers();
  private XaTransactions xa = new XaTransactions();

  /** Where the stretch ends; 0 if nothing has been read. */
  private long end;

  private Instant checkedAt = Instant.MIN;
  private volatile @Nullable List<BinlogPosition> expected;

  boolean knowsTables() {
    return expected != null;
  }

  /** Collects the keys of these tables too, whenever the log is read for another. */
  synchronized void expect(BinlogServer server, List<BinlogPosition> positions) {
    positions.forEach(position -> watch(server, position.layout(), position.from()));
    expected = positions;
  }

  private WatchedTable watch(BinlogServer server, KeyLayout layout, long from) {
    WatchedTable table =
        tables.computeIfAbsent(
            layout.fingerprint(),
            fingerprint ->
                new WatchedTable(
                    layout, from, new KeyBuffer(BATCH_KEYS, server.maxAllowedPacket() / 4)));
    table.wantedFrom = Math.min(table.wantedFrom, from);
    return table;
  }

  /** Returns empty if the log no longer reaches the table's position. */
  synchronized Optional<Answer> read(Request request) {
    BinlogPosition since = request.since;
    long from = since == null ? request.snapshot.firstStart() : since.from();
    WatchedTable table = watch(request.server, request.layout, from);
    table.unaskedBytes = 0;
    if (!extendEnd(request)) {
      forgetLog();
      if (!extendEnd(request)) {
        return Optional.empty();
      }
    }
    if (since != null) {
      // Checked before the read too, which would take a wrong log's bytes for events.
      Long known = created.get(LogOffset.file(since.at()));
      if (known != null && known != since.fileCreated()) {
        return Optional.empty();
      }
    }
    boolean isCovered =
        from >= table.coveredFrom || extendStart(request, table, withNearbyTables(since, from));
    return isCovered
            && (since == null
                || Long.valueOf(since.fileCreated())
                    .equals(created.get(LogOffset.file(since.at()))))
        ? Optional.of(answer(request, table, from))
        : Optional.empty();
  }

  /** Reads up to the log's end. Returns false if the log is not the one that was read before. */
  private boolean extendEnd(Request request) {
    long target = request.status.end();
    long start = end == 0 ? target : end;
    for (WatchedTable table : tables.values()) {
      if (end == 0 || table.coveredFrom == Long.MAX_VALUE) {
        table.coveredFrom = start;
      }
    }
    // An earlier target is either that of a table that had to wait, or a sign of a reset.
    if (end == target && checkedAt.isAfter(Instant.now().minus(RECHECK))) {
      return true;
    }
    Optional<LogScan> scan =
        scan(request, start, Math.max(start, target), created, (table, at) -> true);
    if (scan.isEmpty()) {
      return false;
    }
    end = scan.get().reached();
    checkedAt = Instant.now();
    tables.values().forEach(table -> table.unaskedBytes += scan.get().bytes());
    return true;
  }

  /**
   * Moves a start back to that of the tables which are a little further behind. A pass for each
   * would cost a connection, and whatever the server sends ahead before that is closed.
   */
  private long withNearbyTables(@Nullable BinlogPosition since, long from) {
    long start = from;
    for (BinlogPosition other : requireNonNullElse(expected, List.<BinlogPosition>of())) {
      WatchedTable table = tables.get(other.layout().fingerprint());
      if (since != null
          && other.file().equals(since.file())
          && other.fileCreated() == since.fileCreated()
          && from - other.from() <= NEARBY_BYTES
          && table != null
          && table.wantedFrom == other.from()
          && table.wantedFrom < table.coveredFrom) {
        start = Math.min(start, other.from());
      }
    }
    return start;
  }

  /** Reads from an offset up to what a table has, and gives the others what they lack of that. */
  private boolean extendStart(Request request, WatchedTable asking, long from) {
    long to = asking.coveredFrom;
    List<WatchedTable> served =
        tables.values().stream().filter(table -> table.coveredFrom <= to).toList();
    Map<Long, Long> files = new HashMap<>(created);
    if (request.since != null) {
      files.put(LogOffset.file(request.since.at()), request.since.fileCreated());
    }
    Optional<LogScan> scan =
        scan(
            request,
            from,
            to,
            files,
            (table, at) ->
                table.coveredFrom <= to && at >= table.wantedFrom && at < table.coveredFrom);
    if (scan.isEmpty()) {
      return false;
    } else if (scan.get().reached() < to) {
      throw Errors.retryable("The server has not finished writing its binary log.");
    }
    created.putAll(files);
    for (WatchedTable table : served) {
      table.coveredFrom = Math.min(table.coveredFrom, Math.max(from, table.wantedFrom));
    }
    return true;
  }

  private Optional<LogScan> scan(
      Request request,
      long from,
      long to,
      Map<Long, Long> files,
      BiPredicate<WatchedTable, Long> wants) {
    LogScan scan =
        new LogScan(
            from,
            to,
            files,
            new EventDecoder(
                request.server, tables.values(), wants, xa, gtids, request.listener::progress));
    String file = LogOffset.fileName(request.status.file(), from);
    return BinlogDump.run(request.server, file, LogOffset.offset(from), scan) && !scan.isOtherLog()
        ? Optional.of(scan)
        : Optional.empty();
  }

  private Answer answer(Request request, WatchedTable table, long from) {
    Snapshot snapshot = request.snapshot;
    LongPredicate isSeen = transaction -> snapshot.sees(gtids.gtid(transaction));
    requireNoLaterDdl(request, table.lastDdl, isSeen);
    long at = request.since == null ? from : request.since.at();
    long limit = Math.min(Math.min(end, request.status.end()), snapshot.limit());
    Function<Long, XaTransactions.Effect> effectUpTo =
        upTo ->
            xa.effect(
                table.layout.fingerprint(),
                from,
                at,
                upTo,
                (xid, ended) ->
                    isSeen.test(ended.transaction())
                        && !snapshot.maySeeTooLittleOf(xid, ended.position()));
    KeyBuffer.Changed changed =
        table.keys.since(
            effectUpTo.apply(limit).keysFrom(), isSeen, request.maxKeys, request.toSql);
    XaTransactions.Effect effect =
        effectUpTo.apply(Math.min(limit, changed.firstUnseen().orElse(limit)));
    return new Answer(
        effect.hasUnknownCommit()
            ? new ChangedRows.Unknown(
                "an XA transaction has committed whose rows are in an earlier part of the binary log.")
            : changed.rows(),
        new BinlogPosition(
            LogOffset.fileName(request.status.file(), effect.at()),
            effect.at(),
            effect.from(),
            created.getOrDefault(LogOffset.file(effect.at()), 0L),
            snapshot.executed().toString(),
            Instant.now(),
            table.layout));
  }

  /** The table is locked only after the snapshot, which would not show a new table's rows. */
  private static void requireNoLaterDdl(
      Request request, KeyBuffer.@Nullable Commit ddl, LongPredicate isSeen) {
    if (ddl != null
        && ddl.position() < request.status.end()
        && (ddl.position() >= request.snapshot.limit() || !isSeen.test(ddl.transaction()))) {
      throw Errors.retryable("The table's definition changed while its snapshot was being taken.");
    }
  }

  /**
   * Forgets the keys that are committed.
   *
   * @param wanted by fingerprint, the least offset that a saved position still needs
   * @param maxBytes a table that has not asked for this much log is no longer watched
   */
  synchronized void keepOnly(Map<String, Long> wanted, long maxBytes) {
    for (WatchedTable table : List.copyOf(tables.values())) {
      Long from = wanted.get(table.layout.fingerprint());
      if (from == null || table.unaskedBytes > maxBytes) {
        table.keys.close();
        tables.remove(table.layout.fingerprint());
      } else {
        table.discardBefore(from, end);
      }
    }
    xa.discardBefore(
        tables.values().stream().mapToLong(table -> table.coveredFrom).min().orElse(end));
  }

  private void forgetLog() {
    tables.values().forEach(WatchedTable::forgetLog);
    created.clear();
    xa = new XaTransactions();
    end = 0;
  }

  @Override
  public synchronized void release() {
    forgetLog();
  }
}
