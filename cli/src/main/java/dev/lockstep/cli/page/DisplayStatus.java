package dev.lockstep.cli.page;

import dev.lockstep.TableCheck;
import java.util.Locale;

/** A table's status on the page: a verdict, a failed sync, or not checked. Declared worst first. */
enum DisplayStatus {
  FAIL(Icon.CROSS),
  ERROR(Icon.SQUARE),
  SYNC_FAILED(Icon.CROSS),
  WARN(Icon.TRIANGLE),
  NONE(Icon.DASH),
  PASS(Icon.TICK);

  private final Icon icon;

  DisplayStatus(Icon icon) {
    this.icon = icon;
  }

  static DisplayStatus of(TableCheck check) {
    return switch (check.verdict()) {
      case FAIL -> FAIL;
      case ERROR -> ERROR;
      case WARN -> WARN;
      case PASS -> PASS;
    };
  }

  Icon icon() {
    return icon;
  }

  String label() {
    return this == NONE ? "Unchecked" : name().replace('_', ' ');
  }

  /** Returns the CSS class that gives the status its colours. */
  String cssClass() {
    return (this == SYNC_FAILED ? FAIL : this).name().toLowerCase(Locale.ROOT);
  }

  void badge(Html html) {
    icon.inline(html.open("span", "class", "badge " + cssClass()));
    html.text(label()).close();
  }
}
