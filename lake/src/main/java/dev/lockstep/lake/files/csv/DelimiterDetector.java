package dev.lockstep.lake.files.csv;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.lake.files.rows.TextFile;
import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Detects a text file's delimiter from its first rows. */
final class DelimiterDetector {
  private static final List<Character> USUAL = List.of(',', ';', '\t', '|');

  /** How many of the first rows a delimiter splits into the same number of fields. */
  private record Fit(char delimiter, int rows, int fields) {}

  private static final Comparator<Fit> BETTER =
      Comparator.comparingInt(Fit::rows).thenComparingInt(Fit::fields);

  private DelimiterDetector() {}

  /** Refuses a file that two delimiters fit equally well. A file of one column has the comma. */
  static char detect(TextFile text, FileSettings settings) {
    List<Fit> fits =
        USUAL.stream()
            .map(
                delimiter ->
                    fit(new CsvGrid(text, delimiter, settings.quoting(), true, false), settings))
            .sorted(BETTER.reversed())
            .toList();
    Fit best = fits.get(0);
    Fit next = fits.get(1);
    if (best.rows() == 0 || best.rows() > next.rows()) {
      return best.delimiter();
    } else if (best.delimiter() == '\t' || next.delimiter() == '\t') {
      // Nobody types a tab into a column's name.
      return '\t';
    } else if (best.fields() == next.fields()) {
      throw Errors.refused(
          "%s is ambiguous: its fields may be separated by \"%s\" or by \"%s\". Set delimiter.",
          text.file().path(), best.delimiter(), next.delimiter());
    }
    return best.delimiter();
  }

  private static Fit fit(CsvGrid grid, FileSettings settings) {
    List<Integer> widths =
        sample(grid, settings).stream().map(line -> line.cells().size()).toList();
    Fit best = new Fit(grid.delimiter(), 0, 0);
    for (int fields : widths) {
      Fit fit = new Fit(grid.delimiter(), Collections.frequency(widths, fields), fields);
      // A few values of a single column may hold a delimiter too.
      boolean shapesFile =
          fields == widths.get(0)
              || (settings.findsHeader()
                  && fit.rows() > 1
                  && 2 * fit.rows() > widths.size() - widths.indexOf(fields));
      if (fields > 1 && shapesFile && BETTER.compare(fit, best) > 0) {
        best = fit;
      }
    }
    return best;
  }

  /**
   * Whether a space follows every delimiter of the header: the first row that is not far narrower
   * than one below.
   */
  static boolean isPadded(CsvGrid grid, FileSettings settings) {
    List<Cell> fullest = List.of();
    for (FileRow line : sample(grid, settings)) {
      if (fullest.size() < 2
          || (settings.findsHeader() && line.values().size() >= 2 * fullest.size())) {
        fullest = line.values();
      }
    }
    return fullest.size() > 1
        && fullest.stream().skip(1).allMatch(cell -> cell.text().startsWith(" "));
  }

  private static List<FileRow> sample(CsvGrid grid, FileSettings settings) {
    List<FileRow> rows = new ArrayList<>();
    try {
      grid.sample(settings.firstRow(), rows::add);
    } catch (LockstepException wrongDelimiter) {
      // If this delimiter is chosen anyway, reading the file raises the same error again.
    }
    return rows;
  }
}
