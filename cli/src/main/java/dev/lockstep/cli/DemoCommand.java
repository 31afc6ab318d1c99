package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.CheckResult;
import dev.lockstep.Pipeline;
import dev.lockstep.RunResult;
import dev.lockstep.SyncResult;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.RunRecord;
import dev.lockstep.text.Json;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep demo}: a narrated tour, run through the same code as any pipeline. */
final class DemoCommand implements Command {
  private static final String DEFAULT_FOLDER = "lockstep-demo";

  @Override
  public List<String> description() {
    return List.of(
        "Run a guided tour on embedded databases, with no setup.",
        "It loads a shop database, changes it, syncs, checks and heals, and leaves a pipeline file to play with.");
  }

  @Override
  public List<String> examples() {
    return List.of("demo", "demo /tmp/tour");
  }

  @Override
  public void declare(CommandSpec spec) {
    Flags.parameter(spec, "FOLDER", "A new or empty folder. Default: " + DEFAULT_FOLDER + ".");
  }

  @Override
  public int run(CommandSpec spec, Output output) {
    Path folder = Flags.parameter(spec).map(Path::of).orElseGet(DemoCommand::freeFolder);
    DemoShop shop = DemoShop.create(folder);
    PrintWriter story = output.json() ? new PrintWriter(Writer.nullWriter()) : output.out();
    List<RunResult> runs = new ArrayList<>();
    Pipeline pipeline = Pipeline.load(shop.pipelineFile());

    story.println(
        "1. A shop keeps its data in "
            + shop.database()
            + ". The first sync copies it to DuckDB.\n");
    runs.add(sync(pipeline, story));

    shop.passOneDay();
    story.println(
        """

        2. A day passes. Order 42 is paid and two orders arrive, one with no updated_at.
           A price changes, a product is dropped, and a customer moves. Only that is written.
        """);
    runs.add(sync(pipeline, story));

    story.println("\n3. Nothing changes, so a third sync writes no row.\n");
    runs.add(sync(pipeline, story));

    story.println(
        "\n4. The products are replaced in place; the customers keep their history (scd2).");
    for (String table : List.of("products", "customers")) {
      TextRowPrinter rows = new TextRowPrinter();
      pipeline.tables(table).show(5, rows);
      story.println();
      rows.print(story);
    }

    story.println(
        "\n5. A wrong key would destroy orders, so it is refused, and nothing changes.\n");
    SyncResult refused =
        pipeline.tables("orders").option("key", "customer_id").sync().tables().get(0);
    story.println("   " + requireNonNull(refused.error(), "the wrong key was accepted"));
    runs.add(pipeline.sync());

    shop.purgeOrders();
    story.println(
        "\n6. Three old orders are deleted. No cursor can see that, so the sync succeeds.\n");
    runs.add(sync(pipeline.tables("orders"), story));

    story.println("\n7. check compares every value, and fails.\n");
    CheckResult failed = pipeline.check();
    CheckTables.print(failed, story);

    story.println(
        "\n8. check --heal looks each orphan up again, deletes it, and checks once more.\n");
    CheckResult healed = pipeline.heal();
    CheckTables.print(healed, story);

    story.printf(
        """

        Now edit %1$s, or change the shop, and try:

          lockstep sync %1$s
          lockstep check %1$s --html report.html
          lockstep history %1$s
          lockstep show %1$s --table orders --limit 5
        """,
        shop.pipelineFile());
    if (output.json()) {
      List<Json> results =
          runs.stream().flatMap(run -> run.tables().stream()).map(RunRecord::toJson).toList();
      output
          .out()
          .println(
              new Json()
                  .put("file", shop.pipelineFile().toString())
                  .put("runs", results)
                  .put(
                      "checks",
                      Stream.of(failed, healed)
                          .flatMap(check -> check.tables().stream())
                          .map(CheckRecord::toJson)
                          .toList()));
    }
    return ExitCode.first(
        List.of(
            ExitCode.ofRuns(runs.stream().flatMap(run -> run.tables().stream()).toList()),
            ExitCode.of(healed)));
  }

  private static RunResult sync(Pipeline pipeline, PrintWriter story) {
    RunResult run = pipeline.sync();
    ResultTables.ofRun(run.tables()).print(story);
    for (SyncResult table : run.tables()) {
      table
          .warnings()
          .forEach(warning -> story.println("warning: " + table.table() + ": " + warning));
      if (table.error() != null) {
        story.println("error: " + table.error());
      }
    }
    story.flush();
    return run;
  }

  /** Picks an unused folder name, because an earlier demo's folder may hold the user's edits. */
  private static Path freeFolder() {
    Path folder = Path.of(DEFAULT_FOLDER);
    for (int number = 2; Files.exists(folder); number++) {
      folder = Path.of(DEFAULT_FOLDER + "-" + number);
    }
    return folder;
  }
}
