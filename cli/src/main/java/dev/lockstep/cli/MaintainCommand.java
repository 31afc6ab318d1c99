package dev.lockstep.cli;

import dev.lockstep.MaintenanceResult;
import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Lookback;
import dev.lockstep.text.Json;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep maintain}. */
final class MaintainCommand implements Command {
  @Override
  public List<String> description() {
    return List.of(
        "Compact the files of Iceberg, Delta and Parquet tables.",
        "It also deletes files left by killed runs. It changes no rows, and expires"
            + " snapshots only with --retain.");
  }

  @Override
  public List<String> examples() {
    return List.of("maintain", "maintain --to iceberg:warehouse --table orders --retain 30d");
  }

  @Override
  public void declare(CommandSpec spec) {
    PipelineFlags.declareForDestination(spec);
    Flags.withValue(
        spec,
        "AGE",
        "Expire the snapshots that were replaced longer ago than this, such as 12h or"
            + " 30d, and delete their files.",
        "--retain");
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    Optional<Duration> retain =
        Flags.value(spec, "--retain").map(text -> Lookback.parseDuration(text, "--retain"));
    List<MaintenanceResult> results;
    try (ConsoleListener listener = new ConsoleListener(output)) {
      Pipeline pipeline = PipelineFlags.pipeline(spec).listener(listener);
      results = retain.map(pipeline::maintain).orElseGet(pipeline::maintain);
    }
    if (output.json()) {
      output
          .out()
          .println(new Json().put("tables", results.stream().map(MaintainCommand::json).toList()));
    } else {
      ResultTables.ofMaintenance(results).print(output.out());
    }
    return ExitCode.of(results.stream().map(MaintenanceResult::status).toList());
  }

  private static Json json(MaintenanceResult result) {
    return new Json()
        .put("table", result.table())
        .put("status", result.status().name().toLowerCase(Locale.ROOT))
        .put("compacted_files", result.compactedFiles())
        .put("written_files", result.writtenFiles())
        .put("expired_snapshots", result.expiredSnapshots())
        .put("deleted_files", result.deletedFiles())
        .put("warnings", result.warnings())
        .put("error", result.error());
  }
}
