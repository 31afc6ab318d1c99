package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The table in a grid: the rows below its header that are not empty. */
final class GridFile implements RowFile {
  private final DataFile file;
  private final Grid grid;
  private final Header header;
  private final FileNotes notes;
  private final BitSet named = new BitSet();

  GridFile(DataFile file, Grid grid, FileSettings settings, FileNotes notes) {
    this.file = file;
    this.grid = grid;
    this.header = Header.find(file, grid, settings.headerRow(), notes);
    this.notes = notes;
    header.positions().forEach(named::set);
  }

  Grid grid() {
    return grid;
  }

  Header header() {
    return header;
  }

  @Override
  public DataFile file() {
    return file;
  }

  @Override
  public List<String> names() {
    return header.names();
  }

  @Override
  public String place(long line) {
    return grid.place(line);
  }

  @Override
  public boolean impliesDecimalPoint() {
    return grid.impliesDecimalPoint();
  }

  @Override
  public void read(Consumer<Line> rows) {
    Totals totals = new Totals();
    Line last = null;
    long emptyRow = 0;
    try (Grid.Pass pass = grid.open()) {
      for (Line line = pass.next(); line != null; line = pass.next()) {
        if (line.number() <= header.line()) {
          continue;
        } else if (isEmpty(line)) {
          emptyRow =
              grid.isDelimited() && line.cells().size() >= header.width()
                  ? line.number()
                  : emptyRow;
          continue;
        } else if (emptyRow > 0) {
          // Between rows of data, it may be a row of NULLs.
          notes.add(
              "empty rows", file, place(emptyRow) + " has no values. Such rows are passed over.");
          emptyRow = 0;
        }
        if (last != null) {
          rows.accept(named(last));
          totals.see(last);
        }
        last = line;
      }
    }
    if (last != null && !totals.passesOver(last, this, notes)) {
      rows.accept(named(last));
    }
  }

  /** In a single column, two quotes are a value. */
  private boolean isEmpty(Line line) {
    Cell first = line.at(0);
    return line.isEmpty() && !(header.width() == 1 && first != null && first.text().isEmpty());
  }

  /** Refuses a value that has no column, and a delimited row that is cut short. */
  private Line named(Line line) {
    int size = line.cells().size();
    if (grid.isDelimited() && size < named.length()) {
      throw ragged(line);
    }
    for (int column = named.nextClearBit(0);
        column < size;
        column = named.nextClearBit(column + 1)) {
      if (line.has(column)) {
        throw grid.isDelimited() && column >= header.width() ? ragged(line) : unnamed(line, column);
      }
    }
    if (named.length() == names().size()) {
      return line;
    }
    List<@Nullable Cell> cells = new ArrayList<>();
    header.positions().forEach(column -> cells.add(line.at(column)));
    return new Line(line.number(), cells);
  }

  private LockstepException ragged(Line line) {
    return Errors.refused(
        "%s has %s, and the header on line %d has %d: %s. Mend the line; or, if the file is misread, set delimiter or header_row.",
        place(line.number()),
        Words.count(line.cells().size(), "field"),
        header.line(),
        header.width(),
        line.excerpt());
  }

  private LockstepException unnamed(Line line, int column) {
    return Errors.refused(
        "%s has \"%s\" in column %d, which has no name in row %d. Name the column, or set header_row.",
        place(line.number()),
        Words.value(requireNonNull(line.at(column)).text()),
        column + 1,
        header.line());
  }
}
