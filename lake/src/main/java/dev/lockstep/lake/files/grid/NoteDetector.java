package dev.lockstep.lake.files.grid;

import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Recognises the notes that an export puts below its rows, such as "Page 1 of 1". Words alone prove
 * nothing, since a row of data may hold any. So a note is certain only in a column of numbers or
 * dates. Not thread-safe.
 */
final class NoteDetector {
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
  private static final int SENTENCE_WORDS = 3;

  private final BitSet withFigures = new BitSet();
  private final BitSet withWords = new BitSet();
  private final BitSet withSentences = new BitSet();
  private long rows;
  private boolean hasSimilarRow;

  /** Reads the rows above the last ones that {@link #resembles resemble} notes. */
  NoteDetector(Consumer<Consumer<FileRow>> above) {
    above.accept(this::observe);
  }

  private void observe(FileRow row) {
    if (TotalsRowDetector.isLabelled(row)) {
      return;
    }
    rows++;
    hasSimilarRow = hasSimilarRow || resembles(row);
    for (int column = 0; column < row.cells().size(); column++) {
      Cell cell = row.at(column);
      if (cell == null || !row.has(column) || withSentences.get(column)) {
        continue;
      } else if (!withWords.get(column)) {
        (HeaderDetector.isNumberOrDate(cell) ? withFigures : withWords).set(column);
      }
      withSentences.set(column, withWords.get(column) && words(cell) >= SENTENCE_WORDS);
    }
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

  static boolean isWorded(FileRow row) {
    return WORDING.matcher(row.values().get(0).trimmed()).lookingAt();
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
    boolean isLoneNote = values.size() == 1 && isWorded(row);
    if (hasSimilarRow || rows == 0) {
      return isLoneNote ? Verdict.UNCLEAR : Verdict.DATA;
    } else if (withFigures.get(column) && !withWords.get(column)) {
      boolean isTrailer = TRAILER.matcher(first).matches() || COUNT_LABEL.matcher(first).matches();
      boolean countsRows =
          values.stream().anyMatch(cell -> cell.trimmed().equals(Long.toString(rows)));
      if (isLoneNote || (isTrailer && countsRows)) {
        return Verdict.FOOTER;
      } else if (isTrailer || words(values.get(0)) > 1) {
        return Verdict.UNCLEAR;
      }
    }
    return isWorded(row)
            || (isSentence(row) && !withSentences.get(column))
            || apart.stream().anyMatch(NoteDetector::isSentence)
        ? Verdict.UNCLEAR
        : Verdict.DATA;
  }

  private static boolean isSentence(FileRow row) {
    return words(row.values().get(0)) >= SENTENCE_WORDS;
  }

  private static int words(Cell cell) {
    return cell.trimmed().split("\\s+", -1).length;
  }
}
