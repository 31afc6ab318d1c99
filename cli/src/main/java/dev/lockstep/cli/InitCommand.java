package dev.lockstep.cli;

import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep init}. */
final class InitCommand implements Command {
  @Override
  public List<String> description() {
    return List.of(
        "Inspect a source, and print a pipeline file for it.",
        "It suggests a strategy for each table, and gives the reason in a comment."
            + " Passwords are not printed.");
  }

  @Override
  public List<String> examples() {
    return List.of(
        "init --from postgresql://reader@erp/erp --to duckdb:erp.duckdb > lockstep.yaml",
        "init --from sqlite:shop.db --to iceberg:warehouse --exclude 'tmp_*'");
  }

  @Override
  public void declare(CommandSpec spec) {
    Flags.withValue(spec, "URL", Option.SOURCE.description(), "--from", "--source");
    Flags.withValue(spec, "URL", Option.DESTINATION.description(), "--to", "--destination");
    PipelineFlags.declareSelection(spec);
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    Optional<String> source = Flags.value(spec, "--from");
    Optional<String> destination = Flags.value(spec, "--to");
    if (source.isEmpty() || destination.isEmpty()) {
      throw Errors.usage("Give the source with --from, and the destination with --to.");
    }
    String text;
    try (ConsoleListener listener = new ConsoleListener(output)) {
      text =
          PipelineFlags.selecting(Pipeline.to(destination.get()).from(source.get()), spec)
              .listener(listener)
              .init();
    }
    output.out().print(output.json() ? new Json().put("pipeline", text) + "\n" : text);
    return ExitCode.DONE;
  }
}
