package dev.lockstep.cli.page;

import dev.lockstep.TableCheck;
import java.util.List;

/** Draws the verdicts of past checks as a row of icons. */
final class VerdictChart {
  private static final int HEIGHT = 20;

  private VerdictChart() {}

  /** The checks must be newest first. A single check is not drawn, since the badge shows it. */
  static void write(Html html, List<TableCheck> checks) {
    if (checks.size() < 2) {
      return;
    }
    ChartSlots slots = new ChartSlots(checks.size());
    String title = "Verdicts of the last " + checks.size() + " checks";
    ChartSlots.openChart(html, title, HEIGHT + 20);
    html.empty("line", "x2", "100%", "y1", HEIGHT + 0.5, "y2", HEIGHT + 0.5);
    for (int age = 0; age < checks.size(); age++) {
      TableCheck check = checks.get(age);
      DisplayStatus.of(check).icon().at(html, slots.centre(age), HEIGHT / 2);
      slots.tip(html, age, HEIGHT, PageText.time(check.startedAt()) + " " + check.verdict());
    }
    slots.dates(
        html, HEIGHT + 17, checks.get(checks.size() - 1).startedAt(), checks.get(0).startedAt());
    html.close().open("ul", "class", "legend");
    for (DisplayStatus displayStatus :
        checks.stream().map(DisplayStatus::of).distinct().sorted().toList()) {
      displayStatus.icon().inline(html.open("li"));
      html.text(displayStatus.label()).close();
    }
    html.close().close();
  }
}
