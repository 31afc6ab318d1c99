package dev.lockstep.cli;

import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Json;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep capture drop}. */
final class CaptureDropCommand implements Command {
  @Override
  public List<String> description() {
    return List.of(
        "Remove what capture: log made in the source.",
        "With --table it removes only those tables, and the rest once no table is left. The destination is not changed, and need not exist.");
  }

  @Override
  public List<String> examples() {
    return List.of("capture drop", "capture drop --table orders");
  }

  @Override
  public void declare(CommandSpec spec) {
    PipelineFlags.declare(spec, Set.of(Option.SOURCE, Option.DESTINATION, Option.CAPTURE_NAME));
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    List<String> removed = PipelineFlags.pipeline(spec).dropCapture();
    if (output.json()) {
      output.out().println(new Json().put("removed", removed));
    } else if (removed.isEmpty()) {
      output.out().println("The source has nothing to remove.");
    } else {
      removed.forEach(output.out()::println);
    }
    return ExitCode.DONE;
  }
}
