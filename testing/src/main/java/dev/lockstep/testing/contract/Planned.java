package dev.lockstep.testing.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Finding;
import dev.lockstep.Pipeline;
import dev.lockstep.TablePlan;
import java.util.List;

/** Assertions on one table's plan. Immutable. */
public record Planned(TablePlan result) {
  public static Planned plan(Pipeline pipeline) {
    List<TablePlan> tables = pipeline.plan().tables();
    assertThat(tables).hasSize(1);
    return new Planned(tables.get(0));
  }

  /** What the sync would come to. */
  public Outcome outcome() {
    return Outcome.of(result.result());
  }

  /** The finding has this level and count, and a message with all these words. */
  public Planned found(Finding.Check check, Finding.Level level, long count, String... words) {
    assertThat(result.findings())
        .as("findings, with error %s", result.result().error())
        .filteredOn(finding -> finding.check() == check)
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.level()).as(finding.message()).isEqualTo(level);
              assertThat(finding.count()).as(finding.message()).isEqualTo(count);
              Outcome.assertMentions(finding.message(), words);
            });
    return this;
  }

  public Planned advised(String strategy, String... words) {
    assertThat(result.advisedStrategy()).as(result.reason()).isEqualTo(strategy);
    Outcome.assertMentions(result.reason(), words);
    return this;
  }
}
