package dev.lockstep.cli.page;

import static dev.lockstep.cli.page.Views.NOW;
import static dev.lockstep.cli.page.Views.checked;
import static dev.lockstep.cli.page.Views.unchecked;
import static dev.lockstep.testing.Results.check;
import static dev.lockstep.testing.Results.ended;
import static dev.lockstep.testing.Results.heal;
import static dev.lockstep.testing.Results.orphan;
import static dev.lockstep.testing.Results.run;
import static dev.lockstep.testing.Results.uncompared;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Difference;
import dev.lockstep.SyncResult;
import dev.lockstep.SyncResult.Event;
import dev.lockstep.SyncResult.Status;
import dev.lockstep.TableCheck;
import dev.lockstep.TableCheck.Verdict;
import dev.lockstep.TableStatus;
import dev.lockstep.state.Counts;
import dev.lockstep.state.DifferenceCounts;
import dev.lockstep.state.DifferenceRecord;
import java.io.ByteArrayInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

/** The page is also well-formed XML, which is how these tests read it. */
final class PageRendererTest {
  private static final SyncResult FAILED = ended(Event.SYNC, "t", Status.FAILED, "No source.");

  private record Page(Node root) {
    static Page of(TableView... tables) throws Exception {
      byte[] html = PageRenderer.render(List.of(tables), NOW).getBytes(UTF_8);
      return new Page(
          DocumentBuilderFactory.newInstance()
              .newDocumentBuilder()
              .parse(new ByteArrayInputStream(html)));
    }

    List<Node> nodes(String path) throws Exception {
      NodeList found =
          (NodeList)
              XPathFactory.newInstance().newXPath().evaluate(path, root, XPathConstants.NODESET);
      List<Node> nodes = new ArrayList<>();
      for (int at = 0; at < found.getLength(); at++) {
        nodes.add(found.item(at));
      }
      return nodes;
    }

    List<String> texts(String path) throws Exception {
      return nodes(path).stream().map(Node::getTextContent).toList();
    }

    String fact(String name) throws Exception {
      return texts("//dt[.='" + name + "']/../dd/text()").get(0);
    }

    /** Every element and attribute, without the text between them. */
    List<String> markup() throws Exception {
      return nodes("//* | //@*").stream()
          .map(node -> node.getNodeName() + "=" + node.getNodeValue())
          .toList();
    }
  }

  @Test
  void worstComesFirstAndLinksToItsSection() throws Exception {
    Page page =
        Page.of(
            checked(check("pass", Verdict.PASS, DifferenceCounts.NONE)),
            unchecked("new"),
            checked(check("warn", Verdict.WARN, DifferenceCounts.NONE)),
            checked(check("broken", Verdict.PASS, DifferenceCounts.NONE), FAILED),
            checked(uncompared("error", "No table.")),
            checked(check("fail", Verdict.FAIL, DifferenceCounts.NONE)));

    assertThat(page.texts("//h1")).containsExactly("3 of 6 tables need attention");
    assertThat(page.texts("//td/a"))
        .containsExactly("fail", "error", "broken", "warn", "new", "pass")
        .isEqualTo(page.texts("//h2"));
    assertThat(page.texts("//td/a/@href"))
        .doesNotHaveDuplicates()
        .isEqualTo(page.texts("//section/@id").stream().map(id -> "#" + id).toList());
    assertThat(page.texts("//section/header/span"))
        .containsExactly("FAIL", "ERROR", "SYNC FAILED", "WARN", "Unchecked", "PASS");
  }

  @Test
  void showsWhatTheCheckFound() throws Exception {
    Difference stale =
        new DifferenceRecord(Difference.Kind.STALE, false, Map.of("id", "7"), List.of("price"));
    DifferenceCounts differenceCounts =
        new DifferenceCounts(
            1200, 2, 3, 4, 5, List.of(orphan("42"), stale), Map.of("price", 3L, "name", 1L));

    Page page =
        Page.of(
            checked(
                check("t", Verdict.FAIL, differenceCounts, "Late."),
                FAILED,
                heal("t", List.of(orphan("9")))));

    assertThat(page.texts("//dl[@class='counts']//dd"))
        .containsExactly("1,000", "2,198", "1,200", "2", "3", "4", "5", "0", "0");
    assertThat(page.texts("//table[@class='samples']//td"))
        .containsExactly("orphan", "id=42", "", "stale", "id=7", "price");
    assertThat(page.texts("//section/p"))
        .containsExactly(
            "Check warning: Late.", "Last sync failed: No source.", "price (3 rows), name (1 row)");
    assertThat(page.texts("//details/code")).containsExactly("id=9");
    assertThat(page.fact("Lag")).isEqualTo("1 h 5 min");
  }

  @Test
  void statusAloneShowsTheLastCheckOnce() throws Exception {
    TableCheck last = check("t", Verdict.WARN, DifferenceCounts.NONE);
    TableStatus status =
        new Views.Standing("t", "merge", "1042", 500, null, NOW.minusSeconds(60), last);

    Page page = Page.of(new TableView("t", status, null, List.of(), List.of(last)));

    assertThat(page.fact("Checked")).isEqualTo("5 min ago");
    assertThat(page.fact("Lag")).isEqualTo("1 min");
    assertThat(page.fact("Cursor")).isEqualTo("1042");
    assertThat(page.texts("//section/p")).containsExactly("First load: Unfinished after 500 rows.");
    assertThat(page.texts("//table[@class='past']//td[2]")).containsExactly("check");
  }

  @Test
  void claimsNothingThatIsNotKnown() throws Exception {
    assertThat(Page.of().texts("//h1")).containsExactly("No tables");
    assertThat(Page.of(unchecked("t")).texts("//h1"))
        .containsExactly("1 of 1 table not checked yet");
    assertThat(Page.of(checked(uncompared("t", "No table."))).nodes("//dl[@class='counts']"))
        .isEmpty();
  }

  @Test
  void chartIsToScaleAndBreaksAFirstLoad() throws Exception {
    Page page =
        Page.of(
            unchecked(
                "t",
                FAILED,
                heal("t", List.of(orphan("9"))),
                run(Event.SYNC, "t", new Counts(50, 30, 999, 0, 20)),
                run(Event.SYNC, "t", Counts.inserts(4_400_000))));

    String chart = "//svg[@class='chart']";
    assertThat(page.texts(chart + "/text")).startsWith("0", "50", "100", "4.4M");
    assertThat(page.texts(chart + "/rect[@class!='slot']/@height"))
        .containsExactly("2", "45", "27", "18", "90");
    assertThat(page.texts(chart + "/svg[path/@class='mark open fail']/@x"))
        .containsExactly("87.5%");
    assertThat(page.texts(chart + "/svg[path/@class='mark heal']/@x")).containsExactly("62.5%");
  }

  @Test
  void pastVerdictsAreMarkedNewestOnTheRight() throws Exception {
    Page page = Page.of(Views.saying("t"));

    String strip = "//svg[starts-with(@aria-label, 'Verdicts')]/svg";
    assertThat(page.texts(strip + "/path/@class")).containsExactly("mark open fail", "mark error");
    assertThat(page.texts(strip + "/@x")).containsExactly("75.0%", "25.0%");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<script>alert(1)</script>",
        "\"><img src=x onerror=alert(1)>",
        "</title></svg></style><a href='javascript:x'>",
        "&lt;b&gt; &amp <!-- ]]> %s $1",
        "заказы 注文 😀"
      })
  void usersTextStaysText(String text) throws Exception {
    Page page = Page.of(Views.saying(text));

    assertThat(page.markup()).isEqualTo(Page.of(Views.saying("plain")).markup());
    assertThat(page.texts("//h2")).containsExactly(text);
    assertThat(page.texts("//td/code")).containsExactly(text + "=" + text);
    assertThat(page.texts("//section/p")).contains("Last sync failed: " + text);
  }

  @Test
  void invisibleCharactersAreSpeltOutAndLongTextIsCut() throws Exception {
    String name = "a\0" + (char) 0x202E + (char) 0xD83D;

    assertThat(Page.of(unchecked(name), unchecked("x".repeat(9000))).texts("//h2"))
        .containsExactly("a\\u0000\\u202E\\uD83D", "x".repeat(4000) + "…");
  }

  @Test
  void loadsNothingAndAllowsOnlyItsOwnStyle() throws Exception {
    Page page = Page.of(Views.saying("t"));

    String css = page.texts("//style").get(0);
    byte[] hash = MessageDigest.getInstance("SHA-256").digest(css.getBytes(UTF_8));
    assertThat(page.texts("//meta[@http-equiv='Content-Security-Policy']/@content"))
        .singleElement()
        .asString()
        .startsWith(
            "default-src 'none'; style-src 'sha256-"
                + Base64.getEncoder().encodeToString(hash)
                + "';");
    assertThat(page.nodes("//script | //link | //@src | //@style")).isEmpty();
    assertThat(page.texts("//@href")).allMatch(link -> link.startsWith("#"));
    assertThat(css).doesNotContain("@import").doesNotContainPattern("url\\([^#]");
  }

  @Test
  void twoHundredTablesStayAFewMegabytes() {
    List<SyncResult> runs =
        Collections.nCopies(30, run(Event.SYNC, "t", new Counts(900, 80, 0, 0, 7)));
    List<TableCheck> checks =
        Collections.nCopies(30, check("t", Verdict.PASS, DifferenceCounts.NONE));
    TableView table = new TableView("t", null, null, runs, checks);

    assertThat(PageRenderer.render(Collections.nCopies(200, table), NOW).length())
        .isLessThan(6_000_000);
  }

  @ParameterizedTest
  @CsvSource({"-90, under 1 min", "59, under 1 min", "3599, 59 min", "3600, 1 h", "93600, 1 d 2 h"})
  void spellsASpan(long seconds, String words) {
    assertThat(PageText.since(NOW.minusSeconds(seconds), NOW)).isEqualTo(words);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "999, 999", "1000, 1k", "12345, 12.3k", "999999, 1M", "2500000000, 2.5B"})
  void shortensANumber(long number, String words) {
    assertThat(PageText.brief(number)).isEqualTo(words);
  }
}
