package dev.lockstep.cli.page;

import static java.util.stream.Collectors.joining;

import dev.lockstep.Difference;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.state.DifferenceRecord;
import dev.lockstep.state.RunRecord;
import dev.lockstep.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Renders a check's counts and sample keys, and the keys that a heal or a repair deleted. */
record CheckDetails(Html html) {
  private static final int MAX_SAMPLES_PER_KIND = 10;
  private static final int MAX_DELETED_KEYS = 50;

  void write(TableCheck check) {
    html.open("dl", "class", "counts");
    count("Source rows", check.sourceRows(), "");
    count("Destination rows", check.destinationRows(), "");
    count("Orphans", check.orphans(), DisplayStatus.FAIL.cssClass());
    count("Missing", check.missing(), DisplayStatus.FAIL.cssClass());
    count("Stale", check.stale(), DisplayStatus.FAIL.cssClass());
    count("Duplicates", check.duplicates(), DisplayStatus.FAIL.cssClass());
    count("Pending", check.pending(), DisplayStatus.WARN.cssClass());
    count("Skipped", check.skipped(), DisplayStatus.WARN.cssClass());
    count("Healed", check.healed(), "heal");
    html.close();
    if (check.unloadedFiles() > 0) {
      String files = Words.count(check.unloadedFiles(), "file");
      html.element("p", files + " not loaded yet.", "class", "note warn");
    }
    if (check.uncomparedRows() > 0) {
      html.element("p", "Not compared: " + Words.count(check.uncomparedRows(), "stored row") + ".");
    }
    if (!check.uncomparedColumns().isEmpty()) {
      html.element("h3", "Columns not compared")
          .element("p", String.join(", ", check.uncomparedColumns()));
    }
    staleColumns(check.staleColumns());
    samples(check.samples());
  }

  private void count(String name, long count, String cssClass) {
    html.open("div", "class", count == 0 ? "zero" : cssClass)
        .element("dt", name)
        .element("dd", Words.number(count))
        .close();
  }

  private void staleColumns(Map<String, Long> columns) {
    if (!columns.isEmpty()) {
      String list =
          columns.entrySet().stream()
              .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
              .map(column -> column.getKey() + " (" + Words.count(column.getValue(), "row") + ")")
              .collect(joining(", "));
      html.element("h3", "Columns that differ").element("p", list);
    }
  }

  private void samples(List<Difference> samples) {
    if (samples.isEmpty()) {
      return;
    }
    boolean columns = samples.stream().anyMatch(sample -> !sample.columns().isEmpty());
    html.element("h3", "Sample keys").open("table", "class", "samples");
    html.open("tr").element("th", "Difference").element("th", "Key");
    (columns ? html.element("th", "Columns") : html).close();
    Map<String, Integer> shown = new HashMap<>();
    for (Difference sample : samples) {
      if (shown.merge(DifferenceRecord.group(sample), 1, Integer::sum) <= MAX_SAMPLES_PER_KIND) {
        html.open("tr")
            .element(
                "td",
                PageText.lower(sample.kind())
                    + (sample.pending() ? ", pending" : sample.skipped() ? ", skipped" : ""));
        html.open("td").element("code", DifferenceRecord.describeKey(sample)).close();
        (columns ? html.element("td", String.join(", ", sample.columns())) : html).close();
      }
    }
    html.close();
  }

  void deletedKeys(SyncResult run) {
    List<Difference> keys = RunRecord.deletedKeys(run);
    if (keys.isEmpty() || run.deleted() == 0) {
      return;
    }
    String title =
        "The %s of %s deleted %s"
            .formatted(
                PageText.lower(run.event()),
                PageText.time(run.startedAt()),
                Words.count(run.deleted(), "row"));
    List<Difference> shown = keys.subList(0, Math.min(keys.size(), MAX_DELETED_KEYS));
    html.open("details").element("summary", title);
    html.element("code", shown.stream().map(DifferenceRecord::describeKey).collect(joining("; ")));
    if (run.deleted() > shown.size()) {
      html.text(" and " + Words.number(run.deleted() - shown.size()) + " more");
    }
    html.close();
  }
}
