package dev.lockstep.lake.files.grid;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.input.FileSettings;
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
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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

  /** How many of the last rows are totals or notes; null until the rows have been read once. */
  private @Nullable Integer footerRows;

  /**
   * The last rows of the file.
   *
   * @param apart the number of the row after the last empty one, or 0
   */
  private record LastRows(List<FileRow> rows, long apart) {}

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
    LastRows last = readAllBut(FooterDetector.MOST_ROWS, line -> rows.accept(named(line)));
    if (footerRows == null) {
      footerRows = countFooterRows(last);
    }
    last.rows.stream()
        .limit(Math.max(0, last.rows.size() - footerRows))
        .forEach(line -> rows.accept(named(line)));
  }

  private int countFooterRows(LastRows last) {
    int notes = header.width() > 1 ? countNotes(last) : 0;
    int above = last.rows.size() - notes;
    return above > 0 && isTotals(last.rows.get(above - 1), notes + 1) ? notes + 1 : notes;
  }

  /** A short line is no note, since it may be a row that was cut off. */
  private int countNotes(LastRows last) {
    List<FileRow> fromEnd = new ArrayList<>(last.rows);
    Collections.reverse(fromEnd);
    List<FileRow> candidates =
        fromEnd.stream()
            .takeWhile(line -> !isShort(line) && FooterDetector.resembles(line))
            .toList();
    if (candidates.isEmpty()) {
      return 0;
    }
    FooterDetector detector = new FooterDetector(rows -> readAllBut(candidates.size(), rows));
    List<FileRow> apart =
        last.apart >= candidates.get(candidates.size() - 1).number()
            ? candidates.stream().filter(line -> line.number() >= last.apart).toList()
            : List.of();
    int notes = 0;
    for (FileRow line : candidates) {
      FooterDetector.Verdict verdict = detector.of(line, apart.contains(line) ? apart : List.of());
      if (verdict != FooterDetector.Verdict.NOTE) {
        if (verdict == FooterDetector.Verdict.UNCLEAR) {
          warn(line, "may be a footer, but is loaded as data: %s. If it is one, remove it.");
        }
        break;
      }
      notes++;
    }
    if (notes > 0) {
      warn(candidates.get(notes - 1), "starts a footer, which is skipped: %s.");
    }
    return notes;
  }

  private boolean isTotals(FileRow line, int fromEnd) {
    if (!TotalsRowDetector.resembles(line)) {
      return false;
    }
    TotalsRowDetector.Verdict verdict =
        TotalsRowDetector.of(line, rows -> readAllBut(fromEnd, rows));
    switch (verdict) {
      case TOTALS_WITH_SUBTOTALS ->
          throw Errors.refused(
              "%s is a totals row, and there are subtotals above it: %s. Export the rows without them.",
              location(line.number()), line.excerpt());
      case TOTALS -> warn(line, "is a totals row, and is skipped: %s.");
      case UNCLEAR ->
          warn(line, "is loaded as data, since the rows above do not prove it their sum: %s.");
      case DATA -> {}
    }
    return verdict == TotalsRowDetector.Verdict.TOTALS;
  }

  private void warn(FileRow line, String outcome) {
    warnings.add(outcome, file, location(line.number()) + " " + outcome.formatted(line.excerpt()));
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
