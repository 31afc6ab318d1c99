package dev.lockstep.cli.page;

import dev.lockstep.CaptureStatus;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableStatus;
import dev.lockstep.text.Words;
import java.time.Instant;
import java.util.Optional;

/** Renders the section of the page for one table. */
record TableSection(Html html, TableView view, Instant now) {
  void write(String anchor) {
    html.open("section", "class", "card", "id", anchor).open("header").element("h2", view.table());
    view.displayStatus().badge(html);
    html.element("a", "Summary", "href", "#" + Summary.TOP).close();
    facts();
    Optional<SyncResult> lastRepair =
        view.runs().stream().filter(TableView::isHealOrRepair).findFirst();
    view.lastCheck().ifPresent(this::notes);
    view.lastRun().ifPresent(this::notes);
    lastRepair.filter(this::isCurrent).ifPresent(this::notes);
    view.lastCheck()
        .filter(check -> check.verdict() != TableCheck.Verdict.ERROR)
        .ifPresent(check -> new CheckDetails(html).write(check));
    lastRepair.ifPresent(run -> new CheckDetails(html).deletedKeys(run));
    RunChart.write(html, view.runs());
    VerdictChart.write(html, view.checks());
    HistoryTable.write(html, view);
    html.close();
  }

  private void facts() {
    html.open("dl", "class", "facts");
    view.lastCheck()
        .map(TableCheck::startedAt)
        .ifPresentOrElse(
            time -> fact("Checked", PageText.since(time, now) + " ago", PageText.time(time)),
            () -> fact("Checked", "never", ""));
    view.lastSync()
        .ifPresentOrElse(
            time -> fact("Lag", PageText.since(time, now), "synced " + PageText.time(time)),
            () -> fact("Lag", PageText.NOTHING, "no successful sync on record"));
    Optional<CaptureStatus> capture = Optional.ofNullable(view.status()).map(TableStatus::capture);
    fact(
        capture.isPresent() ? "Position" : "Cursor",
        capture.map(CaptureStatus::position).or(view::cursor).orElse("none"),
        Optional.ofNullable(view.status())
            .map(TableStatus::strategy)
            .or(() -> view.lastRun().map(SyncResult::strategy))
            .map(strategy -> "strategy " + strategy)
            .orElse(""));
    capture.ifPresent(this::retainedLog);
    view.lastRun()
        .ifPresentOrElse(
            run -> fact("Last sync", PageText.outcome(run), PageText.time(run.startedAt())),
            () -> fact("Last sync", "none on record", ""));
    html.close();
    TableStatus status = view.status();
    if (status != null && status.loadedRows() > 0) {
      note(
          DisplayStatus.WARN,
          "First load",
          "Unfinished after " + Words.count(status.loadedRows(), "row") + ".");
    }
  }

  private void retainedLog(CaptureStatus capture) {
    Long bytes = capture.retainedBytes();
    if (bytes != null) {
      fact(
          "Log kept",
          Words.number(Math.round(bytes / 1e6)) + " MB",
          capture.slot() == null ? "" : "slot " + capture.slot());
    }
  }

  private void fact(String name, String value, String detail) {
    html.open("div").element("dt", name).open("dd").text(value);
    html.element("span", detail, "class", "soft").close().close();
  }

  /** True if a heal or a repair was part of the last check, or started after it. */
  private boolean isCurrent(SyncResult run) {
    return view.lastCheck()
        .map(
            check ->
                check.runId().equals(run.runId()) || run.startedAt().isAfter(check.startedAt()))
        .orElse(true);
  }

  private void notes(TableCheck check) {
    Optional.ofNullable(check.error())
        .ifPresent(error -> note(DisplayStatus.ERROR, "Check error", error));
    check.warnings().forEach(warning -> note(DisplayStatus.WARN, "Check warning", warning));
  }

  private void notes(SyncResult run) {
    String what = "Last " + PageText.lower(run.event()) + " ";
    Optional.ofNullable(run.error())
        .ifPresent(error -> note(DisplayStatus.FAIL, what + PageText.lower(run.status()), error));
    run.warnings().forEach(warning -> note(DisplayStatus.WARN, what + "warned", warning));
  }

  private void note(DisplayStatus displayStatus, String title, String text) {
    html.open("p", "class", "note " + displayStatus.cssClass())
        .element("b", title + ": ")
        .text(text)
        .close();
  }
}
