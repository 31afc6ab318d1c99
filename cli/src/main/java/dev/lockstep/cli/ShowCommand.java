package dev.lockstep.cli;

import dev.lockstep.Pipeline;
import dev.lockstep.RowReceiver;
import dev.lockstep.text.CsvRowPrinter;
import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep show}. */
final class ShowCommand implements Command {
  private static final int DEFAULT_LIMIT = 100;

  @Override
  public List<String> description() {
    return List.of("Print a destination table's rows.");
  }

  @Override
  public List<String> examples() {
    return List.of(
        "show --table orders --limit 5",
        "show --table orders --as-of 2026-05-19T14:00:00",
        "show --to duckdb:erp.duckdb --table orders --csv");
  }

  @Override
  public void declare(CommandSpec spec) {
    PipelineFlags.declareForDestination(spec);
    Flags.withValue(
        spec,
        "N",
        "The maximum number of rows. Default: " + DEFAULT_LIMIT + ", or all with --csv or --json.",
        "--limit");
    Flags.withValue(
        spec,
        "WHEN",
        "Show an Iceberg or Delta table as of a snapshot id, or a time in UTC.",
        "--as-of");
    Flags.toggle(
        spec,
        "--csv",
        "Print CSV. Text that a spreadsheet would run as a formula gets a leading '.");
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    Pipeline pipeline = PipelineFlags.pipeline(spec);
    Optional<String> asOf = Flags.value(spec, "--as-of");
    BiConsumer<Long, RowReceiver> show =
        asOf.isPresent() ? (most, to) -> pipeline.showAsOf(asOf.get(), most, to) : pipeline::show;
    Optional<Integer> limit = Flags.number(spec, "--limit");
    long streamed = limit.map(Integer::longValue).orElse(Long.MAX_VALUE);
    boolean csv = Flags.isOn(spec, "--csv");
    if (csv && output.json()) {
      throw Errors.usage("Give --csv or --json, not both.");
    } else if (csv) {
      show.accept(streamed, new CsvRowPrinter(output.out()));
    } else if (output.json()) {
      return new JsonRowPrinter(output).print(to -> show.accept(streamed, to));
    } else {
      TextRowPrinter rows = new TextRowPrinter();
      show.accept(limit.orElse(DEFAULT_LIMIT).longValue(), rows);
      rows.print(output.out());
      if (limit.isEmpty() && rows.count() == DEFAULT_LIMIT) {
        output.note("These are the first " + DEFAULT_LIMIT + " rows; --limit or --csv gives more.");
      }
    }
    return ExitCode.DONE;
  }
}
