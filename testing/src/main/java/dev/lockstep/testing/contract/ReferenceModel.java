package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.testing.TestDatabase;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The strategies' rules once more, row by row and in memory, to hold the engines against. Not
 * thread-safe.
 */
public final class ReferenceModel {
  /** A strategy with or without a key and a cursor. */
  public enum Setup {
    MERGE("merge", true, true),
    DELETE_INSERT("delete+insert", true, true),
    REPLACE("replace", true, false),
    KEYLESS_REPLACE("replace", false, false),
    APPEND("append", true, true),
    KEYLESS_APPEND("append", false, true),
    SCD2("scd2", true, false);

    public final String strategy;
    public final boolean keyed;
    public final boolean incremental;

    Setup(String strategy, boolean keyed, boolean incremental) {
      this.strategy = strategy;
      this.keyed = keyed;
      this.incremental = incremental;
    }
  }

  /**
   * A row.
   *
   * @param stamp the cursor
   * @param extra a column that a source may gain; null while it has none
   */
  public record Row(
      int id,
      @Nullable Long amount,
      @Nullable String note,
      @Nullable Integer stamp,
      @Nullable Integer extra) {
    public Row withExtra(@Nullable Integer value) {
      return new Row(id, amount, note, stamp, value);
    }

    /** As after VALUES. */
    public String literal() {
      return "(%s, %s, %s, %s%s)"
          .formatted(
              id,
              amount,
              note == null ? null : "'" + note + "'",
              stamp,
              extra == null ? "" : ", " + extra);
    }

    /** As {@link TestDatabase#rows} spells it. */
    public String text() {
      return "%s|%s|%s|%s%s"
          .formatted(id, amount, note, stamp, extra == null ? "" : "|" + extra)
          .replace("null", "NULL");
    }
  }

  /** What a check must count. */
  public record Found(long orphans, long missing, long stale, long pending, long skipped) {}

  private final Setup setup;
  private final int lookback;
  private final List<Row> current = new ArrayList<>();
  private final List<Row> superseded = new ArrayList<>();
  private List<Row> lastSource = List.of();
  private @Nullable Integer cursor;
  private boolean startsOver;
  private boolean owesExtra;

  public ReferenceModel(Setup setup, int lookback) {
    this.setup = setup;
    this.lookback = lookback;
  }

  public ReferenceModel copy() {
    ReferenceModel copy = new ReferenceModel(setup, lookback);
    copy.current.addAll(current);
    copy.superseded.addAll(superseded);
    copy.lastSource = lastSource;
    copy.cursor = cursor;
    copy.startsOver = startsOver;
    copy.owesExtra = owesExtra;
    return copy;
  }

  public void sourceWidenedColumn() {
    startsOver = true;
  }

  public void sourceGainedExtra() {
    startsOver = true;
    owesExtra = true;
  }

  public void sourceLostExtra() {
    startsOver = true;
    current.replaceAll(row -> row.withExtra(null));
  }

  /**
   * The cursor values at which the next run may start to read, greatest first. It must reach back
   * to the first row that appeared late. It may reach further, but only to a row that the
   * destination lacks.
   */
  public List<Integer> allowedStarts(List<Row> source) {
    if (startsOver || cursor == null) {
      return List.of(Integer.MIN_VALUE);
    }
    TreeSet<Integer> starts = new TreeSet<>(Comparator.reverseOrder());
    int required = cursor - lookback;
    for (Row row : source) {
      if (row.stamp() != null && copies(row, source) > copies(row, current)) {
        starts.add(row.stamp());
        required = isNew(row, source) ? Math.min(required, row.stamp()) : required;
      }
    }
    starts.add(required);
    return List.copyOf(starts.tailSet(required));
  }

  /** How often a row is among others: by its key and cursor, or without a key by all values. */
  private long copies(Row row, List<Row> rows) {
    return withStamp(row, rows)
        .filter(other -> setup.keyed ? other.id() == row.id() : other.equals(row))
        .count();
  }

  /** Without a key, only the number of rows at each cursor value tells of a new one. */
  private boolean isNew(Row row, List<Row> source) {
    return setup.keyed
        ? copies(row, lastSource) == 0
        : withStamp(row, source).count()
            > Math.max(withStamp(row, lastSource).count(), withStamp(row, current).count());
  }

  private static Stream<Row> withStamp(Row row, List<Row> rows) {
    return rows.stream().filter(other -> Objects.equals(other.stamp(), row.stamp()));
  }

  public static List<Row> readFrom(int start, List<Row> source) {
    return source.stream().filter(row -> row.stamp() == null || row.stamp() >= start).toList();
  }

  /**
   * Applies one run over these source rows, and returns the counts that it must report.
   *
   * @param start one of the {@link #allowedStarts}
   */
  public Outcome.Count[] sync(List<Row> source, int start) {
    // Under scd2 a new value is a new version, even in a new column.
    if (owesExtra && setup != Setup.SCD2) {
      fill(source);
    }
    Outcome.Count[] counts = merge(readFrom(start, source), !setup.incremental);
    lastSource = source;
    if (setup.incremental) {
      cursor =
          source.stream()
              .map(Row::stamp)
              .filter(Objects::nonNull)
              .max(Integer::compare)
              .orElse(cursor);
    }
    startsOver = false;
    owesExtra = false;
    return counts;
  }

  public void repair(List<Row> source) {
    merge(source, true);
  }

  /** Without a key or a cursor, an orphan may be the old self of an edited row, and stays. */
  public void heal(List<Row> source) {
    if (setup.keyed || setup.incremental) {
      List<Row> unmatched = new ArrayList<>(current);
      source.forEach(row -> takeMatch(unmatched, row));
      unmatched.forEach(this::supersede);
    }
  }

  public Found check(List<Row> source) {
    int missing = 0;
    int stale = 0;
    int pending = 0;
    int skipped = 0;
    List<Row> unmatched = new ArrayList<>(current);
    for (Row row : source) {
      Row match = takeMatch(unmatched, row);
      if (row.equals(match)) {
        continue;
      }
      if (match != null && setup == Setup.APPEND) {
        skipped++;
      } else if (isRead(row)) {
        pending++;
      } else if (match == null) {
        missing++;
      } else {
        stale++;
      }
    }
    return setup.incremental
        ? new Found(unmatched.size(), missing, stale, pending, skipped)
        : new Found(0, missing, stale, pending + unmatched.size(), skipped);
  }

  private Outcome.Count[] merge(List<Row> read, boolean deletesAbsent) {
    int inserted = 0;
    int updated = 0;
    int unchanged = 0;
    int skipped = 0;
    List<Row> unmatched = new ArrayList<>(current);
    for (Row row : read) {
      Row match = takeMatch(unmatched, row);
      if (match == null) {
        current.add(row);
        inserted++;
      } else if (match.equals(row)) {
        unchanged++;
      } else if (setup == Setup.APPEND) {
        skipped++;
      } else {
        supersede(match);
        current.add(row);
        updated++;
      }
    }
    List<Row> absent = deletesAbsent ? unmatched : List.of();
    absent.forEach(this::supersede);
    return new Outcome.Count[] {
      inserted(inserted),
      updated(updated),
      unchanged(unchanged),
      skipped(skipped),
      deleted(absent.size())
    };
  }

  /** Gives the new column to the stored rows that the source still has. */
  private void fill(List<Row> source) {
    List<Row> unfilled = new ArrayList<>(current);
    for (Row row : source) {
      Row match = takeMatch(unfilled, row.withExtra(null));
      if (match != null) {
        current.set(current.indexOf(match), match.withExtra(row.extra()));
      }
    }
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

  public @Nullable Integer cursor() {
    return cursor;
  }

  public String[] currentRows() {
    return current.stream().map(Row::text).toArray(String[]::new);
  }

  /**
   * The rows that were updated or deleted, which {@code scd2} keeps; without their extra column.
   */
  public String[] supersededRows() {
    return superseded.stream().map(Row::text).toArray(String[]::new);
  }

  /** Whether the saved cursor and the lookback make the next sync read a row. */
  private boolean isRead(Row row) {
    return startsOver || cursor == null || row.stamp() == null || row.stamp() >= cursor - lookback;
  }

  private @Nullable Row takeMatch(List<Row> stored, Row row) {
    Row match =
        stored.stream()
            .filter(old -> setup.keyed ? old.id() == row.id() : old.equals(row))
            .findFirst()
            .orElse(null);
    stored.remove(match);
    return match;
  }

  private void supersede(Row row) {
    current.remove(row);
    superseded.add(row.withExtra(null));
  }
}
