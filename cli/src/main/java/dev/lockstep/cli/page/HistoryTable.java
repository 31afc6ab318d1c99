package dev.lockstep.cli.page;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Renders the charts' data as a collapsed table, for screen readers and touch screens. */
final class HistoryTable {
  private record Row(Instant time, String event, String outcome, @Nullable String error) {}

  private HistoryTable() {}

  static void write(Html html, TableView view) {
    List<Row> rows = new ArrayList<>();
    for (TableCheck check : view.checks()) {
      String outcome = check.verdict() + ", differences: " + PageText.differences(check);
      rows.add(new Row(check.startedAt(), "check", outcome, check.error()));
    }
    for (SyncResult run : view.runs()) {
      rows.add(
          new Row(
              run.startedAt(), PageText.lower(run.event()), PageText.outcome(run), run.error()));
    }
    if (rows.isEmpty()) {
      return;
    }
    rows.sort(Comparator.comparing(Row::time).reversed());
    html.open("details")
        .element("summary", "Runs and checks as a table")
        .open("table", "class", "past");
    html.open("tr").element("th", "Started").element("th", "Event").element("th", "Result").close();
    for (Row row : rows) {
      html.open("tr")
          .element("td", PageText.time(row.time()))
          .element("td", row.event())
          .element("td", row.outcome() + (row.error() == null ? "" : ". " + row.error()))
          .close();
    }
    html.close().close();
  }
}
