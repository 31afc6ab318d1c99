package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.sql.capture.KeyBuffer;
import dev.lockstep.sql.capture.KeyBuffer.Commit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table whose keys are collected while the log is read. Its reader's lock guards it. */
final class WatchedTable {
  final KeyLayout layout;
  final KeyBuffer keys;

  /** The offset from which the table's next read will want its keys. */
  long wantedFrom;

  /** The offset from which {@link #keys} is complete, up to the reader's end. */
  long coveredFrom = Long.MAX_VALUE;

  /** How much new log has been read since the table last asked for its keys. */
  long unaskedBytes;

  /** The last DDL that may have named the table. */
  @Nullable Commit lastDdl;

  private @Nullable Commit lastGap;

  WatchedTable(KeyLayout layout, long wantedFrom, KeyBuffer keys) {
    this.layout = layout;
    this.wantedFrom = wantedFrom;
    this.keys = keys;
  }

  /** Adds the columns that {@link #add} needs from the rows of one of the layout's tables. */
  void want(TableName table, BitSet columns) {
    if (table.equals(layout.table())) {
      layout.key().forEach(column -> columns.set(column.place()));
    }
    for (KeyLayout.Ancestor ancestor : layout.ancestors()) {
      if (ancestor.table().equals(table)) {
        ancestor.onUpdate().forEach(columns::set);
      }
    }
  }

  /**
   * Tells whether logged rows have the table's columns.
   *
   * @param mayHaveHidden true for MariaDB, which logs its hidden columns after all others
   */
  boolean fits(List<LoggedColumn> columns, boolean mayHaveHidden) {
    return (mayHaveHidden ? columns.size() >= layout.width() : columns.size() == layout.width())
        && layout.key().stream()
            .allMatch(part -> columns.get(part.place()).type() == part.loggedType());
  }

  void add(Commit commit, TableName table, List<LoggedColumn> columns, RowsEvent.Row row) {
    if (commit.equals(lastGap)) {
      return;
    }
    for (KeyLayout.Ancestor ancestor : layout.ancestors()) {
      if (ancestor.table().equals(table) && cascades(ancestor, row)) {
        addGap(
            commit,
            "a foreign key may have passed on a change of %s, and the server does not log the rows that this changes."
                .formatted(table));
      }
    }
    if (table.equals(layout.table())) {
      if (row.change() != RowsEvent.Change.INSERT) {
        addKey(commit, columns, row.before(), row.before());
      }
      if (row.change() == RowsEvent.Change.INSERT || changesKey(row)) {
        addKey(commit, columns, row.after(), row.before());
      }
    }
  }

  private boolean changesKey(RowsEvent.Row row) {
    for (KeyColumn part : layout.key()) {
      if (changes(row, part.place())) {
        return true;
      }
    }
    return false;
  }

  private static boolean cascades(KeyLayout.Ancestor ancestor, RowsEvent.Row row) {
    return switch (row.change()) {
      case INSERT -> false;
      case UPDATE -> ancestor.onUpdate().stream().anyMatch(place -> changes(row, place));
      case DELETE -> ancestor.onDelete();
    };
  }

  private static boolean changes(RowsEvent.Row row, int place) {
    return row.after().containsKey(place)
        && !(row.before().containsKey(place)
            && Arrays.equals(row.before().get(place), row.after().get(place)));
  }

  /** A minimal image of an updated row has only the columns that were set. */
  private void addKey(
      Commit commit,
      List<LoggedColumn> columns,
      Map<Integer, byte @Nullable []> image,
      Map<Integer, byte @Nullable []> older) {
    List<String> key = new ArrayList<>();
    for (KeyColumn part : layout.key()) {
      byte[] value = (image.containsKey(part.place()) ? image : older).get(part.place());
      if (value == null) {
        addGap(
            commit,
            "the key of a logged row is NULL, or is left out. Use the primary key as key, or set the server's binlog_row_image to FULL.");
        return;
      }
      key.add(part.literal(columns.get(part.place()), value));
    }
    keys.add(commit, key);
  }

  /** Notes a change that names no key. One for each transaction is enough. */
  void addGap(Commit commit, String reason) {
    if (!commit.equals(lastGap)) {
      keys.addGap(commit, reason);
      lastGap = commit;
    }
  }

  /** Forgets the keys before an offset. One from a log that was reset may lie past the end. */
  void discardBefore(long offset, long readerEnd) {
    wantedFrom = offset;
    if (coveredFrom < offset) {
      coveredFrom = Math.min(offset, readerEnd);
      keys.discardBefore(coveredFrom);
      lastGap = null;
    }
  }

  void forgetLog() {
    keys.close();
    coveredFrom = Long.MAX_VALUE;
    lastDdl = null;
    lastGap = null;
  }
}
