package dev.lockstep.testing.world;

import dev.lockstep.Pipeline;
import dev.lockstep.RunResult;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The commands that the simulated user runs. */
enum Command {
  SYNC,
  CHECK,
  HEAL,
  REPAIR;

  /**
   * What a command said of itself.
   *
   * @param refusal why it did not do its work; null if it did
   * @param passed whether its verdict was PASS
   */
  record Answer(@Nullable String refusal, boolean passed, String summary, List<String> warnings) {}

  Answer run(Pipeline pipeline) {
    return switch (this) {
      case SYNC -> answer(pipeline.sync());
      case CHECK -> answer(pipeline.check().tables().get(0));
      case HEAL -> answer(pipeline.heal().tables().get(0));
      case REPAIR -> answer(pipeline.repair());
    };
  }

  private static Answer answer(RunResult run) {
    SyncResult result = run.tables().get(0);
    return new Answer(
        result.error(),
        false,
        "%s: %s read, %s inserted, %s updated, %s deleted, cursor %s"
            .formatted(
                result.status(),
                result.read(),
                result.inserted(),
                result.updated(),
                result.deleted(),
                result.cursor()),
        result.warnings());
  }

  private static Answer answer(TableCheck check) {
    return new Answer(
        check.warnings().stream()
            .filter(warning -> warning.startsWith("Not healed"))
            .findFirst()
            .orElse(check.error()),
        check.verdict() == TableCheck.Verdict.PASS,
        "%s: %s orphans, %s missing, %s stale, %s duplicates, %s pending, %s healed"
            .formatted(
                check.verdict(),
                check.orphans(),
                check.missing(),
                check.stale(),
                check.duplicates(),
                check.pending(),
                check.healed()),
        check.warnings());
  }

  @Override
  public String toString() {
    return this == HEAL ? "check --heal" : name().toLowerCase(Locale.ROOT);
  }
}
