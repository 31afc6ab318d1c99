package dev.lockstep.lake.files.grid;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.lake.files.rows.Header;
import dev.lockstep.lake.files.values.DateParser;
import dev.lockstep.lake.files.values.NumberParser;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Finds the header among a grid's first rows. Column names known from the table or its options
 * decide first. Without them the shape of the rows decides, and an ambiguous file is refused.
 *
 * @param rows the first rows that are not empty
 */
record HeaderDetector(Grid grid, List<FileRow> rows, TypeHints hints) {
  /** Values that nobody uses as a column's name: codes, times, flags and mail addresses. */
  private static final Pattern VALUE =
      Pattern.compile("\\P{L}*[0-9]\\P{L}*|(?i:true|false)|[^\\s@]+@[^\\s@]+[.]\\p{L}+");

  /** What people type into a column of numbers or dates where they have no value. */
  private static final Pattern NO_VALUE =
      Pattern.compile("(?i)#?n[/.]?a[.]?|nan|nat|null|\\\\N|none|nil|unknown|missing|tbd");

  private static final int LONGEST_NAME = 200;

  /** Finds the header, and warns if title rows above it are skipped. */
  static Header find(
      DataFile file, Grid grid, FileSettings settings, TypeHints hints, FileWarnings warnings) {
    List<FileRow> rows = new ArrayList<>();
    grid.sample(settings.firstRow(), rows::add);
    if (settings.firstRow() > 0
        && (rows.isEmpty() || rows.get(0).number() != settings.firstRow())) {
      throw Errors.refused(
          "%s is empty, and header_row says that it names the columns. Correct header_row.",
          grid.location(settings.firstRow()));
    } else if (rows.isEmpty()) {
      throw Errors.refused(
          "%s is empty. It needs at least one row to determine its columns.", file.path());
    } else if (!settings.findsHeader()) {
      return settings.firstRow() == 0
          ? Header.absent(rows.get(0).cells().size())
          : Header.of(rows.get(0));
    }
    int titles = new HeaderDetector(grid, rows, hints).position();
    if (titles > 0) {
      warnings.add(
          "titles " + titles,
          file,
          "%s is taken for the header, and the %s above it for a title, starting with \"%s\". Set header_row to confirm or change that."
              .formatted(
                  grid.location(rows.get(titles).number()),
                  Words.count(titles, "row"),
                  rows.get(0).excerpt()));
    }
    return Header.of(rows.get(titles));
  }

  private int position() {
    int at = Math.max(belowNarrowTitle(), belowWideTitle());
    int mostKnown = known(at);
    for (int other = 0; other < rows.size() && mostKnown < rows.get(at).filled().size(); other++) {
      int known = known(other);
      if (known > mostKnown
          && (2 * known > rows.get(other).filled().size() || namesTypedColumn(other))) {
        at = other;
        mostKnown = known;
      }
    }
    refuseData(at, mostKnown > 0);
    if (mostKnown == 0) {
      refusePossibleTitle(at);
    }
    refuseUnits(at);
    return at;
  }

  /** How many of a row's cells are names that the table or its options know. */
  private int known(int row) {
    return (int) rows.get(row).values().stream().map(Header::name).filter(hints::knows).count();
  }

  /**
   * The index of the first row with the most values, if it holds only names and clearly differs
   * from the rows above it; otherwise 0.
   */
  private int belowNarrowTitle() {
    List<Integer> counts = rows.stream().map(line -> line.filled().size()).toList();
    int at = counts.indexOf(Collections.max(counts));
    FileRow header = rows.get(at);
    if (at == 0 || hasNumberOrDate(header)) {
      return 0;
    }
    int fullestAbove = Collections.max(counts.subList(0, at));
    List<FileRow> below = below(at);
    boolean gap = header.number() > rows.get(at - 1).number() + 1;
    boolean figuresBelow = below.stream().anyMatch(HeaderDetector::hasNumberOrDate);
    boolean padded = !grid.isDelimited() || rows.get(0).cells().size() == header.cells().size();
    boolean plain =
        fullestAbove == 1
            ? gap || figuresBelow || (padded && counts.get(at) > 2)
            : figuresBelow && (gap || 2 * fullestAbove <= counts.get(at));
    boolean ragged =
        grid.isDelimited() && !below.isEmpty() && below.get(0).cells().size() < counts.get(at);
    return plain && !ragged ? at : 0;
  }

  /**
   * The index of the first row that is as wide as the last, if it names a column of numbers or
   * dates; otherwise 0.
   */
  private int belowWideTitle() {
    List<Integer> widths = rows.stream().map(line -> line.cells().size()).toList();
    int width = widths.get(widths.size() - 1);
    int at = widths.indexOf(width);
    boolean even = Collections.frequency(widths, width) == widths.size() - at;
    return grid.isDelimited() && even && width > 1 && namesTypedColumn(at) ? at : 0;
  }

  /** Whether a row holds only words, one of which is above a column of numbers or dates. */
  private boolean namesTypedColumn(int row) {
    return !hasNumberOrDate(rows.get(row))
        && rows.get(row).filled().stream().anyMatch(column -> isAboveNumbersOrDates(row, column));
  }

  private boolean isAboveNumbersOrDates(int row, int column) {
    String word = requireNonNull(rows.get(row).at(column)).trimmed();
    return word.chars().anyMatch(Character::isLetter)
        && word.chars().noneMatch(Character::isDigit)
        && !NO_VALUE.matcher(word).matches()
        && areNumbersOrDates(column(below(row), column))
        && column(rows.subList(0, row), column).stream().noneMatch(HeaderDetector::isNumberOrDate);
  }

  /** Refuses a row that may be the first row of data. */
  private void refuseData(int at, boolean hasKnownName) {
    FileRow row = rows.get(at);
    Cell first = row.values().get(0);
    boolean doubtful =
        hasKnownName
            ? isNumberOrDate(first) && !hints.knows(Header.name(first))
            : hints.tableExists() || row.filled().stream().anyMatch(column -> isValue(at, column));
    if (doubtful) {
      throw Errors.refused(
          "%s %s: %s. If the file has no header, set header_row to 0; if these are the names, set it to %d.",
          grid.location(row.number()),
          !hasKnownName && hints.tableExists()
              ? "names none of the table's columns"
              : "looks like data, not like a header",
          row.excerpt(),
          row.number());
    }
  }

  /**
   * Whether a cell looks like data, either by itself or because it has the same pattern of digits
   * as all the cells below it.
   */
  private boolean isValue(int row, int column) {
    Cell cell = requireNonNull(rows.get(row).at(column));
    List<Cell> below = column(below(row), column);
    return isNumberOrDate(cell)
        || (cell.trimmed().length() < LONGEST_NAME && VALUE.matcher(cell.trimmed()).matches())
        || (cell.trimmed().chars().anyMatch(Character::isDigit)
            && !below.isEmpty()
            && below.stream().map(HeaderDetector::shape).allMatch(shape(cell)::equals));
  }

  private static String shape(Cell cell) {
    return cell.trimmed().replaceAll("[0-9]+", "0");
  }

  /** Refuses a row that may be a title, because a row below it would do as the header too. */
  private void refusePossibleTitle(int at) {
    List<Integer> named = rows.get(at).filled();
    for (int other = at + 1; other < rows.size(); other++) {
      FileRow rival = rows.get(other);
      List<Integer> filled = rival.filled();
      boolean overhangs =
          other == at + 1
              && !hasNumberOrDate(rival)
              && filled.get(filled.size() - 1) > named.get(named.size() - 1)
              && (!grid.isDelimited() || rival.cells().size() == rows.get(at).cells().size());
      if (overhangs || (filled.size() >= named.size() && isConvincing(other, other - at))) {
        throw Errors.refused(
            "%s may be the header or a title: %s. Set header_row to %d if it is the header, or to %d if that row is: %s.",
            grid.location(rows.get(at).number()),
            rows.get(at).excerpt(),
            rows.get(at).number(),
            rival.number(),
            rival.excerpt());
      }
    }
  }

  /** Refuses a row such as ",kg,m" below the header, which as data would make its columns text. */
  private void refuseUnits(int at) {
    if (rows.size() < at + 4) {
      return;
    }
    FileRow row = rows.get(at + 1);
    List<FileRow> below = below(at + 1);
    if (!row.has(0)
        && below.stream().allMatch(line -> line.has(0))
        && row.values().stream()
            .noneMatch(cell -> isNumberOrDate(cell) || NO_VALUE.matcher(cell.trimmed()).matches())
        && row.filled().stream().allMatch(column -> areNumbersOrDates(column(below, column)))) {
      throw Errors.refused(
          "%s may be units or a second row of names: %s. Remove the row; or, if it is data, set header_row to %d.",
          grid.location(row.number()), row.excerpt(), rows.get(at).number());
    }
  }

  private static boolean areNumbersOrDates(List<Cell> cells) {
    return !cells.isEmpty() && cells.stream().allMatch(HeaderDetector::isNumberOrDate);
  }

  /** One number under a few rows of words proves little, unless the whole row is numbers. */
  private boolean isConvincing(int row, int rowsAbove) {
    List<FileRow> below = below(row);
    return namesTypedColumn(row)
        && (below.size() >= Math.max(2, rowsAbove)
            || below.get(0).values().stream().allMatch(HeaderDetector::isNumberOrDate));
  }

  private List<FileRow> below(int row) {
    return rows.subList(row + 1, rows.size());
  }

  private static List<Cell> column(List<FileRow> lines, int column) {
    return lines.stream()
        .filter(line -> line.has(column))
        .map(line -> line.at(column))
        .filter(Objects::nonNull)
        .toList();
  }

  private static boolean hasNumberOrDate(FileRow line) {
    return line.values().stream().anyMatch(HeaderDetector::isNumberOrDate);
  }

  /**
   * Whether a cell looks like a number or a date, and is therefore unlikely to be a column name.
   */
  static boolean isNumberOrDate(Cell cell) {
    return NumberParser.looksLikeNumber(cell.trimmed()) || DateParser.looksLikeDate(cell.trimmed());
  }
}
