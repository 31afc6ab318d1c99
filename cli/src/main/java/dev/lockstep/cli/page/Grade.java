package dev.lockstep.cli.page;

import dev.lockstep.TableCheck;
import java.util.Locale;

/** A verdict, or the lack of one, as the page shows it. The worst comes first. */
enum Grade {
  FAIL(Mark.CROSS),
  ERROR(Mark.SQUARE),
  WARN(Mark.TRIANGLE),
  NONE(Mark.DASH),
  PASS(Mark.TICK);

  private final Mark mark;

  Grade(Mark mark) {
    this.mark = mark;
  }

  static Grade of(TableCheck check) {
    return switch (check.verdict()) {
      case FAIL -> FAIL;
      case ERROR -> ERROR;
      case WARN -> WARN;
      case PASS -> PASS;
    };
  }

  Mark mark() {
    return mark;
  }

  String label() {
    return this == NONE ? "Unchecked" : name();
  }

  /** The style sheet's class for its colours. */
  String tone() {
    return name().toLowerCase(Locale.ROOT);
  }

  void badge(Html html) {
    mark.inline(html.open("span", "class", "badge " + tone()));
    html.text(label()).close();
  }
}
