package dev.lockstep.cli;

import dev.lockstep.SyncResult;
import dev.lockstep.state.RunRecord;
import dev.lockstep.text.Json;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep history}. */
final class HistoryCommand implements Command {
  private static final int USUAL_LIMIT = 20;

  @Override
  public List<String> description() {
    return List.of("Print past runs, newest first.");
  }

  @Override
  public List<String> examples() {
    return List.of("history", "history --table orders --limit 100 --json");
  }

  @Override
  public void declare(CommandSpec spec) {
    PipelineFlags.declareForDestination(spec);
    Flags.valued(
        spec, "N", "The most runs for each table. Default: " + USUAL_LIMIT + ".", "--limit");
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    List<SyncResult> runs =
        PipelineFlags.pipeline(spec).history(Flags.number(spec, "--limit").orElse(USUAL_LIMIT));
    if (output.json()) {
      output.out().println(new Json().put("runs", runs.stream().map(RunRecord::toJson).toList()));
    } else {
      ResultTables.ofHistory(runs).print(output.out());
    }
    return ExitCode.DONE;
  }
}
