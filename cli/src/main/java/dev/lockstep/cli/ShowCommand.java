package dev.lockstep.cli;

import dev.lockstep.Pipeline;
import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep show}. */
final class ShowCommand implements Command {
  private static final int USUAL_LIMIT = 100;

  @Override
  public List<String> description() {
    return List.of("Print a destination table's rows.");
  }

  @Override
  public List<String> examples() {
    return List.of(
        "show --table orders --limit 5", "show --to duckdb:erp.duckdb --table orders --csv");
  }

  @Override
  public void declare(CommandSpec spec) {
    PipelineFlags.declareForDestination(spec);
    Flags.valued(
        spec,
        "N",
        "The most rows. Default: " + USUAL_LIMIT + "; all with --csv or --json.",
        "--limit");
    Flags.toggle(spec, "--csv", "Print CSV. A text that starts like a formula gets a leading '.");
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    Pipeline pipeline = PipelineFlags.pipeline(spec);
    Optional<Integer> limit = Flags.number(spec, "--limit");
    long streamed = limit.map(Integer::longValue).orElse(Long.MAX_VALUE);
    boolean csv = Flags.isOn(spec, "--csv");
    if (csv && output.json()) {
      throw Errors.usage("Give --csv or --json, not both.");
    } else if (csv) {
      pipeline.show(streamed, new CsvRows(output.out()));
    } else if (output.json()) {
      return new JsonRows(output).print(pipeline, streamed);
    } else {
      TextRows rows = new TextRows();
      pipeline.show(limit.orElse(USUAL_LIMIT), rows);
      rows.print(output.out());
      if (limit.isEmpty() && rows.count() == USUAL_LIMIT) {
        output.note("These are the first " + USUAL_LIMIT + " rows; --limit or --csv gives more.");
      }
    }
    return ExitCode.DONE;
  }
}
