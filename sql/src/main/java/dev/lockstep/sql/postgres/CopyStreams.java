package dev.lockstep.sql.postgres;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.Pieces;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The COPY streams that carry rows to one table. There is one, until it proves slow. Then each
 * {@link SideTable} adds another, and at the end the table's own session moves their rows over. So
 * every row reaches the table in that session's transaction.
 *
 * <p>The streams take turns on one thread. They still send at the same time, because each socket
 * has a buffer. Not thread-safe.
 */
final class CopyStreams implements AutoCloseable {
  /** Above this rate, moving the rows over would cost about as much as more streams can save. */
  private static final double SLOW_BYTES_PER_NANO = 25e6 / 1e9;

  private final PostgresEngine engine;
  private final String table;
  private final List<Column> columns;
  private final boolean isNew;
  private final List<String> sideNames;

  private final boolean isForced = Pieces.areForced();
  private final long pieceBytes = Pieces.bytes();
  private final List<CopyWriter> writers = new ArrayList<>();
  private final List<CompletableFuture<Optional<SideTable>>> opening = new ArrayList<>();
  private final List<SideTable> sides = new ArrayList<>();
  private boolean hasAskedForMore;
  private int turn;
  private long turnEnd;

  /**
   * Prepares the streams, and sends nothing yet.
   *
   * @param isNew whether the open transaction has created the table
   * @param sideNames a relation for each further stream that may be opened
   */
  CopyStreams(
      PostgresEngine engine,
      String table,
      List<Column> columns,
      boolean isNew,
      List<String> sideNames) {
    this.engine = engine;
    this.table = table;
    this.columns = columns;
    this.isNew = isNew;
    this.sideNames = sideNames;
  }

  /** Starts the first stream. */
  CopyStreams start() {
    writers.add(new CopyWriter(engine, table, isNew));
    return this;
  }

  /** Returns the stream for the next whole rows. */
  CopyWriter next() {
    if (writers.get(turn).bytes() >= turnEnd) {
      if (!hasAskedForMore && (isForced || isSlow(writers.get(0)))) {
        openSideTables();
      }
      takeOpened();
      turn = (turn + 1) % writers.size();
      turnEnd = writers.get(turn).bytes() + (isForced ? 1 : CopyWriter.BUFFER_BYTES);
    }
    return writers.get(turn);
  }

  private boolean isSlow(CopyWriter writer) {
    return writer.bytes() >= pieceBytes
        && writer.bytes() < writer.waitedNanos() * SLOW_BYTES_PER_NANO;
  }

  /** Connects in the background, while the first stream goes on. */
  private void openSideTables() {
    hasAskedForMore = true;
    SideTable.Opener opener =
        new SideTable.Opener(engine, engine.processId(), columns, sideNames.size(), isForced);
    for (String name : sideNames) {
      opening.add(
          CompletableFuture.supplyAsync(
              () -> opener.open(name), task -> new Thread(task, "lockstep-write").start()));
    }
  }

  private void takeOpened() {
    while (!opening.isEmpty() && (isForced || opening.get(0).isDone())) {
      Optional<SideTable> side = opening.remove(0).join();
      side.ifPresent(sides::add);
      side.map(SideTable::writer).ifPresent(writers::add);
    }
  }

  /** Ends the streams, and returns how many rows the table has gained. */
  long finish() {
    long own = writers.get(0).finish();
    if (sides.isEmpty()) {
      return own;
    }
    long sent = sides.stream().mapToLong(side -> side.writer().finish()).sum();
    // None commits before all have ended, so a refused value leaves no table behind.
    sides.forEach(SideTable::commit);
    if (moveRows() != sent) {
      throw Errors.retryable("The side tables of the first load changed during this run.");
    }
    engine.dropUnlessLocked(Sql.each(sides, SideTable::relation));
    return own + sent;
  }

  /** If the second copy of the rows fills the disk, the side tables must not keep it full. */
  private long moveRows() {
    String rows = String.join(" UNION ALL ", Sql.each(sides, SideTable::rows));
    try {
      return engine.execute("INSERT INTO " + table + " " + rows);
    } catch (LockstepException e) {
      sides.forEach(SideTable::tryToDrop);
      throw e;
    }
  }

  boolean usedSideTables() {
    return !sides.isEmpty();
  }

  @Override
  public void close() {
    sides.forEach(SideTable::close);
    writers.get(0).close();
    opening.forEach(side -> side.join().ifPresent(SideTable::close));
  }
}
