package dev.lockstep.cli;

import dev.lockstep.text.Errors;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep state set}. */
final class StateSetCommand implements Command {
  @Override
  public List<String> description() {
    return List.of(
        "Set one table's saved cursor.",
        "The next sync starts at this value minus the lookback, and assumes that earlier"
            + " rows are up to date.");
  }

  @Override
  public List<String> examples() {
    return List.of("state set --table orders --value 2026-05-01T00:00:00");
  }

  @Override
  public void declare(CommandSpec spec) {
    Flags.withValue(spec, "VALUE", "The new cursor: a number, a date or a timestamp.", "--value");
    PipelineFlags.declareForDestination(spec);
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    String value =
        Flags.value(spec, "--value")
            .orElseThrow(() -> Errors.usage("Give the cursor with --value."));
    return StatusCommand.print(List.of(PipelineFlags.pipeline(spec).setCursor(value)), output);
  }
}
