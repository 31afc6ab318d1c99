package dev.lockstep.cli.page;

import java.time.Instant;

/**
 * Divides a chart's width into equal slots, with the newest on the right. Horizontal positions are
 * percentages and heights are pixels, so a chart fits any screen without stretching its text.
 */
record ChartSlots(int count) {
  private static final double MAX_BAR_WIDTH = 4;

  /** Age 0 is the newest. */
  String centre(int age) {
    return percent(middle(age));
  }

  String barLeft(int age) {
    return percent(middle(age) - bar() / 2);
  }

  String barRight(int age) {
    return percent(middle(age) + bar() / 2);
  }

  String barWidth() {
    return percent(bar());
  }

  /** Writes a chart's heading, and opens a div and an SVG element that the caller must close. */
  static void openChart(Html html, String title, int height) {
    html.element("h3", title).open("div", "class", "plot");
    html.open(
        "svg",
        "class",
        "chart",
        "width",
        "100%",
        "height",
        height,
        "role",
        "img",
        "aria-label",
        title);
  }

  /** Adds a tooltip that covers one slot. */
  void tip(Html html, int age, int height, String text) {
    String left = percent(middle(age) - 50.0 / count);
    html.open(
        "rect", "class", "slot", "x", left, "width", percent(100.0 / count), "height", height);
    html.element("title", text).close();
  }

  void dates(Html html, int y, Instant oldest, Instant newest) {
    if (count == 1) {
      html.element("text", PageText.time(newest), "x", "50%", "y", y, "text-anchor", "middle");
    } else {
      html.element("text", PageText.time(oldest), "y", y)
          .element("text", PageText.time(newest), "x", "100%", "y", y, "text-anchor", "end");
    }
  }

  private double middle(int age) {
    return 100 * (count - age - 0.5) / count;
  }

  private double bar() {
    return Math.min(MAX_BAR_WIDTH, 64.0 / count);
  }

  private static String percent(double value) {
    return Math.round(value * 100) / 100.0 + "%";
  }
}
