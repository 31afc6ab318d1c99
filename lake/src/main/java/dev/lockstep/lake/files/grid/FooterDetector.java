package dev.lockstep.lake.files.grid;

import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileSettings.Footer;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds a file's footer: a row of totals, and the notes below it. A row that may be data is never
 * skipped on a guess, so the option {@code footer} has to decide.
 *
 * @param choice that option, if it is set
 * @param isShort whether a line lacks fields
 * @param allBut reads the file's rows, without that many at its end
 */
public record FooterDetector(
    DataFile file,
    Grid grid,
    @Nullable Footer choice,
    FileWarnings warnings,
    Predicate<FileRow> isShort,
    BiConsumer<Integer, Consumer<FileRow>> allBut) {
  /** The most rows that a footer may have. */
  static final int MOST_ROWS = 10;

  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"");

  /**
   * The last rows of a file.
   *
   * @param apart the number of the row after the last empty one, or 0
   */
  record LastRows(List<FileRow> rows, long apart) {}

  /**
   * A file's footer.
   *
   * @param rows how many rows to skip
   * @param unclear the row above those, if it may be a part of the footer too
   */
  record Found(int rows, @Nullable FileRow unclear) {}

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
    return TotalsRowDetector.resembles(row) || (fields.length > 1 && NoteDetector.resembles(row));
  }

  Found find(LastRows last) {
    if (choice == Footer.KEEP) {
      return new Found(0, null);
    }
    List<FileRow> fromEnd = new ArrayList<>(last.rows);
    Collections.reverse(fromEnd);
    List<Verdict> verdicts = notes(fromEnd, last.apart);
    int notes = verdicts.size();
    if (notes < fromEnd.size() && TotalsRowDetector.resembles(fromEnd.get(notes))) {
      verdicts.add(totals(fromEnd.get(notes), notes + 1));
    }
    int rows = (int) verdicts.stream().takeWhile(this::skips).count();
    if (rows > notes) {
      warn(fromEnd.get(notes), "is a totals row, and is skipped: %s.");
    }
    if (notes > 0 && rows >= notes) {
      warn(fromEnd.get(notes - 1), "starts a footer, which is skipped: %s.");
    }
    boolean isUnclear = rows < verdicts.size() && verdicts.get(rows) == Verdict.UNCLEAR;
    return new Found(rows, isUnclear ? fromEnd.get(rows) : null);
  }

  private boolean skips(Verdict verdict) {
    return verdict == Verdict.FOOTER || (verdict == Verdict.UNCLEAR && choice == Footer.SKIP);
  }

  /** Judges the last rows that may be notes. A short line may be a row that was cut off. */
  private List<Verdict> notes(List<FileRow> fromEnd, long firstApart) {
    List<FileRow> candidates =
        fromEnd.stream()
            .takeWhile(
                line ->
                    NoteDetector.resembles(line)
                        && (!isShort.test(line) || NoteDetector.isWorded(line)))
            .toList();
    List<Verdict> verdicts = new ArrayList<>();
    if (candidates.isEmpty()) {
      return verdicts;
    }
    NoteDetector detector = new NoteDetector(rows -> allBut.accept(candidates.size(), rows));
    List<FileRow> apart =
        firstApart >= candidates.get(candidates.size() - 1).number()
            ? candidates.stream().filter(line -> line.number() >= firstApart).toList()
            : List.of();
    for (FileRow line : candidates) {
      Verdict verdict =
          isShort.test(line)
              ? Verdict.UNCLEAR
              : detector.of(line, apart.contains(line) ? apart : List.of());
      if (verdict == Verdict.DATA) {
        break;
      }
      verdicts.add(verdict);
    }
    return verdicts;
  }

  private Verdict totals(FileRow line, int fromEnd) {
    Verdict verdict = TotalsRowDetector.of(line, rows -> allBut.accept(fromEnd, rows));
    if (verdict == Verdict.TOTALS_WITH_SUBTOTALS) {
      throw Errors.refused(
          "%s is a totals row, and there are subtotals above it: %s. Export the rows without them.",
          grid.location(line.number()), line.excerpt());
    } else if (verdict == Verdict.DATA_CALLED_TOTAL) {
      warn(line, "is loaded as data, since it holds no sum of the rows above: %s.");
    }
    return verdict;
  }

  private void warn(FileRow line, String outcome) {
    warnings.add(
        outcome, file, grid.location(line.number()) + " " + outcome.formatted(line.excerpt()));
  }
}
