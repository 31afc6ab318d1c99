package dev.lockstep.testing.simulation;

import dev.lockstep.Pipeline;
import dev.lockstep.RunResult;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a simulated run does. */
enum Command {
  SYNC,
  HEAL,
  REPAIR,
  MAINTAIN;

  /**
   * How a run ended.
   *
   * @param error null if it succeeded
   * @param wroteRows whether it is sure to have made a commit
   * @param check the verdict that ends a heal
   * @param warnings those of a sync or a repair
   */
  record Ending(
      @Nullable String error,
      boolean wroteRows,
      @Nullable TableCheck check,
      List<String> warnings) {
    static Ending of(RunResult run) {
      SyncResult result = run.tables().get(0);
      return new Ending(
          result.error(),
          result.inserted() + result.updated() + result.deleted() > 0,
          null,
          result.warnings());
    }

    boolean succeeded() {
      return error == null;
    }
  }

  Ending run(Pipeline pipeline) {
    return switch (this) {
      case SYNC -> Ending.of(pipeline.sync());
      case REPAIR -> Ending.of(pipeline.repair());
      case HEAL -> {
        TableCheck check = pipeline.heal().tables().get(0);
        yield new Ending(check.error(), check.healed() > 0, check, List.of());
      }
      case MAINTAIN ->
          new Ending(pipeline.maintain(Duration.ZERO).get(0).error(), false, null, List.of());
    };
  }
}
