package dev.lockstep.cli.page;

import dev.lockstep.SyncResult;
import dev.lockstep.text.Words;
import java.util.List;

/** A stacked bar for each run, with a mark on a failed run and on a heal or a repair. */
final class RunChart {
  private static final int TOP = 20;
  private static final int BASE = 110;
  private static final int MIN_BAR_HEIGHT = 2;
  private static final int OUTLIER = 8;
  private static final List<String> SERIES = List.of("inserted", "updated", "deleted");

  private final Html html;
  private final ChartSlots slots;
  private final long scale;

  private RunChart(Html html, List<SyncResult> runs) {
    this.html = html;
    this.slots = new ChartSlots(runs.size());
    this.scale = scale(runs);
  }

  /**
   * Must be called once per page. The SVG has zero size instead of being hidden, because patterns
   * in a hidden SVG cannot be used.
   */
  static void definePatterns(Html html) {
    html.open("svg", "class", "patterns", "width", 0, "height", 0, "aria-hidden", true)
        .open(
            "pattern",
            "id",
            "hatch",
            "width",
            4,
            "height",
            4,
            "patternUnits",
            "userSpaceOnUse",
            "patternTransform",
            "rotate(45)")
        .empty("rect", "class", "hatch", "width", 2, "height", 4)
        .close()
        .close();
  }

  /** The runs must be newest first. */
  static void write(Html html, List<SyncResult> runs) {
    if (!runs.isEmpty()) {
      new RunChart(html, runs).draw(runs);
    }
  }

  /**
   * Returns the top of the y axis. One run far above the rest, such as a first load, does not count
   * and is drawn as a broken bar.
   */
  private static long scale(List<SyncResult> runs) {
    long[] totals = runs.stream().mapToLong(RunChart::total).filter(n -> n > 0).sorted().toArray();
    int last = totals.length - 1;
    if (last > 1 && totals[last] / OUTLIER > totals[last - 1]) {
      last--;
    }
    long highest = last < 0 ? 1 : totals[last];
    long step = 2;
    while (highest > step * 5) {
      step *= 10;
    }
    return (highest + step - 1) / step * step;
  }

  private static long total(SyncResult run) {
    return run.inserted() + run.updated() + run.deleted();
  }

  private void draw(List<SyncResult> runs) {
    String title =
        "Rows changed in the last " + (runs.size() == 1 ? "run" : Words.count(runs.size(), "run"));
    ChartSlots.openChart(html, title, BASE + 20);
    for (int half = 0; half <= 2; half++) {
      int y = BASE - half * (BASE - TOP) / 2;
      html.empty("line", "x2", "100%", "y1", y + 0.5, "y2", y + 0.5)
          .element(
              "text", PageText.brief(scale / 2 * half), "x", -6, "y", y + 4, "text-anchor", "end");
    }
    for (int age = 0; age < runs.size(); age++) {
      run(runs.get(age), age);
    }
    slots.dates(html, BASE + 17, runs.get(runs.size() - 1).startedAt(), runs.get(0).startedAt());
    html.close();
    legend(runs);
    html.close();
  }

  private void run(SyncResult run, int age) {
    long[] counts = {run.inserted(), run.updated(), run.deleted()};
    double pixelsPerRow = (double) (BASE - TOP) / Math.max(scale, total(run));
    int y = BASE;
    for (int series = 0; series < counts.length; series++) {
      if (counts[series] > 0) {
        int height = Math.max(MIN_BAR_HEIGHT, (int) Math.round(counts[series] * pixelsPerRow));
        y -= height;
        bar(SERIES.get(series), age, y, height);
      }
    }
    boolean broken = total(run) > scale;
    if (broken) {
      html.empty(
              "line",
              "class",
              "break",
              "x1",
              slots.barLeft(age),
              "x2",
              slots.barRight(age),
              "y1",
              TOP + 16,
              "y2",
              TOP + 12)
          .element(
              "text",
              PageText.brief(total(run)),
              "x",
              slots.centre(age),
              "y",
              y - 6,
              "text-anchor",
              "middle");
    }
    int above = y - (broken ? 24 : 9);
    if (run.status() != SyncResult.Status.OK) {
      Icon.CROSS.at(html, slots.centre(age), above);
      above -= 14;
    }
    if (TableView.isHealOrRepair(run)) {
      Icon.DIAMOND.at(html, slots.centre(age), above);
    } else if (total(run) == 0 && run.status() == SyncResult.Status.OK) {
      bar("idle", age, BASE - 1, 1);
    }
    String what = PageText.time(run.startedAt()) + " " + PageText.lower(run.event());
    slots.tip(html, age, BASE, what + ": " + PageText.outcome(run));
  }

  private void bar(String series, int age, int y, int height) {
    html.empty(
        "rect",
        "class",
        series,
        "x",
        slots.barLeft(age),
        "y",
        y,
        "width",
        slots.barWidth(),
        "height",
        height);
  }

  private void legend(List<SyncResult> runs) {
    html.open("ul", "class", "legend");
    for (String series : SERIES) {
      html.open("li").open("svg", "width", 12, "height", 12, "aria-hidden", true);
      html.empty("rect", "class", series, "width", 12, "height", 12).close().text(series).close();
    }
    if (runs.stream().anyMatch(run -> run.status() != SyncResult.Status.OK)) {
      Icon.CROSS.inline(html.open("li"));
      html.text("failed").close();
    }
    if (runs.stream().anyMatch(TableView::isHealOrRepair)) {
      Icon.DIAMOND.inline(html.open("li"));
      html.text("heal or repair").close();
    }
    html.close();
  }
}
