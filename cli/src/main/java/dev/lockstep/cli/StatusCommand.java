package dev.lockstep.cli;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableStatus;
import dev.lockstep.state.CaptureRecord;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.RunRecord;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Json;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep status}. */
final class StatusCommand implements Command {
  @Override
  public List<String> description() {
    return List.of("Print each table's cursor, last run and last check.");
  }

  @Override
  public List<String> examples() {
    return List.of("status", "status --html status.html", "status --to duckdb:erp.duckdb --json");
  }

  @Override
  public void declare(CommandSpec spec) {
    PipelineFlags.declareForDestination(spec);
    PageFlag.declare(spec);
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    Pipeline pipeline = PipelineFlags.pipeline(spec);
    PageFlag page = PageFlag.of(spec, output);
    List<TableStatus> tables = pipeline.status();
    return ExitCode.first(List.of(print(tables, output), page.writeStatus(pipeline, tables)));
  }

  static int print(List<TableStatus> tables, Output output) {
    if (output.json()) {
      output
          .out()
          .println(new Json().put("tables", tables.stream().map(StatusCommand::json).toList()));
    } else {
      ResultTables.ofStatus(tables).print(output.out());
    }
    return ExitCode.DONE;
  }

  private static Json json(TableStatus status) {
    SyncResult run = status.lastRun();
    Instant synced = status.lastSync();
    TableCheck check = status.lastCheck();
    return new Json()
        .put("table", status.table())
        .put("strategy", status.strategy())
        .put("cursor", status.cursor())
        .put("capture", CaptureRecord.toJson(status.capture()))
        .put("loaded_rows", status.loadedRows())
        .put("last_run", run == null ? null : RunRecord.toJson(run))
        .put("last_sync", synced == null ? null : IsoTime.format(synced))
        .put("last_check", check == null ? null : CheckRecord.toJson(check));
  }
}
