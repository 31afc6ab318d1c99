package dev.lockstep.cli;

import dev.lockstep.CheckResult;
import dev.lockstep.Difference;
import dev.lockstep.TableCheck;
import dev.lockstep.state.DifferenceRecord;
import dev.lockstep.text.Words;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.LongStream;

/** Formats check results and differences as text tables. */
final class CheckTables {
  private CheckTables() {}

  /**
   * Prints the verdicts, followed by samples of the differences that the next sync will not fix.
   */
  static void print(CheckResult result, PrintWriter out) {
    TextTable table = withCounts(new TextTable());
    result.tables().forEach(check -> table.add(cells(check)));
    table.print(out);
    for (TableCheck check : result.tables()) {
      printDifferences(
          check.table(),
          check.samples().stream().filter(sample -> !sample.pending()).toList(),
          out);
      printUncompared(check, out);
      if (!check.staleColumns().isEmpty()) {
        StringJoiner columns = new StringJoiner(", ", "  Stale in: ", ".");
        check
            .staleColumns()
            .forEach((name, rows) -> columns.add(name + " (" + Words.count(rows, "row") + ")"));
        out.println(Output.printable(columns.toString()));
      }
    }
    if (result.tables().stream()
        .flatMap(check -> check.samples().stream())
        .anyMatch(sample -> !sample.pending() && !sample.skipped())) {
      out.println(
          "\nThese are samples. \"lockstep repair --dry-run\" lists them all, and"
              + " \"lockstep repair\" fixes them.");
    }
  }

  private static void printUncompared(TableCheck check, PrintWriter out) {
    List<String> parts = new ArrayList<>();
    if (check.uncomparedRows() > 0) {
      parts.add(Words.count(check.uncomparedRows(), "stored row"));
    }
    check.uncomparedColumns().forEach(name -> parts.add("column " + name));
    if (!parts.isEmpty()) {
      out.println(
          Output.printable(
              "Not compared in %s: %s.".formatted(check.table(), String.join(", ", parts))));
    }
  }

  static TextTable ofHistory(List<TableCheck> checks) {
    TextTable table = withCounts(new TextTable().left("checked (UTC)"));
    for (TableCheck check : checks) {
      List<String> cells = cells(check);
      cells.add(0, ResultTables.toSeconds(check.startedAt()));
      table.add(cells);
    }
    return table;
  }

  static void printDifferences(String heading, List<Difference> differences, PrintWriter out) {
    if (differences.isEmpty()) {
      return;
    }
    TextTable table = new TextTable().left(heading, "", "");
    differences.forEach(
        row ->
            table.add(
                List.of(
                    "  " + (row.skipped() ? "skipped" : row.kind().name().toLowerCase(Locale.ROOT)),
                    DifferenceRecord.describeKey(row),
                    String.join(", ", row.columns()))));
    out.println();
    table.print(out);
  }

  private static TextTable withCounts(TextTable table) {
    return table
        .left("table", "verdict")
        .right(
            "source",
            "destination",
            "orphans",
            "missing",
            "stale",
            "duplicates",
            "pending",
            "skipped",
            "healed",
            "seconds");
  }

  private static List<String> cells(TableCheck check) {
    List<String> cells = new ArrayList<>(List.of(check.table(), check.verdict().name()));
    LongStream.of(
            check.sourceRows(),
            check.destinationRows(),
            check.orphans(),
            check.missing(),
            check.stale(),
            check.duplicates(),
            check.pending(),
            check.skipped())
        .forEach(count -> cells.add(check.error() == null ? Words.number(count) : "-"));
    cells.addAll(List.of(Words.number(check.healed()), ResultTables.seconds(check.seconds())));
    return cells;
  }
}
