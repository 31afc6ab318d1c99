package dev.lockstep.testing.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.CheckResult;
import dev.lockstep.Difference;
import dev.lockstep.Pipeline;
import dev.lockstep.TableCheck;
import dev.lockstep.TableCheck.Verdict;
import dev.lockstep.state.DifferenceRecord;
import dev.lockstep.testing.contract.Outcome.Count;
import java.util.List;
import java.util.Locale;

/**
 * Assertions on one table's check. Counts that are not named are zero. Immutable.
 *
 * <pre>{@code
 * check(orders).failed(orphans(1), pending(2)).sampled("orphan id=41");
 * }</pre>
 */
public record Checked(TableCheck result) {
  public static Checked check(Pipeline pipeline) {
    return ofOnlyTable(pipeline.check());
  }

  public static Checked heal(Pipeline pipeline) {
    return ofOnlyTable(pipeline.heal());
  }

  public static Count orphans(long rows) {
    return new Count("orphans", rows);
  }

  public static Count missing(long rows) {
    return new Count("missing", rows);
  }

  public static Count stale(long rows) {
    return new Count("stale", rows);
  }

  public static Count duplicates(long rows) {
    return new Count("duplicates", rows);
  }

  public static Count pending(long rows) {
    return new Count("pending", rows);
  }

  public static Count healed(long rows) {
    return new Count("healed", rows);
  }

  public Checked passed(Count... expected) {
    return ended(Verdict.PASS, expected);
  }

  /** The verdict is WARN. */
  public Checked waits(Count... expected) {
    return ended(Verdict.WARN, expected);
  }

  public Checked failed(Count... expected) {
    return ended(Verdict.FAIL, expected);
  }

  /** The verdict is ERROR, with all these words. */
  public Checked erred(String... words) {
    assertThat(result.verdict()).isEqualTo(Verdict.ERROR);
    Outcome.assertMentions(result.error(), words);
    return this;
  }

  public Checked compared(long sourceRows, long destinationRows) {
    assertThat(List.of(result.sourceRows(), result.destinationRows()))
        .as("rows in the source and the destination")
        .containsExactly(sourceRows, destinationRows);
    return this;
  }

  /** So many stored rows, and exactly these columns, were not compared. */
  public Checked leftOut(long rows, String... columns) {
    assertThat(result.uncomparedRows()).as("rows not compared").isEqualTo(rows);
    assertThat(result.uncomparedColumns()).containsExactly(columns);
    return this;
  }

  /** The samples are exactly these, as {@link #describe} words them. */
  public Checked sampled(String... expected) {
    assertThat(describe(result.samples())).containsExactlyInAnyOrder(expected);
    return this;
  }

  public Checked warned(String... words) {
    assertThat(result.warnings())
        .as("warnings")
        .anySatisfy(warning -> Outcome.assertMentions(warning, words));
    return this;
  }

  public Checked didNotWarn() {
    assertThat(result.warnings()).as("warnings").isEmpty();
    return this;
  }

  /** Each like "pending stale id=42 [status]". */
  public static List<String> describe(List<Difference> differences) {
    return differences.stream()
        .map(
            row ->
                (row.pending() ? "pending " : row.skipped() ? "skipped " : "")
                    + row.kind().name().toLowerCase(Locale.ROOT)
                    + " "
                    + DifferenceRecord.describeKey(row)
                    + (row.columns().isEmpty() ? "" : " " + row.columns()))
        .toList();
  }

  private Checked ended(Verdict verdict, Count... expected) {
    assertThat(result.error()).isNull();
    assertThat(
            Outcome.aboveZero(
                orphans(result.orphans()),
                missing(result.missing()),
                stale(result.stale()),
                duplicates(result.duplicates()),
                pending(result.pending()),
                Outcome.skipped(result.skipped()),
                healed(result.healed())))
        .as("counts, with %s %s", describe(result.samples()), result.warnings())
        .isEqualTo(Outcome.aboveZero(expected));
    assertThat(result.verdict()).as("verdict, with %s", result.warnings()).isEqualTo(verdict);
    return this;
  }

  private static Checked ofOnlyTable(CheckResult check) {
    assertThat(check.tables()).hasSize(1);
    return new Checked(check.tables().get(0));
  }
}
