package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the values of one column of one file show of the convention that they follow. */
final class Evidence {
  private record Sample(Cell cell, long line) {}

  private final Notation notation;
  private final List<Convention> conventions;
  private final RowFile file;
  private final String column;

  /** For a convention, a value that has no reading under the other. */
  private final Map<Convention, Sample> proofs = new EnumMap<>(Convention.class);

  private @Nullable Sample doubtful;
  private @Nullable Sample unexplained;
  private boolean customary = true;

  Evidence(Notation notation, RowFile file, String column) {
    this.notation = notation;
    this.conventions = notation.conventions();
    this.file = file;
    this.column = column;
  }

  /** Takes in a value, and says whether it is of the notation at all. */
  boolean see(Cell cell, long line) {
    String first = notation.plain(cell, conventions.get(0));

    String second =
        conventions.size() == 1 || (first != null && notation.hasOneReading(cell))
            ? first
            : notation.plain(cell, conventions.get(1));
    if (first == null && second == null) {
      boolean needsOption = notation.needsOption(cell);
      if (needsOption && unexplained == null) {
        unexplained = new Sample(cell, line);
      }
      return needsOption;
    } else if (first == null || second == null) {
      proofs.putIfAbsent(conventions.get(first == null ? 1 : 0), new Sample(cell, line));
    } else if (!first.equals(second) && customary) {
      customary = notation.isCustomary(cell, file);
      doubtful = doubtful == null || !customary ? new Sample(cell, line) : doubtful;
    }
    return true;
  }

  /** Whether every value so far reads the same under both conventions. */
  boolean isSilent() {
    return proofs.isEmpty() && doubtful == null && unexplained == null;
  }

  /**
   * The convention to read the column by. Refuses a column that nothing decides.
   *
   * @param neighbours the evidence of the file's columns of the same notation
   */
  Convention decide(Stream<Evidence> neighbours, FileNotes notes) {
    if (unexplained != null) {
      throw refusal(unexplained, "has a year without its century");
    } else if (proofs.size() > 1) {
      Sample other = requireNonNull(proofs.get(conventions.get(0)));
      throw refusal(
          requireNonNull(proofs.get(conventions.get(1))),
          "is spelled unlike \"" + Words.value(other.cell().text()) + "\" in the same column");
    } else if (proofs.size() == 1) {
      Map.Entry<Convention, Sample> proof = proofs.entrySet().iterator().next();
      return noted(proof.getKey(), proof.getValue(), notes);
    } else if (doubtful == null) {
      return conventions.get(0);
    }
    Set<Convention> shown = new HashSet<>(customary ? conventions.subList(0, 1) : List.of());
    neighbours.forEach(other -> shown.addAll(other.proofs.keySet()));
    if (shown.size() != 1) {
      Cell cell = doubtful.cell();
      throw refusal(
          doubtful,
          "is ambiguous: it may be %s or %s, and nothing in the file decides it"
              .formatted(
                  notation.plain(cell, conventions.get(0)),
                  notation.plain(cell, conventions.get(1))));
    }
    return noted(shown.iterator().next(), doubtful, notes);
  }

  private Convention noted(Convention convention, Sample sample, FileNotes notes) {
    boolean asUsual = convention == Convention.POINT && (customary || !proofs.isEmpty());
    if (!asUsual) {
      notes.add(
          convention.name(),
          file.file(),
          "%s is read as %s, and the values like it in the same way. Set %s to confirm or change that."
              .formatted(
                  describe(sample), notation.plain(sample.cell(), convention), notation.option()));
    }
    return convention;
  }

  private LockstepException refusal(Sample sample, String cause) {
    return Errors.refused(
        "%s %s. Set %s to %s; or, to keep the column as written, give it the type text.",
        describe(sample), cause, notation.option(), notation.choices(sample.cell()));
  }

  private String describe(Sample sample) {
    return "%s: \"%s\" in the column \"%s\""
        .formatted(file.place(sample.line()), Words.value(sample.cell().text()), column);
  }
}
