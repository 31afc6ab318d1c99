package dev.lockstep.cli.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;

/** Renders the whole page. Its Content Security Policy allows only its own style sheet, by hash. */
public final class PageRenderer {
  private PageRenderer() {}

  public static String render(List<TableView> tables, Instant now) {
    List<TableView> worstFirst =
        tables.stream().sorted(Comparator.comparing(TableView::displayStatus)).toList();
    Html html = new Html().open("html", "lang", "en");
    head(html, "Lockstep: " + Summary.headline(tables));
    RunChart.definePatterns(html.open("body"));
    html.open("main");
    Summary.write(html, worstFirst, now);
    for (int at = 0; at < worstFirst.size(); at++) {
      new TableSection(html, worstFirst.get(at), now).write(Summary.anchor(at));
    }
    html.close()
        .element(
            "footer",
            "PASS: equal to the source. WARN: rows are pending or skipped, or something"
                + " was not compared. FAIL: rows differ, or changes are pending and the lag"
                + " exceeds max_lag. ERROR: the check could not run. An orphan is a row that"
                + " the source does not have. Lag is the time since the last successful sync.");
    return html.close().close().toString();
  }

  private static void head(Html html, String title) {
    String css = styleSheet();
    String policy =
        "default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; form-action 'none'"
            .formatted(hash(css));
    html.open("head")
        .empty("meta", "charset", "utf-8")
        .empty("meta", "http-equiv", "Content-Security-Policy", "content", policy)
        .empty("meta", "name", "viewport", "content", "width=device-width, initial-scale=1")
        .element("title", title)
        .style(css)
        .close();
  }

  /** Removes carriage returns, because a browser does so before it computes the hash. */
  private static String styleSheet() {
    try (InputStream in = requireNonNull(PageRenderer.class.getResourceAsStream("page.css"))) {
      return new String(in.readAllBytes(), UTF_8).replace("\r", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String hash(String css) {
    try {
      return Base64.getEncoder()
          .encodeToString(MessageDigest.getInstance("SHA-256").digest(css.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
