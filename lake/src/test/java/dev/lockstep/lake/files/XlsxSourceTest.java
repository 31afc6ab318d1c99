package dev.lockstep.lake.files;

import static dev.lockstep.lake.files.Xlsx.number;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;

import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class XlsxSourceTest extends DuckDbInbox {
  private final Xlsx book = new Xlsx();

  private Outcome load(String... rows) throws IOException {
    write("t.xlsx", book.sheet("Data", rows).bytes());
    return sync(table("t"));
  }

  @Test
  void noteBelowTheTableIsRefusedOrSkipped() throws IOException {
    load(
            book.texts("name", "n"),
            book.text("Ann") + number("5"),
            book.text("Bo van Dam") + number("6"),
            "",
            book.text("All amounts in euros"))
        .failed("row 5", "footer");

    sync(table("t").option("footer", "skip")).warnedOnly("row 5", "footer");

    assertRows("from t", "Ann|5", "Bo van Dam|6");
  }

  @Test
  void numbersThatAddUpBesideAnEmptyFirstColumnAreData() throws IOException {
    load(
            "<c/>" + book.texts("id", "n"),
            "<c/>" + number("1") + number("1"),
            "<c/>" + number("2") + number("2"),
            "<c/>" + number("3") + number("3"))
        .didNotWarn();

    assertRows("from t", "1|1", "2|2", "3|3");
  }

  @Test
  void numbersAreAsShownAndTextsAsTyped() throws IOException {
    load(
            book.texts("sum", "id", "code", "zip", "share", "ok", "note"),
            number("0.30000000000000004")
                + number("9007199254740993")
                + book.text("007")
                + book.number(501, "00000")
                + book.number("0.15", "0.0 &quot;days&quot;;[Red]0")
                + "<c t='b'><v>1</v></c>"
                + book.richText(
                    "<r><t>a&amp;</t></r><r><t>_x000D_b_x005F_x0041_</t></r><rPh><t>no</t></rPh>"),
            number("1.0999999999999999E-2")
                + number("1E+3")
                + "<c t='inlineStr'><is><t>12</t></is></c><c r='F3' t='b'><v>0</v></c><c r='XFD3'/>")
        .didNotWarn();

    assertTypes(
        "sum DECIMAL(18,3)",
        "id BIGINT",
        "code VARCHAR",
        "zip VARCHAR",
        "share DECIMAL(18,2)",
        "ok BOOLEAN",
        "note VARCHAR");
    assertRows(
        "from t",
        "0.300|9007199254740993|007|00501|0.15|true|a&\rb_x0041_",
        "0.011|1000|12|NULL|NULL|false|NULL");
  }

  @Test
  void datesAreKnownByTheirFormat() throws IOException {
    load(
            book.texts("day", "moment", "clock", "length"),
            book.number(46085, 14)
                + book.number("46085.604166666664", 22)
                + book.number("0.5", 20)
                + book.number("1.25", 46),
            book.number(59, "[$-C0A]d\\-mmm\\-yy;@")
                + book.number(46085, "yyyy-mm-dd h:mm")
                + book.number("0.99998842592592596", "h:mm:ss AM/PM"),
            book.number(61, 57) + "<c t='d'><v>2026-03-04T01:02:03</v></c>",
            book.text("25/03/2026"))
        .counted(inserted(4));

    assertTypes("day DATE", "moment TIMESTAMP", "clock VARCHAR", "length VARCHAR");
    assertRows(
        "select columns(*)::varchar from t",
        "2026-03-04|2026-03-04 14:30:00|12:00:00|30:00:00",
        "1900-02-28|2026-03-04 00:00:00|23:59:59|NULL",
        "1900-03-01|2026-03-04 01:02:03|NULL|NULL",
        "2026-03-25|NULL|NULL|NULL");
  }

  @Test
  void textWithADecimalCommaIsANumberButOtherDigitsStayText() throws IOException {
    load(book.texts("amount", "version"), book.texts("1.234,5", "1.10"), book.texts("7", "1.1"))
        .warned("\"version\"", "stores them as text");

    assertRows("from t", "1234.5|1.10", "7.0|1.1");
  }

  @Test
  void datesMayCountFrom1904() throws IOException {
    book.since1904();

    load(book.text("day"), book.number(0, 14), book.number(44623, 14)).succeeded();

    assertRows("from t", "1904-01-01", "2026-03-04");
  }

  @Test
  void formulasGiveTheirSavedResultsAndErrorsAreNamed() throws IOException {
    load(
            book.texts("n", "label", "ratio"),
            "<c><f>1+1</f><v>2</v></c><c t='str'><f>A1</f><v>n</v></c><c r='C2' t='e'><f>1/0</f><v>#DIV/0!</v></c>",
            "<c><f t='shared' si='0'/><v>3</v></c><c t='str'><f>Z1</f><v></v></c>" + number("0.5"))
        .warned("t.xlsx", "C2", "#DIV/0!");

    assertRows("from t", "2|n|#DIV/0!", "3|NULL|0.5");
  }

  @Test
  void formulaWithoutAResultIsRefused() throws IOException {
    load(book.text("n"), "<c r='A2'><f>1+1</f><v/></c>")
        .failed("t.xlsx", "A2", "without its result");
  }

  @Test
  void mergedTitleIsPassedOverAndMergedDataIsPointedOut() throws IOException {
    List<String> rows =
        List.of(
            book.text("Sales"),
            "",
            "<c/>" + book.texts("Region", "n"),
            "<c/>" + book.text("north") + number(1),
            "<c/><c/>" + number(2),
            "<c/><c/><c/>");
    write(
        "t.xlsx",
        book.sheet(
                "Data",
                "visible",
                rows,
                "<mergeCells><mergeCell ref='A1:C2'/><mergeCell ref='B4:B5'/></mergeCells>")
            .bytes());

    sync(table("t")).warned("row 3 is taken for the header", "Sales").warned("B4:B5", "merged");

    assertRows("select region, n from t", "north|1", "NULL|2");
  }

  @Test
  void severalTablesNeedTheOptionSheet() throws IOException {
    book.sheet("Jan", book.texts("id", "v"), number(1) + number(1))
        .sheet("Feb", book.texts("id", "v"), number(2) + number(2));
    write("t.xlsx", book.bytes());

    sync(table("t")).failed("t.xlsx", "Jan, Feb", "sheet");
    sync(table("t").option("sheet", "Fbe")).failed("t.xlsx", "Did you mean \"Feb\"?");
    sync(table("t").option("sheet", "feb")).didNotWarn();

    assertRows("from t", "2|2");
  }

  @Test
  void emptyHiddenAndNoteSheetsGiveWay() throws IOException {
    book.sheet("Empty")
        .sheet("Read me", book.text("Ask sales"))
        .sheet("Lists", "hidden", List.of(book.texts("a", "b")), "");

    load(book.texts("id", "v"), number(1) + number(2))
        .warnedOnly("Read me, Lists, Data", "Only \"Data\"");

    assertRows("from t", "1|2");
  }

  @Test
  void halfWrittenWorkbookIsNamed() throws IOException {
    write("t.xlsx", Arrays.copyOf(book.sheet("Data", book.text("id")).bytes(), 600));

    sync(table("t")).failed("t.xlsx", "half-written");
  }

  @Test
  void referenceToAMissingTextIsNoEmptyCell() throws IOException {
    load(book.text("id"), "<c t='s'><v>5</v></c>").failed("t.xlsx", "text that it lacks");
  }

  @Test
  void entitiesAreNotExpanded() throws IOException {
    book.sheet("Data", book.text("id"), "<c t='str'><v>&word;</v></c>")
        .withProlog("<!DOCTYPE worksheet [<!ENTITY word 'x'>]>");
    write("t.xlsx", book.bytes());

    sync(table("t")).failed("t.xlsx", "cannot be read");
  }

  @Test
  void textsBeyondThoseHeldInMemoryAreExact() throws IOException {
    List<String> rows = new ArrayList<>(List.of(book.texts("id", "note")));
    Random random = new Random(1);
    List<String> notes = new ArrayList<>();
    for (int id = 0; id < 600; id++) {
      notes.add(book.text(id + "é" + Long.toHexString(random.nextLong()).repeat(2000)));
    }
    for (int id = 599; id >= 0; id -= 7) {
      rows.add(number(id) + notes.get(id));
    }

    load(rows.toArray(String[]::new)).succeeded();

    assertRows(
        "select count(*) from t where note like id || 'é%' and (length(note) - length(id || 'é')) % 2000 = 0",
        "86");
  }
}
