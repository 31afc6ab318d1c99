package dev.lockstep.testing.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lockstep.LockstepException;
import dev.lockstep.Pipeline;
import dev.lockstep.RunResult;
import dev.lockstep.SyncResult;
import dev.lockstep.SyncResult.Status;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Assertions on one table's result. Messages are matched by key words, in any case. Immutable.
 *
 * <pre>{@code
 * sync(orders).counted(updated(1), unchanged(2)).warned("modified_at");
 * }</pre>
 */
public final class Outcome {
  /** One of a result's counts. */
  public record Count(String name, long rows) {}

  static {
    // Tests write a file and sync at once, and none of them is to wait for it to be left alone.
    System.setProperty("lockstep.quietMillis", "0");
  }

  private final SyncResult result;

  private Outcome(SyncResult result) {
    this.result = result;
  }

  public static Outcome of(SyncResult result) {
    return new Outcome(result);
  }

  public static Outcome sync(Pipeline pipeline) {
    return ofOnlyTable(pipeline.sync());
  }

  public static Outcome fullRefresh(Pipeline pipeline) {
    return ofOnlyTable(pipeline.fullRefresh());
  }

  public static Outcome repair(Pipeline pipeline) {
    return ofOnlyTable(pipeline.repair());
  }

  /** Asserts that building and running a pipeline is wrong usage, named by these words. */
  public static void assertWrongUsage(Runnable command, String... words) {
    assertThatExceptionOfType(LockstepException.class)
        .isThrownBy(command::run)
        .satisfies(
            thrown -> {
              assertThat(thrown.kind()).isEqualTo(LockstepException.Kind.USAGE);
              assertMentions(thrown.getMessage(), words);
            });
  }

  public static Count inserted(long rows) {
    return new Count("inserted", rows);
  }

  public static Count updated(long rows) {
    return new Count("updated", rows);
  }

  public static Count unchanged(long rows) {
    return new Count("unchanged", rows);
  }

  public static Count skipped(long rows) {
    return new Count("skipped", rows);
  }

  public static Count rejected(long rows) {
    return new Count("rejected", rows);
  }

  public static Count nulled(long rows) {
    return new Count("nulled", rows);
  }

  public static Count deleted(long rows) {
    return new Count("deleted", rows);
  }

  public SyncResult result() {
    return result;
  }

  /** The table is OK, and no count exceeds the rows that were staged. */
  public Outcome succeeded() {
    assertThat(result.status()).as("status, with error %s", result.error()).isEqualTo(Status.OK);
    assertThat(result.error()).isNull();
    // Unchanged rows are what is left of the staged ones, so a row counted twice shows here.
    assertThat(result.unchanged()).as("unchanged rows").isNotNegative();
    assertThat(result.nulled())
        .as("rows with a value set to NULL, among those that were not rejected")
        .isBetween(0L, result.read() - result.rejected());
    return this;
  }

  /** The table succeeded with exactly these counts; the others are zero. */
  public Outcome counted(Count... expected) {
    succeeded();
    assertThat(
            aboveZero(
                inserted(result.inserted()),
                updated(result.updated()),
                unchanged(result.unchanged()),
                skipped(result.skipped()),
                rejected(result.rejected()),
                nulled(result.nulled()),
                deleted(result.deleted())))
        .as("counts")
        .isEqualTo(aboveZero(expected));
    return this;
  }

  public Outcome usedStrategy(String strategy) {
    assertThat(succeeded().result.strategy()).isEqualTo(strategy);
    return this;
  }

  public Outcome savedCursor(@Nullable String cursor) {
    assertThat(succeeded().result.cursor()).as("saved cursor").isEqualTo(cursor);
    return this;
  }

  /** The table succeeded with a warning that has all these words. */
  public Outcome warned(String... words) {
    assertThat(succeeded().result.warnings())
        .as("warnings")
        .anySatisfy(warning -> assertMentions(warning, words));
    return this;
  }

  /** The table succeeded with one warning, which has all these words. */
  public Outcome warnedOnly(String... words) {
    assertThat(warningsOfThisRun()).as("warnings").hasSize(1);
    return warned(words);
  }

  public Outcome didNotWarn() {
    assertThat(succeeded().warningsOfThisRun()).as("warnings").isEmpty();
    return this;
  }

  /**
   * Every run that replaces a file of a Parquet folder in a store gives one more, which the stores'
   * own tests assert.
   */
  private List<String> warningsOfThisRun() {
    return result.warnings().stream()
        .filter(
            warning ->
                !warning.startsWith(
                    "A Parquet folder in an object store changes one file at a time"))
        .toList();
  }

  /** The table failed with an error that has all these words. */
  public Outcome failed(String... words) {
    assertThat(result.status())
        .as("status, with error %s", result.error())
        .isEqualTo(Status.FAILED);
    assertMentions(result.error(), words);
    return this;
  }

  public Outcome wasLocked() {
    assertThat(result.status())
        .as("status, with error %s", result.error())
        .isEqualTo(Status.LOCKED);
    assertMentions(result.error());
    return this;
  }

  private static Outcome ofOnlyTable(RunResult run) {
    assertThat(run.tables()).hasSize(1);
    return new Outcome(run.tables().get(0));
  }

  static void assertMentions(@Nullable String message, String... words) {
    assertThat(message).isNotBlank();
    for (String word : words) {
      assertThat(message).containsIgnoringCase(word);
    }
  }

  static Map<String, Long> aboveZero(Count... counts) {
    Map<String, Long> byName = new TreeMap<>();
    for (Count count : counts) {
      if (count.rows() != 0) {
        byName.put(count.name(), count.rows());
      }
    }
    return byName;
  }
}
