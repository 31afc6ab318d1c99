package dev.lockstep.lake.files.rows;

import static java.util.Objects.requireNonNull;

import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A row of a file.
 *
 * @param number the line or row where it starts, from 1
 * @param present the columns that are present, even if null; null if the format cannot omit columns
 */
public record FileRow(long number, List<@Nullable Cell> cells, @Nullable BitSet present) {
  public FileRow(long number, List<@Nullable Cell> cells) {
    this(number, cells, null);
  }

  /** Whether the row omits a column. A null position means that the whole file lacks the column. */
  public boolean omits(@Nullable Integer column) {
    return present != null && (column == null || !present.get(column));
  }

  public @Nullable Cell at(int column) {
    return column < cells.size() ? cells.get(column) : null;
  }

  public boolean has(int column) {
    Cell cell = at(column);
    return cell != null && !cell.trimmed().isEmpty();
  }

  public boolean isEmpty() {
    for (int column = 0; column < cells.size(); column++) {
      if (has(column)) {
        return false;
      }
    }
    return true;
  }

  /** The positions of the cells that are not blank. */
  public List<Integer> filled() {
    return IntStream.range(0, cells.size()).filter(this::has).boxed().toList();
  }

  public List<Cell> values() {
    return filled().stream().map(column -> requireNonNull(at(column))).toList();
  }

  /** Its values, short enough for a message. */
  public String excerpt() {
    return Words.value(Sql.list(values(), Cell::trimmed));
  }
}
