package dev.lockstep.lake.files.values;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.RowFile;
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
final class LocaleDetector {
  private record Sample(Cell cell, long line) {}

  private final ValueParser parser;
  private final List<Convention> conventions;
  private final RowFile file;
  private final ColumnFacts column;

  /** For each convention, a value that is valid only in that convention. */
  private final Map<Convention, Sample> proofs = new EnumMap<>(Convention.class);

  private @Nullable Sample ambiguous;
  private @Nullable Sample needingOption;
  private boolean defaultApplies = true;

  LocaleDetector(ValueParser parser, RowFile file, ColumnFacts column) {
    this.parser = parser;
    this.conventions = parser.conventions();
    this.file = file;
    this.column = column;
  }

  /** Examines a value, and returns whether it is a number or date in any convention. */
  boolean observe(Cell cell, long line) {
    String first = parser.normalize(cell, conventions.get(0));
    String second =
        conventions.size() == 1 || (first != null && parser.isUnambiguous(cell))
            ? first
            : parser.normalize(cell, conventions.get(1));
    if (first == null && second == null) {
      boolean needsOption = parser.needsOption(cell);
      if (needsOption && needingOption == null) {
        needingOption = new Sample(cell, line);
      }
      return needsOption;
    } else if (first == null || second == null) {
      proofs.putIfAbsent(conventions.get(first == null ? 1 : 0), new Sample(cell, line));
    } else if (!first.equals(second) && defaultApplies) {
      defaultApplies = parser.defaultApplies(cell, file, column);
      ambiguous = ambiguous == null || !defaultApplies ? new Sample(cell, line) : ambiguous;
    }
    return true;
  }

  /** Whether every value so far reads the same under both conventions. */
  boolean hasNoEvidence() {
    return proofs.isEmpty() && ambiguous == null && needingOption == null;
  }

  /** Records what the file proves. Refuses a file that contradicts itself or earlier files. */
  void record(TableFacts table) {
    if (needingOption != null) {
      throw refusal(needingOption, "has a year without its century");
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
          if (column.conventions().recordProof(convention, layout(sample))) {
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
                          parser.option(),
                          parser.suggestedOptions(sample.cell()));
                    });
          }
        });
  }

  /**
   * Chooses the convention for the column once all files are recorded. Refuses an ambiguous column.
   *
   * @param neighbours the detectors of the file's columns that use the same parser
   */
  Convention decide(Stream<LocaleDetector> neighbours, TableFacts table, FileWarnings warnings) {
    if (proofs.size() == 1) {
      Map.Entry<Convention, Sample> proof = proofs.entrySet().iterator().next();
      return withWarning(proof.getKey(), proof.getValue(), warnings);
    } else if (ambiguous == null) {
      return conventions.get(0);
    }
    Set<Convention> likely = likely(neighbours, table, layout(ambiguous));
    if (likely.size() != 1) {
      Cell cell = ambiguous.cell();
      throw refusal(
          ambiguous,
          "is ambiguous: it may be %s or %s, and the table's files do not decide it"
              .formatted(
                  Words.value(parser.normalize(cell, conventions.get(0))),
                  Words.value(parser.normalize(cell, conventions.get(1)))));
    }
    Convention convention = likely.iterator().next();
    column.conventions().recordAssumption(convention, layout(ambiguous));
    return withWarning(convention, ambiguous, warnings);
  }

  /**
   * The conventions that have evidence, taking the closest evidence first: this column in other
   * files, then the file's other columns, then the default and the whole table. A file of another
   * layout may come from another program, so it can make a column ambiguous but never decide it.
   */
  private Set<Convention> likely(
      Stream<LocaleDetector> neighbours, TableFacts table, String layout) {
    Set<Convention> inFile =
        neighbours.flatMap(other -> other.proofs.keySet().stream()).collect(toSet());
    Set<Convention> likely = new HashSet<>(conventions);
    likely.removeIf(convention -> !column.conventions().follows(convention, layout));
    if (!likely.isEmpty()) {
      likely.removeIf(convention -> !inFile.isEmpty() && !inFile.contains(convention));
      return likely;
    }
    if (defaultApplies) {
      likely.add(conventions.get(0));
    }
    likely.addAll(inFile.isEmpty() ? table.followed(conventions, layout) : inFile);
    if (inFile.isEmpty() && !likely.isEmpty()) {
      likely.addAll(table.followed(conventions, null));
    }
    return likely;
  }

  private String layout(Sample sample) {
    return file.layout() + parser.style(sample.cell());
  }

  private Convention withWarning(Convention convention, Sample sample, FileWarnings warnings) {
    boolean asUsual = convention == Convention.POINT && (defaultApplies || !proofs.isEmpty());
    if (!asUsual) {
      warnings.add(
          convention.name(),
          file.file(),
          "%s is read as %s, and the values like it in the same way. Set %s to confirm or change that."
              .formatted(
                  describe(sample),
                  Words.value(parser.normalize(sample.cell(), convention)),
                  parser.option()));
    }
    return convention;
  }

  private LockstepException refusal(Sample sample, String cause) {
    return Errors.refused(
        "%s %s. Set %s to %s; or, to keep the column as written, give it the type text.",
        describe(sample), cause, parser.option(), parser.suggestedOptions(sample.cell()));
  }

  private String describe(Sample sample) {
    return "%s: \"%s\" in the column \"%s\""
        .formatted(file.location(sample.line()), Words.value(sample.cell().text()), column.name());
  }
}
