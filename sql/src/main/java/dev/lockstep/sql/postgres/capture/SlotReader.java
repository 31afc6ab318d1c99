package dev.lockstep.sql.postgres.capture;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Waits;
import dev.lockstep.connector.capture.CaptureSettings;
import dev.lockstep.connector.capture.CapturedTable;
import dev.lockstep.connector.capture.ChangeLog;
import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.sql.capture.KeyBuffer;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import dev.lockstep.types.Columns;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a slot once for all the tables of a run, and keeps each table's keys until its sync has
 * committed them. A slot has one reader at a time, so this stays open for as long as the run's
 * connectors do. Whenever its keys cannot serve a table, it starts again at the slot's confirmed
 * position. Thread-safe.
 */
final class SlotReader implements Connectors.Shared {
  /** The publication is missing, the slot is invalidated, or its log was removed. */
  private static final Set<String> SLOT_IS_BROKEN = Set.of("42704", "55000", "58P01");

  private final Server server;
  private final CaptureSettings settings;
  private final ReentrantLock lock = new ReentrantLock();

  /** The keys that the tables' syncs have asked for. Any other table gets its primary key. */
  private final Map<Long, List<String>> wantedKeys = new HashMap<>();

  private final Map<Long, TableKeys> tables = new HashMap<>();
  private Map<Long, List<String>> primaryKeys = Map.of();
  private @Nullable WalStream stream;
  private @Nullable StreamWatch watch;
  private KeyDecoder decoder = newDecoder();
  private long confirmed;

  /** The last snapshot whose commits were given time to reach the disk. */
  private volatile @Nullable Snapshot flushed;

  /** One table's keys, which are complete from an LSN on. */
  private static final class TableKeys {
    final KeyBuffer buffer = new KeyBuffer();
    final List<String> columns;
    long from;

    TableKeys(List<String> columns, long from) {
      this.columns = columns;
      this.from = from;
    }
  }

  /**
   * A table's changes.
   *
   * @param end the position that a sync reaches by applying them
   */
  record Read(ChangedRows rows, long end) {}

  /** What a table's sync asks for. */
  record Request(CapturedTable table, long oid, Snapshot snapshot, long logEnd) {}

  SlotReader(Server server, CaptureSettings settings) {
    this.server = server;
    this.settings = settings;
  }

  private KeyDecoder newDecoder() {
    return new KeyDecoder(table -> keysOf(table).columns, table -> keysOf(table).buffer);
  }

  private TableKeys keysOf(long table) {
    return tables.computeIfAbsent(
        table,
        oid ->
            new TableKeys(
                wantedKeys.getOrDefault(oid, primaryKeys.getOrDefault(oid, List.of())), confirmed));
  }

  /** Runs work while no other table uses the slot. */
  <T> T exclusively(Supplier<T> work) {
    lock.lock();
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  private interface Step<T> {
    T run() throws SQLException;
  }

  /** After any failure the stream may be in the middle of a transaction, so it is closed. */
  private <T> T streaming(JdbcEngine engine, Step<T> step) {
    return exclusively(
        () -> {
          try {
            return step.run();
          } catch (SQLException e) {
            close();
            throw failure(engine, e);
          } catch (RuntimeException e) {
            close();
            throw e;
          }
        });
  }

  private LockstepException failure(JdbcEngine engine, SQLException cause) {
    LockstepException failure = server.translate(cause);
    if (settings.readOnly() || !SLOT_IS_BROKEN.contains(String.valueOf(cause.getSQLState()))) {
      return failure;
    }
    Snapshot.end(engine);
    new ReplicationSlot(engine, settings.name()).drop();
    return new LockstepException(
        LockstepException.Kind.TRANSIENT,
        "The replication slot can no longer be read, so it is made anew. " + Message.of(failure),
        cause);
  }

  /** Whether no transaction has ended since the last {@link #waitedFor}. */
  boolean hasWaitedFor(Snapshot snapshot) {
    return snapshot.equals(flushed);
  }

  void waitedFor(Snapshot snapshot) {
    flushed = snapshot;
  }

  boolean isOpen() {
    return exclusively(() -> stream != null);
  }

  /** Connects without reading yet. For a read-only run, that copies the slot as it is now. */
  void connect(JdbcEngine engine) {
    streaming(engine, this::connected);
  }

  private WalStream connected() throws SQLException {
    WalStream open = stream;
    if (open == null) {
      open = new WalStream(server, settings.name());
      stream = open;
      if (settings.readOnly()) {
        open.copySlot();
      }
    }
    return open;
  }

  private WalStream started(JdbcEngine engine) throws SQLException {
    WalStream open = connected();
    if (!open.isStarted()) {
      long deadline = System.nanoTime() + DestinationTable.LOCK_WAIT.toNanos();
      while (!open.start(settings.name())) {
        if (System.nanoTime() - deadline > 0) {
          throw ReplicationSlot.busy(settings.name());
        }
        Waits.pause(Duration.ofMillis(50));
      }
      // Asked only now, because until the stream has the slot another run can move it.
      confirmed =
          new ReplicationSlot(engine, open.slot())
              .state()
              .orElseThrow(() -> Errors.retryable("The replication slot was dropped."))
              .confirmed();
      open.startedAt(confirmed);
      primaryKeys = new Publication(engine, settings.name()).primaryKeys();
      watch = new StreamWatch(server, isUp -> keepAlive(open, isUp));
    }
    return open;
  }

  private void keepAlive(WalStream watched, boolean isServerUp) {
    if (!lock.tryLock()) {
      return;
    }
    try {
      if (watched.equals(stream)) {
        if (isServerUp) {
          watched.sendStatus(false);
        } else {
          close();
        }
      }
    } catch (SQLException e) {
      close();
    } finally {
      lock.unlock();
    }
  }

  /** Returns a table's changes since a position, or empty if the slot no longer reaches it. */
  Optional<Read> since(
      JdbcEngine engine, Request request, long position, ChangeLog.Listener listener) {
    return streaming(
        engine,
        () -> {
          TableKeys keys = tables.get(request.oid);
          if (keys != null && position < keys.from && position >= confirmed) {
            close();
          }
          keys = readTo(engine, request, listener);
          return position < keys.from
                  || position > Math.max(request.logEnd, requireNonNull(stream).received())
              ? Optional.empty()
              : Optional.of(changes(engine, keys, request, position));
        });
  }

  /**
   * Returns the position of a complete read that sees at least what the request's snapshot sees.
   */
  long position(JdbcEngine engine, Request request, ChangeLog.Listener listener) {
    return streaming(
        engine,
        () -> {
          TableKeys keys = readTo(engine, request, listener);
          return changes(engine, keys, request, keys.from).end;
        });
  }

  private TableKeys readTo(JdbcEngine engine, Request request, ChangeLog.Listener listener)
      throws SQLException {
    List<String> key = Columns.names(request.table.key());
    wantedKeys.put(request.oid, key);
    if (tables.containsKey(request.oid) && !keysOf(request.oid).columns.equals(key)) {
      close();
    }
    WalStream open = started(engine);
    String isWaiting =
        "pid = %s AND lower(wait_event) = 'walsenderwaitforwal'".formatted(open.processId());
    open.readTo(
        request.logEnd,
        decoder,
        () -> {
          engine.query("SELECT pg_stat_clear_snapshot()");
          return engine.exists("pg_stat_activity", isWaiting);
        },
        listener);
    return keysOf(request.oid);
  }

  /**
   * A commit can be in the log before others see it, so the position stops before the first such.
   */
  private Read changes(JdbcEngine engine, TableKeys keys, Request request, long position) {
    KeyBuffer.Changed changed =
        keys.buffer.since(
            position,
            request.snapshot::sees,
            request.table.maxKeys(),
            new KeyBatches(engine.dialect(), request.table.key())::of);
    return new Read(
        changed.rows(),
        changed.firstUnseen().orElse(Math.max(position, requireNonNull(stream).received())));
  }

  /**
   * Lets the server discard the log before an LSN, and forgets the keys that are committed.
   *
   * @param positions by OID, the position of each table that holds log
   */
  void confirm(JdbcEngine engine, long lsn, Map<Long, Long> positions) {
    ReplicationSlot slot = new ReplicationSlot(engine, settings.name());
    streaming(
        engine,
        () -> {
          WalStream open = stream;
          if (open == null || lsn > open.received()) {
            if (slot.usable()
                .filter(state -> state.confirmed() < lsn && (open != null || !state.isActive()))
                .isPresent()) {
              close();
              slot.advance(lsn);
            }
            return lsn;
          }
          if (lsn > confirmed) {
            confirmed = lsn;
            open.confirm(lsn);
            slot.awaitConfirmed(lsn);
          }
          tables.forEach(
              (oid, keys) -> {
                keys.from =
                    Math.max(
                        keys.from,
                        Math.min(open.received(), positions.getOrDefault(oid, confirmed)));
                keys.buffer.discardBefore(keys.from);
              });
          return lsn;
        });
  }

  /** Closes the stream and forgets its keys. The next read opens another. */
  void close() {
    lock.lock();
    try {
      if (stream != null) {
        stream.close();
      }
      if (watch != null) {
        watch.close();
      }
      stream = null;
      watch = null;
      tables.values().forEach(keys -> keys.buffer.close());
      tables.clear();
      decoder = newDecoder();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void release() {
    close();
  }
}
