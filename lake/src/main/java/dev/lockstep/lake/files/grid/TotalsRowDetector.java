package dev.lockstep.lake.files.grid;

import static java.util.Objects.requireNonNull;

import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.lake.files.values.NumberParser;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises a last row that sums up the others. */
final class TotalsRowDetector {
  private static final String LABEL =
      "(?iu)(grand |sub-?)?(totals?|totale?s?|total g[eé]n[eé]ral|total geral|sum|summ?a|som|somme"
          + "|(gesamt|zwischen|end)?summe|gesamt(ergebnis)?|insgesamt|totaal|totalt|razem|celkem|toplam"
          + "|yhteensä|итого|всего|合計|合计|総計|总计|小計|小计|합계)( ?[(][^()]*[)])?:?";
  private static final Pattern WHOLE_LABEL = Pattern.compile(LABEL);
  private static final Pattern LONGER_LABEL = Pattern.compile(LABEL + " .+");

  private static final int LONGEST_NUMBER = 100;

  private TotalsRowDetector() {}

  /** Whether a row has figures, and starts with a word such as Total or with an empty cell. */
  static boolean resembles(FileRow row) {
    List<Cell> values = row.values();
    return isLabelled(row)
        || (!values.isEmpty()
            && (row.has(0)
                ? values.size() > 1 && LONGER_LABEL.matcher(values.get(0).trimmed()).matches()
                : HeaderDetector.isNumberOrDate(values.get(0)))
            && values.stream().skip(1).allMatch(HeaderDetector::isNumberOrDate));
  }

  static boolean isLabelled(FileRow row) {
    List<Cell> values = row.values();
    return values.size() > 1
        && WHOLE_LABEL.matcher(values.get(0).trimmed()).matches()
        && values.stream().anyMatch(HeaderDetector::isNumberOrDate);
  }

  /**
   * Decides whether such a row is a totals row. "Total" may be real data, so one of the row's
   * numbers must be the sum of its column, or the label must be its only word and be in a column of
   * numbers or dates.
   *
   * @param above reads the rows above it
   */
  static Verdict of(FileRow last, Consumer<Consumer<FileRow>> above) {
    if (!isLabelled(last)) {
      return withoutClearLabel(last, above);
    }
    int label = last.filled().get(0);
    List<Sum> ofAll = sums(last);
    List<Sum> ofDetails = sums(last);
    long[] figuresAndWords = new long[2];
    above.accept(
        row -> {
          ofAll.forEach(sum -> sum.add(row));
          if (!isLabelled(row)) {
            ofDetails.forEach(sum -> sum.add(row));
          }
          if (row.has(label)) {
            figuresAndWords[HeaderDetector.isNumberOrDate(requireNonNull(row.at(label))) ? 0 : 1]++;
          }
        });
    boolean oneWord = last.values().stream().skip(1).allMatch(HeaderDetector::isNumberOrDate);
    boolean hasSeveralRows = figuresAndWords[0] + figuresAndWords[1] > 1;
    if (oneWord && figuresAndWords[0] > 0 && figuresAndWords[1] == 0) {
      return Verdict.FOOTER;
    } else if (!oneWord && !hasSeveralRows) {
      return Verdict.DATA_CALLED_TOTAL;
    } else if (ofAll.stream().anyMatch(sum -> sum.isIn(last))) {
      // Two rows may be equal by chance.
      return hasSeveralRows ? Verdict.FOOTER : Verdict.UNCLEAR;
    }
    return ofDetails.stream().anyMatch(sum -> sum.isIn(last))
        ? Verdict.TOTALS_WITH_SUBTOTALS
        : Verdict.DATA_CALLED_TOTAL;
  }

  /**
   * With no label, or one such as "Total sales", a sum is no proof: 1, 2 and 3 add up by chance.
   * One sum raises the doubt, or, if other rows start as empty as this one, a sum in every figure.
   */
  private static Verdict withoutClearLabel(FileRow last, Consumer<Consumer<FileRow>> above) {
    int start = last.filled().get(0);
    List<Sum> sums = sums(last);
    long[] earlierAndNot = new long[2];
    above.accept(
        row -> {
          sums.forEach(sum -> sum.add(row));
          earlierAndNot[IntStream.range(0, start).anyMatch(row::has) ? 0 : 1]++;
        });
    long summed =
        sums.stream()
            .filter(sum -> sum.terms > 1 && sum.isIn(last))
            .map(sum -> sum.column)
            .distinct()
            .count();
    boolean standsOut = start == 0 || earlierAndNot[1] == 0;
    // A sheet's table need not start in its first column.
    boolean lacksLabel = earlierAndNot[0] > 0;
    return (standsOut ? summed > 0 : lacksLabel && summed == figures(last).count())
        ? Verdict.UNCLEAR
        : Verdict.DATA;
  }

  /** The positions of a row's values, apart from its label. */
  private static Stream<Integer> figures(FileRow row) {
    return row.filled().stream().skip(row.has(0) || isLabelled(row) ? 1 : 0);
  }

  private static List<Sum> sums(FileRow last) {
    return figures(last)
        .flatMap(
            column ->
                Stream.of(new Sum(column, Convention.POINT), new Sum(column, Convention.COMMA)))
        .toList();
  }

  /** The sum of a column's numbers, as one decimal mark reads them. */
  private static final class Sum {
    private final int column;
    private final Convention mark;
    private BigDecimal total = BigDecimal.ZERO;
    private long terms;

    Sum(int column, Convention mark) {
      this.column = column;
      this.mark = mark;
    }

    void add(FileRow row) {
      BigDecimal number = number(row);
      if (number != null && number.signum() != 0) {
        total = total.add(number);
        terms++;
      }
    }

    /** A sum of zero proves nothing. A spreadsheet may show fewer places in the totals row. */
    boolean isIn(FileRow row) {
      BigDecimal shown = number(row);
      return shown != null
          && shown.signum() != 0
          && total.setScale(shown.scale(), RoundingMode.HALF_UP).compareTo(shown) == 0;
    }

    private @Nullable BigDecimal number(FileRow row) {
      Cell cell = row.at(column);
      String plain = cell == null ? null : new NumberParser(mark).normalize(cell, mark);
      return plain == null || plain.length() > LONGEST_NUMBER ? null : new BigDecimal(plain);
    }
  }
}
