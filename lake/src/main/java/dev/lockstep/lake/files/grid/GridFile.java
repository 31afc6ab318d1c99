package dev.lockstep.lake.files.grid;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.grid.FooterDetector.LastRows;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.files.input.FileSettings.Footer;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.lake.files.rows.Header;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The table in a grid: the rows below its header that are not empty. */
public final class GridFile implements RowFile {
  private final DataFile file;
  private final Grid grid;
  private final Header header;
  private final FileWarnings warnings;
  private final List<String> names;
  private final List<String> headerNames;
  private final BitSet named = new BitSet();
  private final FooterDetector footers;

  /** Null until the rows have been read once. */
  private FooterDetector.@Nullable Found footer;

  public GridFile(
      DataFile file, Grid grid, FileSettings settings, TypeHints hints, FileWarnings warnings) {
    this.file = file;
    this.grid = grid;
    this.warnings = warnings;
    Header found =
        HeaderDetector.find(file, grid, settings, hints, warnings).withStoredNames(hints);
    this.header = found.withGeneratedNames(unnamedColumns(found, grid, hints));
    this.names = List.copyOf(header.names().values());
    this.headerNames =
        found.line() == 0 && !grid.isDelimited() ? List.of() : List.copyOf(found.names().values());
    header.names().keySet().forEach(named::set);
    // In a file with one column, every row is a lone value, as a note is.
    Footer choice = names.size() > 1 ? settings.footer() : Footer.KEEP;
    this.footers =
        new FooterDetector(file, grid, choice, warnings, this::isShort, this::readAllBut);
    if (found.line() > 0) {
      noteUnnamed(hints);
    }
    if (grid.isDelimited() && !settings.quoting().configured()) {
      refuseSingleQuotes();
    }
  }

  private void noteUnnamed(TypeHints hints) {
    Set<String> made = new LinkedHashSet<>(names);
    headerNames.forEach(made::remove);
    made.removeIf(hints::knows);
    if (!made.isEmpty()) {
      warnings.add(
          "unnamed",
          file,
          "%s has values in columns without a name, which are loaded as %s."
              .formatted(file.path(), String.join(", ", made)));
    }
  }

  private void refuseSingleQuotes() {
    if (headerNames.stream().allMatch(name -> name.matches("'.*'"))) {
      throw Errors.refused(
          "%s has its names in single quotes. If these quote its fields, set quote to '; otherwise set it to \".",
          location(header.line()));
    }
  }

  /**
   * The positions that are columns even if the header does not name them: those that hold a value,
   * and those that the table has from an earlier file. All rows are read only if the header has a
   * gap.
   */
  private static BitSet unnamedColumns(Header header, Grid grid, TypeHints hints) {
    BitSet positions = new BitSet();
    boolean hasGap =
        header.names().size() < header.width() || (header.line() == 0 && !grid.isDelimited());
    grid.sample(
        header.line() + 1,
        hasGap ? Long.MAX_VALUE : Grid.SAMPLE,
        line -> line.filled().forEach(positions::set));
    List<String> written = hints.writtenBesides(List.copyOf(header.names().values()));
    IntStream.range(0, written.isEmpty() ? 0 : FileLimits.COLUMNS)
        .filter(position -> written.contains(Header.numbered(position)))
        .forEach(positions::set);
    return grid.isDelimited() ? positions.get(0, header.width()) : positions;
  }

  public Grid grid() {
    return grid;
  }

  public Header header() {
    return header;
  }

  @Override
  public DataFile file() {
    return file;
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public List<String> requiredNames() {
    return headerNames;
  }

  @Override
  public String layout() {
    return grid.layout();
  }

  @Override
  public String location(long line) {
    return grid.location(line);
  }

  @Override
  public boolean impliesDecimalPoint() {
    return grid.impliesDecimalPoint();
  }

  @Override
  public void read(Consumer<FileRow> rows) {
    read(rows, /* refusesUnclear= */ true);
  }

  /** A row that may be a footer counts as data here, as it did in the releases that loaded it. */
  @Override
  public long countRows() {
    LongAdder rows = new LongAdder();
    read(line -> rows.increment(), /* refusesUnclear= */ false);
    return rows.sum();
  }

  private void read(Consumer<FileRow> rows, boolean refusesUnclear) {
    LastRows last = readAllBut(FooterDetector.MOST_ROWS, line -> rows.accept(named(line)));
    if (footer == null) {
      footer = footers.find(last);
    }
    FileRow unclear = footer.unclear();
    if (unclear != null && refusesUnclear) {
      throw Errors.refused(
          "%s may be data, or a footer of totals or notes: %s. Set footer to keep or to skip.",
          location(unclear.number()), unclear.excerpt());
    }
    last.rows().stream()
        .limit(Math.max(0, last.rows().size() - footer.rows()))
        .forEach(line -> rows.accept(named(line)));
  }

  /** Gives all rows but the last few, and returns those. */
  private LastRows readAllBut(int count, Consumer<FileRow> rows) {
    Deque<FileRow> last = new ArrayDeque<>();
    long apart = 0;
    boolean afterEmpty = false;
    long emptyRow = 0;
    try (Grid.RowReader reader = grid.open()) {
      for (FileRow line = reader.next(); line != null; line = reader.next()) {
        if (line.number() <= header.line()) {
          continue;
        } else if (header.isRepeatedBy(line)) {
          warnings.add(
              "repeated header",
              file,
              location(line.number()) + " repeats the header, and is skipped.");
          continue;
        } else if (isEmpty(line)) {
          emptyRow =
              grid.isDelimited() && line.cells().size() >= header.width()
                  ? line.number()
                  : emptyRow;
          afterEmpty = true;
          continue;
        } else if (emptyRow > 0) {
          // Between rows of data, it may be a row of NULLs.
          warnings.add(
              "empty rows", file, location(emptyRow) + " has no values. Such rows are skipped.");
          emptyRow = 0;
        }
        // A workbook leaves its empty rows out.
        if (!last.isEmpty()
            && (afterEmpty
                || (!grid.isDelimited() && line.number() > last.getLast().number() + 1))) {
          apart = line.number();
        }
        afterEmpty = false;
        last.add(line);
        if (last.size() > count) {
          rows.accept(last.remove());
        }
      }
    }
    return new LastRows(List.copyOf(last), apart);
  }

  private boolean isShort(FileRow line) {
    return grid.isDelimited() && line.cells().size() < named.length();
  }

  /** In a file with one column, a quoted empty string is a value, not an empty row. */
  private boolean isEmpty(FileRow line) {
    Cell first = line.at(0);
    return line.isEmpty() && !(header.width() == 1 && first != null && first.text().isEmpty());
  }

  /** Refuses a value that has no column, and a delimited row that is cut short. */
  private FileRow named(FileRow line) {
    int size = line.cells().size();
    if (isShort(line)) {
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
    named.stream().forEach(column -> cells.add(line.at(column)));
    return new FileRow(line.number(), cells);
  }

  private LockstepException ragged(FileRow line) {
    return Errors.refused(
        "%s has %s, and %s has %d: %s. Fix the line; or, if the file is misread, set quote, escape, delimiter or header_row.",
        location(line.number()),
        Words.count(line.cells().size(), "field"),
        header.line() == 0 ? "the first row" : "the header on line " + header.line(),
        header.width(),
        line.excerpt());
  }

  private LockstepException unnamed(FileRow line, int column) {
    return Errors.refused(
        "%s has \"%s\" in column %d, which has no name in row %d. Name the column, or set header_row.",
        location(line.number()),
        Words.value(requireNonNull(line.at(column)).text()),
        column + 1,
        header.line());
  }
}
