package dev.lockstep.lake.files.values;

import dev.lockstep.lake.files.input.Convention;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The decimal marks and date orders that a column's files were proved or assumed to use. A layout
 * is a file's format or delimiter.
 *
 * @param storedFacts the stored facts of the column's {@link ColumnFacts}, which this class
 *     modifies
 * @param used whether the column is copied or affects which rows are written
 */
public record ColumnConventions(Set<String> storedFacts, boolean used) {
  /**
   * As in "shown COMMA in ;": a value in a file of that layout was valid only in that convention.
   */
  private static final String SHOWN = "shown ";

  /** A file's values were ambiguous, and were read with this convention. */
  private static final String ASSUMED = "assumed ";

  /** Records that a value was valid only in this convention. Returns true if that is new. */
  public boolean recordProof(Convention convention, String layout) {
    return storedFacts.add(SHOWN + in(convention, layout));
  }

  public void recordAssumption(Convention convention, String layout) {
    if (used) {
      storedFacts.add(ASSUMED + in(convention, layout));
    }
  }

  /** Records the convention that an option sets, which overrides what the files have shown. */
  public void recordOption(Convention convention, String layout) {
    storedFacts.removeIf(phrase -> phrase.contains(" " + in(convention.opposite(), "")));
    recordProof(convention, layout);
  }

  /** Whether a file was proved or assumed to use a convention. A null layout matches any. */
  public boolean follows(Convention convention, @Nullable String layout) {
    String tail = in(convention, layout == null ? "" : layout);
    return storedFacts.stream()
        .anyMatch(phrase -> layout == null ? phrase.contains(tail) : phrase.endsWith(tail));
  }

  /**
   * Whether stored values may have been misread, now that a file has proved a convention. If this
   * column's own values confirmed the opposite assumption, only a value of the same column in a
   * file of the same layout contradicts it.
   */
  boolean isContradictedBy(Convention shown, boolean inThisColumn, String layout) {
    String start = ASSUMED + in(shown.opposite(), "");
    return storedFacts.stream()
        .filter(phrase -> phrase.startsWith(start))
        .map(phrase -> phrase.substring(start.length()))
        .anyMatch(
            assumedIn ->
                !storedFacts.contains(SHOWN + in(shown.opposite(), assumedIn))
                    || (inThisColumn && assumedIn.equals(layout)));
  }

  private static String in(Convention convention, String layout) {
    return convention.name() + " in " + layout;
  }

  /** Drops the assumptions, which no longer matter once the rows read with them are replaced. */
  void forgetAssumptions() {
    storedFacts.removeIf(phrase -> phrase.startsWith(ASSUMED));
  }
}
