package dev.lockstep.cli;

import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Json;
import dev.lockstep.text.Words;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep capture setup}. */
final class CaptureSetupCommand implements Command {
  @Override
  public List<String> description() {
    return List.of(
        "Prepare the source for capture: log.",
        "A sync does this by itself if its user has the rights. Otherwise give the output of --sql to an administrator.");
  }

  @Override
  public List<String> examples() {
    return List.of("capture setup", "capture setup --sql > setup.sql");
  }

  @Override
  public void declare(CommandSpec spec) {
    PipelineFlags.declare(
        spec, Set.of(Option.SOURCE, Option.DESTINATION, Option.KEY, Option.CAPTURE_NAME));
    Flags.toggle(spec, "--sql", "Print the SQL that the source needs, and change nothing.");
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    boolean printsSql = Flags.isOn(spec, "--sql");
    List<String> result;
    try (ConsoleListener listener = new ConsoleListener(output)) {
      Pipeline pipeline = PipelineFlags.pipeline(spec).listener(listener);
      result = printsSql ? pipeline.captureSetupSql() : pipeline.setUpCapture();
    }
    if (output.json()) {
      output.out().println(new Json().put(printsSql ? "sql" : "tables", result));
    } else if (!printsSql) {
      output.out().println("The source is set up for " + Words.count(result.size(), "table") + ".");
    } else if (result.isEmpty()) {
      output.out().println("-- The source needs nothing more.");
    } else {
      result.forEach(statement -> output.out().println(statement + ";"));
    }
    return ExitCode.DONE;
  }
}
