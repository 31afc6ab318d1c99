package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Delimiters, encodings, line ends, titles and footers. */
final class CsvLayoutTest extends DuckDbInbox {
  private static final String CLEAN = "id,name,amount\n1,José €,1.50\n2,\"\",\n3,\"a\nb\",-20\n";

  static Stream<Arguments> sameTable() throws IOException {
    String semicolons = CLEAN.replace(',', ';');
    return Stream.of(
        saved("clean", CLEAN, UTF_8, ""),
        saved("tabs", CLEAN.replace(',', '\t'), UTF_8, ""),
        saved("bars", CLEAN.replace(',', '|'), UTF_8, ""),
        saved("sep line", "\uFEFFsep=:\r\n" + CLEAN.replace(',', ':'), UTF_8, ""),
        saved(
            "UTF-16 with a mark",
            "\uFEFF" + CLEAN.replace(',', '\t'),
            Charset.forName("UTF-16LE"),
            ""),
        saved("CR", CLEAN.replaceAll("(?<!\"a)\n", "\r"), UTF_8, ""),
        saved("mixed line ends", CLEAN.replace("50\n", "50\r\n"), UTF_8, ""),
        saved("blank lines", "\n" + CLEAN.replace("50\n", "50\n  \n\n") + "\n\n", UTF_8, ""),
        saved("bare separators below", CLEAN + ",,\n,,\n", UTF_8, ""),
        saved(
            "bare separators within",
            CLEAN.replace("50\n", "50\n,,\n"),
            UTF_8,
            "line 3 has no values"),
        saved(
            "empty columns",
            CLEAN.replaceAll("(?<!\"a)\n", ",,\n").replaceAll("(?m)^(?=[i123])", ","),
            UTF_8,
            ""),
        saved("spaces", CLEAN.replace(",", ", "), UTF_8, ""),
        saved(
            "padded names",
            CLEAN.replace("id,name,amount", " id ,name\u00A0,\"amount \""),
            UTF_8,
            ""),
        saved("title", "Sales, by day\n\n" + semicolons, UTF_8, "line 3 is taken for the header"),
        saved("padded title", "Sales,,\n" + CLEAN, UTF_8, "starting with \"Sales\""),
        saved("export details", "By,Ann\nOn,2026-03-04\n\n" + CLEAN, UTF_8, "2 rows above"),
        saved("totals", CLEAN + "Total,,-18.50\n", UTF_8, "line 6 is a totals row"),
        argumentSet("gzip", "t.CSV.gz", gzip(semicolons), ""),
        argumentSet("gzip with totals", "t.csv.GZ", gzip(CLEAN + "Sum,,-18.5"), "totals row"));
  }

  private static Arguments saved(String how, String text, Charset charset, String warning) {
    return argumentSet(how, "t.csv", text.getBytes(charset), warning);
  }

  @ParameterizedTest
  @MethodSource
  void sameTable(String name, byte[] content, String warning) throws IOException {
    write(name, content);

    Outcome outcome = sync(table("t")).counted(inserted(3));

    if (warning.isEmpty()) {
      outcome.didNotWarn();
    } else {
      outcome.warnedOnly(name, warning);
    }
    assertTypes("id BIGINT", "name VARCHAR", "amount DECIMAL(18,2)");
    assertRows("from t", "1|José €|1.50", "2||NULL", "3|a\nb|-20.00");
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        argumentSet(
            "no header", "1,Ann\n2,Bo\n", List.of("line 1", "looks like data", "header_row")),
        argumentSet("two delimiters fit", "a;b,c\nx;y,z\n", List.of("ambiguous", "delimiter")),
        argumentSet(
            "a wide last row is no header",
            "id,note\n1,a\nw,x,y,z\n",
            List.of("line 3", "4 fields")),
        argumentSet(
            "a title, or one column",
            "tags\na;b\nc;d\n",
            List.of("line 2", "delimiter or header_row")),
        argumentSet(
            "a footer",
            "id,note\n1,\"a\nb\"\n1 row selected\n",
            List.of("line 4", "1 row selected")),
        argumentSet(
            "an open quote",
            "id,note\n1,a\n2,\"b\n3,c\n",
            List.of("line 3", "quote is not closed")),
        argumentSet("nothing", "", List.of("is empty")));
  }

  @ParameterizedTest
  @MethodSource
  void refused(String text, List<String> words) throws IOException {
    write("t.csv", text);

    sync(table("t")).failed("t.csv").failed(words.toArray(String[]::new));

    assertNoTable();
  }

  @Test
  void optionsSettleTheDelimiterAndTheHeader() throws IOException {
    write("t.csv", "made by;Ann\n2025;2026,net\nx;y,z\n");

    sync(table("t").option("delimiter", ";").option("header_row", "2"))
        .counted(inserted(1))
        .didNotWarn();

    assertRows("select \"2025\", \"2026,net\" from t", "x|y,z");
  }

  @Test
  void totalAmongNamesIsLoadedWithAWarning() throws IOException {
    write("t.csv", "company,sales\nShell,5\nTotal,7\n");

    sync(table("t")).counted(inserted(2)).warnedOnly("line 3", "loaded as data");
  }

  @Test
  void oneColumnKeepsTheDelimitersInAFewOfItsValues() throws IOException {
    write("t.csv", "note\na;b\nc\n\"\"\n\nd\n");

    sync(table("t")).warnedOnly("line 5 has no values");

    assertRows("from t", "a;b", "c", "", "d");
  }

  @Test
  void filesOfOneBatchMayBeSavedDifferently() throws IOException {
    write("t/day=1/a.csv", "id,año,amount\n1,é,1.5\n");
    write(
        "t/day=2/b.csv",
        "\uFEFFAMOUNT;AÑO;Id\r\n1.234,5;é;2\r\n".getBytes(Charset.forName("UTF-16LE")));
    write("t/day=3/c.tsv.gz", gzip("año\tid\tamount\né\t3\t2\n"));

    sync(table("t")).counted(inserted(3)).warned("b.csv", "\"1.234,5\"", "read as 1234.5");

    assertRows("from t", "1|é|1.5|1", "2|é|1234.5|2", "3|é|2.0|3");
  }

  @Test
  void txtIsReadOnlyWhenItIsAskedFor() throws IOException {
    write("t/export.txt", "id\tname\n1\ta\n");
    write("t/rows.csv", "id,name\n2,b\n");

    sync(table("t")).counted(inserted(1)).warned("export.txt is not read");
    sync(table("u").option("source_table", "t/*.txt")).counted(inserted(1));

    assertRows("from u", "1|a");
  }

  @Test
  void gzipThatIsCutShortOrMisnamedIsRefused() throws IOException {
    byte[] whole = gzip(CLEAN);
    write("t.csv.gz", Arrays.copyOf(whole, whole.length - 6));
    write("u.csv", whole);

    sync(table("t")).failed("t.csv.gz", "Cannot read");
    sync(table("u")).failed("u.csv", "compressed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "delimiter|;;",
        "delimiter|\"",
        "encoding|klingon",
        "decimal_mark|;",
        "quote|ab",
        "date_format|dd/mm/yyyy",
        "date_format|DD/MM/YYYY",
        "date_format|%d/%m/%Y",
        "date_format|dd/MM/yyyy hh:mm"
      })
  void optionThatNoFileCouldFollowIsNamed(String option, String value) {
    assertThat(sync(table("t").option(option, value)).failed(option).result().error())
        .doesNotContain("no file or folder");
  }

  @Test
  void partitionFoldersGiveTheSameTextsToFilesThatNeedACopy() throws IOException {
    for (String name : List.of("plain", "spelled")) {
      String rows = name.equals("plain") ? "id,day\n%s,2026-01-31\n" : "id,day\n%s,31/01/2026\n";
      write(name + "/Shop=%4EULL/a.csv", rows.formatted(1));
      write(name + "/shop=NULL/a.csv", rows.formatted(2));
      write(name + "/shop=a%20b+c/a.csv", rows.formatted(3));
      write(name + "/shop=null/a.csv", rows.formatted(4));

      sync(table(name)).counted(inserted(4));

      assertRows(
          "select id, day, coalesce(\"Shop\", 'absent') from " + name,
          "1|2026-01-31|NULL",
          "2|2026-01-31|absent",
          "3|2026-01-31|a b+c",
          "4|2026-01-31|null");
    }
  }
}
