package dev.lockstep.cli;

import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep state reset}. */
final class StateResetCommand implements Command {
  @Override
  public List<String> description() {
    return List.of(
        "Forget one table's cursor, source and loaded files.",
        "Its rows and its history stay. The next sync reads everything, and compares it with them.");
  }

  @Override
  public List<String> examples() {
    return List.of("state reset --table orders");
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    return StatusCommand.print(List.of(PipelineFlags.pipeline(spec).resetState()), output);
  }
}
