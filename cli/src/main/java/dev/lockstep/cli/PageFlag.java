package dev.lockstep.cli;

import dev.lockstep.LockstepException;
import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableStatus;
import dev.lockstep.cli.page.PageRenderer;
import dev.lockstep.cli.page.TableView;
import dev.lockstep.state.CheckRecord;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** The {@code --html FILE} flag. Collects the data for the status page and writes it. */
record PageFlag(@Nullable ReportFile file, Output output) {
  private static final String NAME = "--html";
  private static final int MAX_RUNS = 30;

  static void declare(CommandSpec spec) {
    Flags.withValue(
        spec, "FILE", "Also write an HTML page with check results, lag and past runs.", NAME);
  }

  /** Reads the flag, and fails before any work is done if the file cannot be written. */
  static PageFlag of(CommandSpec spec, Output output) {
    return new PageFlag(ReportFile.of(spec, NAME, "status.html").orElse(null), output);
  }

  /** Writes the page for {@code lockstep status}, and returns the exit code. */
  int writeStatus(Pipeline pipeline, List<TableStatus> tables) {
    return write(
        () ->
            Past.of(pipeline, tables)
                .views(tables.stream().map(TableStatus::table).toList(), List.of()));
  }

  /**
   * Writes the page for {@code lockstep check}, and returns the exit code. The page is written even
   * if the history cannot be read, so that an old PASS is not left on display while the destination
   * is down.
   */
  int writeChecks(Pipeline pipeline, List<TableCheck> checks) {
    return write(
        () -> {
          Past past;
          try {
            past = Past.of(pipeline, pipeline.status());
          } catch (LockstepException e) {
            output.note("warning: The page has no past runs: " + e.getMessage());
            past = new Past(List.of(), List.of(), List.of());
          }
          return past.views(
              checks.stream().map(TableCheck::table).toList(),
              checks.stream().map(CheckRecord::redact).toList());
        });
  }

  private int write(Supplier<List<TableView>> tables) {
    try {
      if (file != null) {
        file.write(PageRenderer.render(tables.get(), Instant.now()));
      }
      return ExitCode.DONE;
    } catch (LockstepException e) {
      output.note("error: " + e.getMessage());
      return ExitCode.of(e);
    }
  }

  private record Past(List<TableStatus> statuses, List<SyncResult> runs, List<TableCheck> checks) {
    static Past of(Pipeline pipeline, List<TableStatus> statuses) {
      return new Past(statuses, pipeline.history(MAX_RUNS), pipeline.pastChecks(MAX_RUNS));
    }

    List<TableView> views(List<String> tables, List<TableCheck> fresh) {
      return TableView.of(tables, statuses, fresh, runs, checks);
    }
  }
}
