package dev.lockstep.cli;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableSnapshot;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.RunRecord;
import dev.lockstep.text.Json;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep history}. */
final class HistoryCommand implements Command {
  private static final int DEFAULT_LIMIT = 20;

  @Override
  public List<String> description() {
    return List.of("Print past runs, checks and snapshots, and the keys that --heal deleted.");
  }

  @Override
  public List<String> examples() {
    return List.of("history", "history --table orders --limit 100 --json");
  }

  @Override
  public void declare(CommandSpec spec) {
    PipelineFlags.declareForDestination(spec);
    Flags.withValue(
        spec,
        "N",
        "The maximum number of runs, checks and snapshots per table. Default: "
            + DEFAULT_LIMIT
            + ".",
        "--limit");
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    Pipeline pipeline = PipelineFlags.pipeline(spec);
    int limit = Flags.number(spec, "--limit").orElse(DEFAULT_LIMIT);
    List<SyncResult> runs = pipeline.history(limit);
    List<TableCheck> checks = pipeline.pastChecks(limit);
    List<TableSnapshot> snapshots = pipeline.snapshots(limit);
    if (output.json()) {
      output
          .out()
          .println(
              new Json()
                  .put("runs", runs.stream().map(RunRecord::toJson).toList())
                  .put("checks", checks.stream().map(CheckRecord::toJson).toList())
                  .put("snapshots", snapshots.stream().map(HistoryCommand::json).toList()));
      return ExitCode.DONE;
    }
    ResultTables.ofHistory(runs).print(output.out());
    for (SyncResult run : runs) {
      String heading =
          "deleted from %s at %s".formatted(run.table(), ResultTables.toSeconds(run.startedAt()));
      CheckTables.printDifferences(heading, run.differences(), output.out());
    }
    if (!checks.isEmpty()) {
      output.out().println();
      CheckTables.ofHistory(checks).print(output.out());
    }
    if (!snapshots.isEmpty()) {
      output.out().println();
      ResultTables.ofSnapshots(snapshots).print(output.out());
    }
    return ExitCode.DONE;
  }

  private static Json json(TableSnapshot snapshot) {
    return new Json()
        .put("table", snapshot.table())
        .put("snapshot_id", snapshot.id())
        .put("committed_at", snapshot.committedAt().toString())
        .put("operation", snapshot.operation())
        .put("run_id", snapshot.runId());
  }
}
