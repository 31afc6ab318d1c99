package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The strategies' rules once more, row by row and in memory, to hold the engines against. Not
 * thread-safe.
 */
final class ReferenceModel {
  /** A strategy with or without a key and a cursor. */
  enum Setup {
    MERGE("merge", true, true),
    DELETE_INSERT("delete+insert", true, true),
    REPLACE("replace", true, false),
    KEYLESS_REPLACE("replace", false, false),
    APPEND("append", true, true),
    KEYLESS_APPEND("append", false, true),
    SCD2("scd2", true, false);

    final String strategy;
    final boolean keyed;
    final boolean incremental;

    Setup(String strategy, boolean keyed, boolean incremental) {
      this.strategy = strategy;
      this.keyed = keyed;
      this.incremental = incremental;
    }
  }

  /** A row, whose {@code stamp} is the cursor. */
  record Row(int id, @Nullable Integer amount, @Nullable String note, @Nullable Integer stamp) {
    String literal() {
      return "(%s, %s, %s, %s)"
          .formatted(id, amount, note == null ? null : "'" + note + "'", stamp);
    }

    /** As {@link TestDatabase#rows} spells it. */
    String text() {
      return "%s|%s|%s|%s".formatted(id, amount, note, stamp).replace("null", "NULL");
    }
  }

  private final Setup setup;
  private final List<Row> current = new ArrayList<>();
  private final List<Row> superseded = new ArrayList<>();
  private int cursor = Integer.MIN_VALUE;

  ReferenceModel(Setup setup) {
    this.setup = setup;
  }

  /** Applies one run over these source rows, and returns the counts that it must report. */
  Outcome.Count[] sync(List<Row> source) {
    int inserted = 0;
    int updated = 0;
    int unchanged = 0;
    int skipped = 0;
    List<Row> unmatched = new ArrayList<>(current);
    for (Row row : read(source)) {
      Row match = unmatched.stream().filter(old -> matches(old, row)).findFirst().orElse(null);
      if (match == null) {
        current.add(row);
        inserted++;
        continue;
      }
      unmatched.remove(match);
      if (match.equals(row)) {
        unchanged++;
      } else if (setup == Setup.APPEND) {
        skipped++;
      } else {
        supersede(match);
        current.add(row);
        updated++;
      }
    }
    List<Row> absent = setup.incremental ? List.of() : unmatched;
    absent.forEach(this::supersede);
    return new Outcome.Count[] {
      inserted(inserted),
      updated(updated),
      unchanged(unchanged),
      skipped(skipped),
      deleted(absent.size())
    };
  }

  /** In how many keys two tables differ, or without a key in how many rows. */
  static long differences(Setup setup, List<Row> source, List<Row> stored) {
    List<Row> unmatched = new ArrayList<>(stored);
    List<Row> odd = new ArrayList<>();
    for (Row row : source) {
      if (!unmatched.remove(row)) {
        odd.add(row);
      }
    }
    odd.addAll(unmatched);
    return setup.keyed ? odd.stream().map(Row::id).distinct().count() : odd.size();
  }

  String[] currentRows() {
    return current.stream().map(Row::text).toArray(String[]::new);
  }

  /** The rows that were updated or deleted, which {@code scd2} keeps. */
  String[] supersededRows() {
    return superseded.stream().map(Row::text).toArray(String[]::new);
  }

  private List<Row> read(List<Row> source) {
    if (!setup.incremental) {
      return source;
    }
    int from = cursor;
    cursor =
        source.stream()
            .mapToInt(row -> Objects.requireNonNullElse(row.stamp(), from))
            .max()
            .orElse(from);
    return source.stream().filter(row -> row.stamp() == null || row.stamp() >= from).toList();
  }

  private boolean matches(Row old, Row row) {
    return setup.keyed ? old.id() == row.id() : old.equals(row);
  }

  private void supersede(Row row) {
    current.remove(row);
    superseded.add(row);
  }
}
