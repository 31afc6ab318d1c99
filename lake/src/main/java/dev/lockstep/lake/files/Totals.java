package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;

/** Recognises a last row that sums up the others. Not thread-safe. */
final class Totals {
  private static final String LABEL =
      "(?iu)(grand |sub)?(totals?|totale?s?|total general|sum|suma|summe|gesamt|totaal):?";
  private static final Pattern WHOLE_LABEL = Pattern.compile(LABEL);
  private static final Pattern LINE_START =
      Pattern.compile("[\\s\",;|]*" + LABEL + "\\s*([\",;|\\t]|$)");
  private static final int SAMPLE = 1000;

  private final BitSet figures = new BitSet();
  private final BitSet words = new BitSet();
  private int seen;

  /** Whether the end of a text file may be such a row. */
  static boolean mayEnd(String tail) {
    return tail.lines()
        .filter(line -> line.chars().anyMatch(Character::isLetterOrDigit))
        .reduce((earlier, later) -> later)
        .filter(line -> LINE_START.matcher(line).lookingAt())
        .isPresent();
  }

  /** Takes in a row before the last. */
  void see(Line line) {
    if (seen < SAMPLE) {
      seen++;
      line.filled()
          .forEach(
              column -> (requireNonNull(line.at(column)).isFigure() ? figures : words).set(column));
    }
  }

  /** It does if the label stands among numbers or dates; among words, Total may be a name. */
  boolean passesOver(Line last, RowFile file, FileNotes notes) {
    List<Cell> values = last.values();
    if (values.size() < 2
        || !WHOLE_LABEL.matcher(values.get(0).bare()).matches()
        || !values.stream().skip(1).allMatch(Cell::isFigure)) {
      return false;
    }
    int column = last.filled().get(0);
    boolean sure = figures.get(column) && !words.get(column);
    String outcome =
        sure
            ? "is a totals row, and is passed over: %s."
            : "may be a totals row, but is loaded as data: %s. If it is one, leave it out with where.";
    notes.add(
        outcome, file.file(), file.place(last.number()) + " " + outcome.formatted(last.excerpt()));
    return sure;
  }
}
