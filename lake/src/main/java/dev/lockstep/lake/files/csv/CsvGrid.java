package dev.lockstep.lake.files.csv;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.lake.files.grid.Grid;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.files.input.Quoting;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.lake.files.rows.RowSizeGuard;
import dev.lockstep.lake.files.rows.TextFile;
import dev.lockstep.text.Errors;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/**
 * Delimited text. An empty field is NULL, and a quoted empty field is the empty string.
 *
 * @param padded whether each delimiter is followed by spaces that are not part of the value
 * @param hasSepLine whether the first line is Excel's {@code sep=;}
 */
public record CsvGrid(
    TextFile text, char delimiter, Quoting quoting, boolean padded, boolean hasSepLine)
    implements Grid {
  private static final int MAX_SEP_LINE = 16;

  /**
   * Takes the delimiter from the option or a {@code sep=} line, or detects it from the first rows.
   */
  public static CsvGrid of(TextFile text, FileSettings settings) {
    Character said = sepLineDelimiter(text);
    Character given = settings.delimiter() != null ? settings.delimiter() : said;
    boolean announced = said != null;
    char delimiter = given != null ? given : DelimiterDetector.detect(text, settings);
    CsvGrid bare = new CsvGrid(text, delimiter, settings.quoting(), false, announced);
    return DelimiterDetector.isPadded(bare, settings)
        ? new CsvGrid(text, delimiter, settings.quoting(), true, announced)
        : bare;
  }

  private static @Nullable Character sepLineDelimiter(TextFile text) {
    try (BufferedReader in = text.open(UnaryOperator.identity())) {
      char[] start = new char[MAX_SEP_LINE];
      String line =
          new String(start, 0, Math.max(0, in.read(start))).replaceFirst("(?s)[\r\n].*", "");
      return line.matches("(?i)\"?sep=[^\"][\",;]*") ? line.charAt(line.indexOf('=') + 1) : null;
    } catch (IOException e) {
      throw text.file().unreadable(e);
    }
  }

  @Override
  public RowReader open() {
    CSVFormat format =
        quoting
            .format(delimiter)
            .setQuoteMode(QuoteMode.ALL_NON_NULL)
            .setIgnoreSurroundingSpaces(padded)
            .get();
    RowSizeGuard sizeGuard = new RowSizeGuard(TextFile.MAX_BYTES_PER_ROW, this::location);
    try {
      BufferedReader in = text.open(sizeGuard::wrap);
      if (hasSepLine) {
        in.readLine();
      }
      return new Records(CSVParser.parse(quoting.prepared(in), format), sizeGuard);
    } catch (IOException e) {
      throw text.file().unreadable(e);
    }
  }

  @Override
  public String location(long line) {
    return text.file().location(line);
  }

  @Override
  public boolean isDelimited() {
    return true;
  }

  /** Programs that write decimal commas do not also use the comma as the delimiter. */
  @Override
  public boolean impliesDecimalPoint() {
    return delimiter == ',';
  }

  @Override
  public String layout() {
    return String.valueOf(delimiter);
  }

  private final class Records implements RowReader {
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private final RowSizeGuard sizeGuard;

    Records(CSVParser parser, RowSizeGuard sizeGuard) {
      this.parser = parser;
      this.records = parser.iterator();
      this.sizeGuard = sizeGuard;
    }

    @Override
    public @Nullable FileRow next() {
      long line = parser.getCurrentLineNumber() + (hasSepLine ? 2 : 1);
      sizeGuard.startRow(line);
      try {
        if (!records.hasNext()) {
          return null;
        }
      } catch (UncheckedIOException e) {
        if (e.getCause() instanceof CSVException) {
          throw Errors.refused(
              "%s: a quote is not closed, or text follows a closing one. If a backslash escapes the file's quotes, set escape to \\; if its quotes are plain characters, set quote to none. Otherwise fix the line, or check delimiter.",
              location(line));
        }
        throw text.file().unreadable(requireNonNull(e.getCause()));
      }
      @Nullable String[] values = records.next().values();
      if (quoting.isAmbiguous(delimiter) && mayBeSeveralRows(values)) {
        throw Errors.refused(
            "%s: a quoted field continues over the next lines, which could also be separate rows. If the file's quotes are plain characters, set quote to none; otherwise set it to \".",
            location(line));
      }
      // Spreadsheets pad rows with empty fields, which should not count against the column limit.
      int width = values.length;
      while (width > FileLimits.COLUMNS && values[width - 1] == null) {
        width--;
      }
      FileLimits.checkColumns(text.file(), width);
      List<@Nullable Cell> cells = new ArrayList<>(width);
      long length = 0;
      for (int column = 0; column < width; column++) {
        String value = values[column];
        length += value == null ? 0 : value.length();
        cells.add(value == null ? null : new Cell(value, Cell.Type.UNTYPED));
      }
      if (length > FileLimits.ROW_BYTES) {
        throw FileLimits.longRow(location(line));
      }
      return new FileRow(line, cells);
    }

    /** Whether a record has several lines, each with as many fields as the whole record. */
    private boolean mayBeSeveralRows(@Nullable String[] values) {
      if (Arrays.stream(values)
          .noneMatch(value -> value != null && value.indexOf(delimiter) >= 0)) {
        return false;
      }
      return Arrays.stream(values)
          .map(value -> value == null ? "" : value)
          .collect(joining(String.valueOf(delimiter)))
          .lines()
          .filter(text -> !text.isEmpty())
          .allMatch(
              text -> text.chars().filter(next -> next == delimiter).count() == values.length - 1);
    }

    @Override
    public void close() {
      try {
        parser.close();
      } catch (IOException e) {
        throw text.file().unreadable(e);
      }
    }
  }
}
