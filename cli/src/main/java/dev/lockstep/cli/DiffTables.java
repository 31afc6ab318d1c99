package dev.lockstep.cli;

import dev.lockstep.DiffResult;
import dev.lockstep.TableDiff;
import dev.lockstep.text.Words;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints a diff's result for people. */
final class DiffTables {
  private static final int WIDEST_VALUE = 48;

  private DiffTables() {}

  static void print(DiffResult diff, PrintWriter out) {
    TextTable summary =
        new TextTable()
            .left("table", "verdict")
            .right("source", "destination", "only in source", "only in destination", "different");
    for (TableDiff table : diff.tables()) {
      boolean compared =
          table.verdict() == TableDiff.Verdict.EQUAL
              || table.verdict() == TableDiff.Verdict.DIFFERENT;
      List<String> cells = new ArrayList<>(List.of(table.table(), table.verdict().name()));
      Stream.of(
              table.source().rows(),
              table.destination().rows(),
              table.onlyInSource(),
              table.onlyInDestination(),
              table.different())
          .forEach(count -> cells.add(compared ? Words.number(count) : "-"));
      summary.add(cells);
    }
    summary.print(out);
    for (TableDiff table : diff.tables()) {
      printColumns(table, out);
      printRows(table, out);
    }
  }

  private static void printColumns(TableDiff table, PrintWriter out) {
    List<String> parts = new ArrayList<>();
    table
        .columns()
        .forEach((column, rows) -> parts.add(column + " (" + Words.count(rows, "row") + ")"));
    table.source().unmatchedColumns().forEach(column -> parts.add(column + " (only in source)"));
    table
        .destination()
        .unmatchedColumns()
        .forEach(column -> parts.add(column + " (only in destination)"));
    if (!parts.isEmpty()) {
      out.println();
      out.println(Output.printable(table.table() + " differs in: " + String.join(", ", parts)));
    }
  }

  private static void printRows(TableDiff table, PrintWriter out) {
    if (table.rows().isEmpty()) {
      return;
    }
    TextTable lines = new TextTable().left("key", "column", "source", "destination");
    for (TableDiff.Row row : table.rows()) {
      String key = describe(row.key());
      Map<String, @Nullable String> source = row.source();
      Map<String, @Nullable String> destination = row.destination();
      if (source == null || destination == null) {
        lines.add(List.of(key, "(row)", wholeRow(source), wholeRow(destination)));
      } else {
        source.forEach(
            (column, value) -> {
              String other = destination.get(column);
              lines.add(List.of(key, column, beside(value, other), beside(other, value)));
            });
      }
    }
    long all = table.different() + table.onlyInSource() + table.onlyInDestination();
    out.println();
    out.println(
        Output.printable(table.table())
            + ": "
            + Words.number(table.rows().size())
            + " of "
            + Words.count(all, "differing row")
            + (table.rows().size() < all ? ". --limit shows more, and --out writes all." : "."));
    lines.print(out);
  }

  private static String wholeRow(@Nullable Map<String, @Nullable String> values) {
    if (values == null) {
      return "(absent)";
    }
    return values.isEmpty() ? "(present)" : Words.shorten(describe(values), WIDEST_VALUE);
  }

  private static String describe(Map<String, @Nullable String> values) {
    List<String> parts = new ArrayList<>();
    values.forEach((column, value) -> parts.add(column + "=" + shown(value)));
    return String.join(" ", parts);
  }

  /** Shortens a long value to the part in which it starts to differ from the other side's. */
  private static String beside(@Nullable String value, @Nullable String other) {
    if (value == null
        || other == null
        || Math.max(value.length(), other.length()) <= WIDEST_VALUE) {
      return shown(value == null ? null : Words.shorten(value, WIDEST_VALUE));
    }
    int same = Arrays.mismatch(value.codePoints().toArray(), other.codePoints().toArray());
    int skipped = Math.max(0, same - WIDEST_VALUE / 2);
    return shown(
        (skipped > 0 ? "…" : "")
            + Words.shorten(value.substring(value.offsetByCodePoints(0, skipped)), WIDEST_VALUE));
  }

  /** Quotes a text that could be taken for NULL, or whose spaces would not show. */
  private static String shown(@Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    return value.isEmpty() || value.equals("NULL") || !value.equals(value.strip())
        ? '"' + value + '"'
        : value;
  }
}
