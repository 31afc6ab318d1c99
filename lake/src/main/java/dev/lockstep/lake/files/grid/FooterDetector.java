package dev.lockstep.lake.files.grid;

import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the notes that an export puts below its rows, such as "Page 1 of 1". A row with one
 * value may be data too, so it counts as a note only if no row above is like it, and its wording,
 * its column or an empty row sets it apart. Not thread-safe.
 */
public final class FooterDetector {
  /** The most rows that a footer may have. */
  static final int MOST_ROWS = 10;

  private static final String COUNT =
      "(row|record|line) ?count|(total|number of) (rows|records|lines)";
  private static final Pattern COUNT_LABEL = Pattern.compile("(?i)(" + COUNT + "):?");
  private static final Pattern WORDING =
      Pattern.compile(
          "(?iu)[^\\p{L}\\p{N}©]*((report |file )?(generated|exported|printed|downloaded|extracted|created)( on| at| by| from|:| \\d)"
              + "|page \\d+ ?(of|/) ?\\d+|\\d[\\d,.]* (rows?|records?)( selected| affected| exported|\\W*$)"
              + "|end of (report|file|data|export)|(data )?source:|notes?:|copyright (©|\\(c\\)|\\d{4})|©|"
              + COUNT
              + ")");

  /** These name things too, so they count only in a column of numbers or dates. */
  private static final Pattern TRAILER =
      Pattern.compile("(?i)(trailer|trl|footer|eof|end|count|rows|records):?");

  private static final Pattern LETTER = Pattern.compile("\\p{L}");
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"");
  private static final int SENTENCE_WORDS = 3;

  /** What a row turns out to be. */
  enum Verdict {
    DATA,
    /** It reads like a note, but the rows above do not rule out that it is data. */
    UNCLEAR,
    NOTE
  }

  private final BitSet withFigures = new BitSet();
  private final BitSet withWords = new BitSet();
  private long rows;
  private boolean hasSimilarRow;

  /** Reads the rows above the last ones that {@link #resembles resemble} notes. */
  FooterDetector(Consumer<Consumer<FileRow>> above) {
    above.accept(this::observe);
  }

  private void observe(FileRow row) {
    rows++;
    hasSimilarRow = hasSimilarRow || resembles(row);
    for (int column = 0; column < row.cells().size(); column++) {
      Cell cell = row.at(column);
      if (cell != null && row.has(column) && !withWords.get(column)) {
        (HeaderDetector.isNumberOrDate(cell) ? withFigures : withWords).set(column);
      }
    }
  }

  /** Whether a text file that ends in this way may have a note or a row of totals. */
  public static boolean mayEnd(String tail, char delimiter) {
    String last =
        tail.lines()
            .filter(line -> line.chars().anyMatch(Character::isLetterOrDigit))
            .reduce("", (earlier, later) -> later);
    String separator = Pattern.quote(String.valueOf(delimiter));
    String[] fields =
        QUOTED
            .matcher(last)
            .replaceAll(quoted -> quoted.group().replaceAll(separator + "|[\"$\\\\]", ""))
            .split(separator, -1);
    FileRow row =
        new FileRow(
            0,
            Arrays.stream(fields)
                .<@Nullable Cell>map(field -> new Cell(field, Cell.Type.UNTYPED))
                .toList());
    return TotalsRowDetector.resembles(row) || (fields.length > 1 && resembles(row));
  }

  /** Whether a row starts with words, and has nothing else or is worded like a note. */
  static boolean resembles(FileRow row) {
    List<Cell> values = row.values();
    if (values.isEmpty()) {
      return false;
    }
    String first = values.get(0).trimmed();
    return (values.size() == 1
            ? LETTER.matcher(first).find()
            : WORDING.matcher(first).lookingAt() || TRAILER.matcher(first).matches())
        && !HeaderDetector.isNumberOrDate(values.get(0));
  }

  /**
   * Judges a row that resembles a note.
   *
   * @param apart the rows below the last empty row if this is one of them, and otherwise none
   */
  Verdict of(FileRow row, List<FileRow> apart) {
    List<Cell> values = row.values();
    String first = values.get(0).trimmed();
    int column = row.filled().get(0);
    boolean isWorded = WORDING.matcher(first).lookingAt();
    boolean isAlone = values.size() == 1;
    if (hasSimilarRow || rows == 0) {
      return isWorded && isAlone ? Verdict.UNCLEAR : Verdict.DATA;
    }
    boolean isAmongFigures = withFigures.get(column) && !withWords.get(column);
    if ((isAmongFigures && (isWorded || words(row) > 1 || TRAILER.matcher(first).matches()))
        || (isAlone && (isWorded || apart.stream().anyMatch(FooterDetector::isSentence)))
        || (COUNT_LABEL.matcher(first).matches()
            && values.stream().anyMatch(cell -> cell.trimmed().equals(Long.toString(rows))))) {
      return Verdict.NOTE;
    }
    return isWorded || isSentence(row) ? Verdict.UNCLEAR : Verdict.DATA;
  }

  private static boolean isSentence(FileRow row) {
    return words(row) >= SENTENCE_WORDS;
  }

  private static int words(FileRow row) {
    return row.values().get(0).trimmed().split("\\s+", -1).length;
  }
}
