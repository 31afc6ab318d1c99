package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises a last row that sums up the others. */
final class Totals {
  private static final String LABEL =
      "(?iu)(grand |sub)?(totals?|totale?s?|total general|sum|suma|summe|gesamt|totaal):?";
  private static final Pattern WHOLE_LABEL = Pattern.compile(LABEL);
  private static final Pattern LINE_START =
      Pattern.compile("[^\\p{L}\\p{N}]*" + LABEL + "([^\\p{L}\\p{N}]|$)");
  private static final int LONGEST_NUMBER = 100;

  private Totals() {}

  /** Whether the end of a text file may be such a row. */
  static boolean mayEnd(String tail) {
    return tail.lines()
        .filter(line -> line.chars().anyMatch(Character::isLetterOrDigit))
        .reduce((earlier, later) -> later)
        .filter(line -> LINE_START.matcher(line).lookingAt())
        .isPresent();
  }

  /** Whether a row is a word such as Total, followed by figures. */
  static boolean resembles(Line row) {
    List<Cell> values = row.values();
    return values.size() > 1
        && WHOLE_LABEL.matcher(values.get(0).bare()).matches()
        && values.stream().skip(1).allMatch(Cell::isFigure);
  }

  /**
   * Whether such a row is a totals row. Total may be a name, so its label must stand in a column of
   * numbers or dates, or one of its numbers must be the sum of its column.
   *
   * @param above reads the rows above it
   */
  static boolean sumsUp(Line last, Consumer<Consumer<Line>> above) {
    List<Integer> filled = last.filled();
    List<Sum> sums = new ArrayList<>();
    for (int column : filled.subList(1, filled.size())) {
      sums.add(new Sum(column, Convention.POINT));
      sums.add(new Sum(column, Convention.COMMA));
    }
    long[] figuresAndWords = new long[2];
    above.accept(
        row -> {
          sums.forEach(sum -> sum.add(row));
          if (row.has(filled.get(0))) {
            figuresAndWords[requireNonNull(row.at(filled.get(0))).isFigure() ? 0 : 1]++;
          }
        });
    return (figuresAndWords[0] > 0 && figuresAndWords[1] == 0)
        || sums.stream().anyMatch(sum -> sum.isIn(last));
  }

  /** The sum of a column's numbers, as one decimal mark reads them. */
  private static final class Sum {
    private final int column;
    private final Convention mark;
    private BigDecimal total = BigDecimal.ZERO;

    Sum(int column, Convention mark) {
      this.column = column;
      this.mark = mark;
    }

    void add(Line row) {
      BigDecimal number = number(row);
      total = number == null ? total : total.add(number);
    }

    /** A sum of zero proves nothing. A spreadsheet may show fewer places in the totals row. */
    boolean isIn(Line row) {
      BigDecimal shown = number(row);
      return shown != null
          && shown.signum() != 0
          && total.setScale(shown.scale(), RoundingMode.HALF_UP).compareTo(shown) == 0;
    }

    private @Nullable BigDecimal number(Line row) {
      Cell cell = row.at(column);
      String plain = cell == null ? null : new Numerals(mark).plain(cell, mark);
      return plain == null || plain.length() > LONGEST_NUMBER ? null : new BigDecimal(plain);
    }
  }
}
