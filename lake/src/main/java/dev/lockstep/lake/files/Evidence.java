package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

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

/** Detects the decimal mark or the date order of one column in one file from its values. */
final class Evidence {
  private record Sample(Cell cell, long line) {}

  private final Notation notation;
  private final List<Convention> conventions;
  private final RowFile file;
  private final ColumnFacts column;

  /** For each convention, a value that is valid only in that convention. */
  private final Map<Convention, Sample> proofs = new EnumMap<>(Convention.class);

  private @Nullable Sample doubtful;
  private @Nullable Sample unexplained;
  private boolean customary = true;

  Evidence(Notation notation, RowFile file, ColumnFacts column) {
    this.notation = notation;
    this.conventions = notation.conventions();
    this.file = file;
    this.column = column;
  }

  /** Examines a value, and returns whether it is a number or date in any convention. */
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
      customary = notation.isCustomary(cell, file, column);
      doubtful = doubtful == null || !customary ? new Sample(cell, line) : doubtful;
    }
    return true;
  }

  /** Whether every value so far reads the same under both conventions. */
  boolean isSilent() {
    return proofs.isEmpty() && doubtful == null && unexplained == null;
  }

  /** Records what the file proves. Refuses a file that contradicts itself or earlier files. */
  void record(TableFacts table) {
    if (unexplained != null) {
      throw refusal(unexplained, "has a year without its century");
    } else if (proofs.size() > 1) {
      Sample other = requireNonNull(proofs.get(conventions.get(0)));
      throw refusal(
          requireNonNull(proofs.get(conventions.get(1))),
          "has a different format from \""
              + Words.value(other.cell().text())
              + "\" in the same column");
    }
    proofs.forEach(
        (convention, sample) -> {
          if (column.conventions().show(convention, layout(sample))) {
            table
                .contradictedBy(convention, column, layout(sample))
                .ifPresent(
                    misread -> {
                      throw Errors.refused(
                          "%s has %s, but an earlier file's values in the column \"%s\" were ambiguous and were read with %s. Set %s to %s, whichever is right for all the table's files.",
                          describe(sample),
                          convention.description(),
                          misread.name(),
                          convention.opposite().description(),
                          notation.option(),
                          notation.choices(sample.cell()));
                    });
          }
        });
  }

  /**
   * Chooses the convention for the column once all files are recorded. Refuses an ambiguous column.
   *
   * @param neighbours the detectors of the file's columns that use the same parser
   */
  Convention decide(Stream<Evidence> neighbours, TableFacts table, FileNotes notes) {
    if (proofs.size() == 1) {
      Map.Entry<Convention, Sample> proof = proofs.entrySet().iterator().next();
      return noted(proof.getKey(), proof.getValue(), notes);
    } else if (doubtful == null) {
      return conventions.get(0);
    }
    Set<Convention> likely = likely(neighbours, table, layout(doubtful));
    if (likely.size() != 1) {
      Cell cell = doubtful.cell();
      throw refusal(
          doubtful,
          "is ambiguous: it may be %s or %s, and the table's files do not decide it"
              .formatted(
                  Words.value(notation.plain(cell, conventions.get(0))),
                  Words.value(notation.plain(cell, conventions.get(1)))));
    }
    Convention convention = likely.iterator().next();
    column.conventions().assume(convention, layout(doubtful));
    return noted(convention, doubtful, notes);
  }

  /**
   * The conventions that have evidence, taking the closest evidence first: this column in other
   * files, then the file's other columns, then the default and the whole table. A file of another
   * layout may come from another program, so it can make a column ambiguous but never decide it.
   */
  private Set<Convention> likely(Stream<Evidence> neighbours, TableFacts table, String layout) {
    Set<Convention> inFile =
        neighbours.flatMap(other -> other.proofs.keySet().stream()).collect(toSet());
    Set<Convention> likely = new HashSet<>(conventions);
    likely.removeIf(convention -> !column.conventions().follows(convention, layout));
    if (!likely.isEmpty()) {
      likely.removeIf(convention -> !inFile.isEmpty() && !inFile.contains(convention));
      return likely;
    }
    if (customary) {
      likely.add(conventions.get(0));
    }
    likely.addAll(inFile.isEmpty() ? table.followed(conventions, layout) : inFile);
    if (inFile.isEmpty() && !likely.isEmpty()) {
      likely.addAll(table.followed(conventions, null));
    }
    return likely;
  }

  private String layout(Sample sample) {
    return file.layout() + notation.style(sample.cell());
  }

  private Convention noted(Convention convention, Sample sample, FileNotes notes) {
    boolean asUsual = convention == Convention.POINT && (customary || !proofs.isEmpty());
    if (!asUsual) {
      notes.add(
          convention.name(),
          file.file(),
          "%s is read as %s, and the values like it in the same way. Set %s to confirm or change that."
              .formatted(
                  describe(sample),
                  Words.value(notation.plain(sample.cell(), convention)),
                  notation.option()));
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
        .formatted(file.place(sample.line()), Words.value(sample.cell().text()), column.name());
  }
}
