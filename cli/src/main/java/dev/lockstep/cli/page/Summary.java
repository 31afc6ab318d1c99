package dev.lockstep.cli.page;

import dev.lockstep.text.Words;
import java.time.Instant;
import java.util.List;

/** The top of the page: a headline, the number of each verdict, and a row for each table. */
final class Summary {
  static final String TOP = "summary";

  private Summary() {}

  /** Anchors use the table's position, so that no table name ends up in a link. */
  static String anchor(int position) {
    return "table-" + (position + 1);
  }

  static String headline(List<TableView> tables) {
    long troubled =
        tables.stream()
            .filter(t -> t.displayStatus().compareTo(DisplayStatus.SYNC_FAILED) <= 0)
            .count();
    long unchecked = count(tables, DisplayStatus.NONE);
    String of = " of " + Words.count(tables.size(), "table");
    if (tables.isEmpty()) {
      return "No tables";
    } else if (troubled > 0) {
      return Words.number(troubled) + of + (troubled == 1 ? " needs" : " need") + " attention";
    } else if (unchecked > 0) {
      return Words.number(unchecked) + of + " not checked yet";
    }
    long waiting = count(tables, DisplayStatus.WARN);
    return waiting > 0
        ? Words.number(waiting) + of + " with a warning"
        : Words.number(tables.size()) + of + " passed the last check";
  }

  static void write(Html html, List<TableView> tables, Instant now) {
    html.open("header", "id", TOP)
        .element("p", "Lockstep · " + PageText.time(now) + " · all times in UTC", "class", "soft")
        .element("h1", headline(tables))
        .open("ul", "class", "totals");
    for (DisplayStatus displayStatus : DisplayStatus.values()) {
      long count = count(tables, displayStatus);
      if (count > 0) {
        displayStatus.badge(html.open("li"));
        html.element("b", Words.number(count)).close();
      }
    }
    html.close().close();
    if (tables.isEmpty()) {
      return;
    }
    html.open("div", "class", "card summary").open("table", "aria-label", "Tables, worst first");
    html.open("tr")
        .element("th", "Verdict")
        .element("th", "Table")
        .element("th", "Differences", "class", "wide")
        .element("th", "Checked", "class", "wide number")
        .element("th", "Lag", "class", "number")
        .close();
    for (int at = 0; at < tables.size(); at++) {
      row(html, tables.get(at), anchor(at), now);
    }
    html.close().close();
  }

  private static void row(Html html, TableView view, String anchor, Instant now) {
    view.displayStatus().badge(html.open("tr").open("td"));
    html.close().open("td").element("a", view.table(), "href", "#" + anchor);
    if (view.syncFailed()) {
      html.element("span", "last sync failed", "class", "flag fail");
    }
    String differences = view.lastCheck().map(PageText::differences).orElse(PageText.NOTHING);
    String checked =
        view.lastCheck()
            .map(check -> PageText.since(check.startedAt(), now) + " ago")
            .orElse("never");
    String lag = view.lastSync().map(time -> PageText.since(time, now)).orElse(PageText.NOTHING);
    html.close()
        .element("td", differences, "class", "wide")
        .element("td", checked, "class", "wide number")
        .element("td", lag, "class", "number")
        .close();
  }

  private static long count(List<TableView> tables, DisplayStatus displayStatus) {
    return tables.stream().filter(table -> table.displayStatus() == displayStatus).count();
  }
}
