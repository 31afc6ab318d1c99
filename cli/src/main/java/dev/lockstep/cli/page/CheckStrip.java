package dev.lockstep.cli.page;

import dev.lockstep.TableCheck;
import java.util.List;

/** Draws the verdicts of past checks as a row of icons. */
final class CheckStrip {
  private static final int HEIGHT = 20;

  private CheckStrip() {}

  /** The checks must be newest first. A single check is not drawn, since the badge shows it. */
  static void write(Html html, List<TableCheck> checks) {
    if (checks.size() < 2) {
      return;
    }
    Slots slots = new Slots(checks.size());
    String title = "Verdicts of the last " + checks.size() + " checks";
    Slots.openChart(html, title, HEIGHT + 20);
    html.empty("line", "x2", "100%", "y1", HEIGHT + 0.5, "y2", HEIGHT + 0.5);
    for (int age = 0; age < checks.size(); age++) {
      TableCheck check = checks.get(age);
      Grade.of(check).icon().at(html, slots.centre(age), HEIGHT / 2);
      slots.tip(html, age, HEIGHT, Wording.time(check.startedAt()) + " " + check.verdict());
    }
    slots.dates(
        html, HEIGHT + 17, checks.get(checks.size() - 1).startedAt(), checks.get(0).startedAt());
    html.close().open("ul", "class", "legend");
    for (Grade displayStatus : checks.stream().map(Grade::of).distinct().sorted().toList()) {
      displayStatus.icon().inline(html.open("li"));
      html.text(displayStatus.label()).close();
    }
    html.close().close();
  }
}
