package dev.lockstep.cli;

import dev.lockstep.TableStatus;
import dev.lockstep.text.Errors;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep state import-dlt}. */
final class ImportDltCommand implements Command {
  @Override
  public List<String> description() {
    return List.of(
        "Take over a dlt pipeline's tables and cursors, with no reload.",
        "The next sync starts at dlt's cursor minus the lookback. dlt's own state is not"
            + " changed.");
  }

  @Override
  public List<String> examples() {
    return List.of(
        "state import-dlt --pipeline erp",
        "state import-dlt --pipeline erp --to 'duckdb:erp.duckdb?schema=raw'");
  }

  @Override
  public void declare(CommandSpec spec) {
    Flags.withValue(spec, "NAME", "The name of the dlt pipeline.", "--pipeline");
    PipelineFlags.declareForDestination(spec);
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    String name =
        Flags.value(spec, "--pipeline")
            .orElseThrow(() -> Errors.usage("Name the dlt pipeline with --pipeline."));
    List<TableStatus> tables;
    try (ConsoleListener listener = new ConsoleListener(output)) {
      tables = PipelineFlags.pipeline(spec).listener(listener).importDlt(name);
    }
    return StatusCommand.print(tables, output);
  }
}
