package dev.lockstep.cli;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableStatus;
import dev.lockstep.cli.monitor.Metrics;
import dev.lockstep.command.status.Health;
import dev.lockstep.state.CaptureRecord;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.RunRecord;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep status}. */
final class StatusCommand implements Command {
  @Override
  public List<String> description() {
    return List.of("Print each table's cursor, last run and last check.");
  }

  @Override
  public List<String> examples() {
    return List.of(
        "status",
        "status --strict --metrics lockstep.prom",
        "status --html status.html",
        "status --to duckdb:erp.duckdb --json");
  }

  @Override
  public void declare(CommandSpec spec) {
    PipelineFlags.declareForDestination(spec);
    PageFlag.declare(spec);
    Flags.toggle(
        spec,
        "--strict",
        "Exit with 3 if a table's last sync or check failed, or its last success is older than max_lag.");
    Flags.withValue(spec, "FILE", "Also write Prometheus metrics to a text file.", "--metrics");
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    Pipeline pipeline = PipelineFlags.pipeline(spec);
    PageFlag page = PageFlag.of(spec, output);
    Optional<ReportFile> metrics = ReportFile.of(spec, "--metrics", "lockstep.prom");
    List<TableStatus> tables = pipeline.status();
    metrics.ifPresent(file -> file.write(metrics(pipeline, tables)));
    return ExitCode.first(
        List.of(
            print(tables, output),
            page.writeStatus(pipeline, tables),
            Flags.isOn(spec, "--strict") ? judge(tables, output) : ExitCode.DONE));
  }

  /** The counters add up the history, since no process lives long enough to count. */
  private static String metrics(Pipeline pipeline, List<TableStatus> tables) {
    Metrics metrics = new Metrics();
    pipeline.history(Integer.MAX_VALUE).forEach(metrics::count);
    return metrics.text(tables, Instant.now());
  }

  private static int judge(List<TableStatus> tables, Output output) {
    List<String> problems = new ArrayList<>();
    for (TableStatus table : tables) {
      Stream.concat(Health.ofSync(table, Instant.now()).stream(), Health.ofCheck(table).stream())
          .forEach(problem -> problems.add(table.table() + ": " + problem));
    }
    if (tables.isEmpty()) {
      problems.add("No table has been synced to this destination.");
    }
    problems.forEach(problem -> output.note("error: " + problem));
    return problems.isEmpty() ? ExitCode.DONE : ExitCode.DIFFERS;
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
