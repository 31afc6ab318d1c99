package dev.lockstep.cli.page;

/** A small SVG icon. Each has its own shape, so that colour is not needed to tell them apart. */
enum Icon {
  TICK("open pass", "M-4 0l3 3 5-6"),
  TRIANGLE("warn", "M0-5l5.5 9.5h-11z"),
  CROSS("open fail", "M-4-4l8 8m0-8l-8 8"),
  SQUARE("error", "M-4-4h8v8h-8z"),
  DASH("open none", "M-3 0h6"),
  DIAMOND("heal", "M0-6l6 6-6 6-6-6z");

  private final String classes;
  private final String path;

  Icon(String classes, String path) {
    this.classes = "mark " + classes;
    this.path = path;
  }

  /** Draws the icon in a line of text, beside its label. */
  void inline(Html html) {
    draw(
        html.open("svg", "width", 12, "height", 12, "viewBox", "-6 -6 12 12", "aria-hidden", true));
  }

  /** Draws the icon in a chart, centred on a point. */
  void at(Html html, String x, int y) {
    draw(html.open("svg", "x", x, "y", y));
  }

  private void draw(Html svg) {
    svg.empty("path", "class", classes, "d", path).close();
  }
}
