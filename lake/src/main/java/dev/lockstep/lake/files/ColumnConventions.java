package dev.lockstep.lake.files;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The decimal marks and date orders that a column's files have shown, or were assumed to have.
 *
 * @param phrases those of the column's {@link ColumnFacts}, which this changes
 * @param used whether the column is copied or decides about rows
 */
record ColumnConventions(Set<String> phrases, boolean used) {
  /** As in "shown COMMA in ;": a value in a file of that layout had no other reading. */
  private static final String SHOWN = "shown ";

  /** A file's values had two readings, and were given this one. */
  private static final String ASSUMED = "assumed ";

  /** Records that a value had only this reading, and says whether that is news. */
  boolean show(Convention convention, String layout) {
    return phrases.add(SHOWN + in(convention, layout));
  }

  void assume(Convention convention, String layout) {
    if (used) {
      phrases.add(ASSUMED + in(convention, layout));
    }
  }

  /** Records what an option says, which overrules all that files have shown. */
  void settle(Convention convention, String layout) {
    phrases.removeIf(phrase -> phrase.contains(" " + in(convention.opposite(), "")));
    show(convention, layout);
  }

  /** Whether a file followed a convention, or was taken to; null stands for any layout. */
  boolean follows(Convention convention, @Nullable String layout) {
    String tail = in(convention, layout == null ? "" : layout);
    return phrases.stream()
        .anyMatch(phrase -> layout == null ? phrase.contains(tail) : phrase.endsWith(tail));
  }

  /**
   * Whether stored values may have been misread, now that a convention has been shown. A guess that
   * this column's own values bore out yields only to its own values in a file of the same layout.
   */
  boolean isContradictedBy(Convention shown, boolean inThisColumn, String layout) {
    String start = ASSUMED + in(shown.opposite(), "");
    return phrases.stream()
        .filter(phrase -> phrase.startsWith(start))
        .map(phrase -> phrase.substring(start.length()))
        .anyMatch(
            assumedIn ->
                !phrases.contains(SHOWN + in(shown.opposite(), assumedIn))
                    || (inThisColumn && assumedIn.equals(layout)));
  }

  private static String in(Convention convention, String layout) {
    return convention.name() + " in " + layout;
  }

  /** An assumption no longer matters once the rows that it shaped are replaced. */
  void forgetAssumptions() {
    phrases.removeIf(phrase -> phrase.startsWith(ASSUMED));
  }
}
