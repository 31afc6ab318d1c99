package dev.lockstep.lake.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes a workbook from the markup of its cells, so that a test says exactly what is stored. */
final class Xlsx {
  private static final String MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
  private static final String LINKS =
      "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

  private final Map<String, String> parts = new LinkedHashMap<>();
  private final StringBuilder sheets = new StringBuilder();
  private final StringBuilder links = new StringBuilder();
  private final StringBuilder codes = new StringBuilder();
  private final StringBuilder styles = new StringBuilder("<xf numFmtId='0'/>");
  private final List<String> strings = new ArrayList<>();
  private int styleCount = 1;
  private boolean since1904;

  Xlsx since1904() {
    since1904 = true;
    return this;
  }

  /** A shared string. */
  String text(String text) {
    return richText("<t xml:space='preserve'>" + text + "</t>");
  }

  String richText(String runs) {
    strings.add("<si>" + runs + "</si>");
    return "<c t='s'><v>" + (strings.size() - 1) + "</v></c>";
  }

  String texts(String... texts) {
    return Stream.of(texts).map(this::text).collect(joining());
  }

  static String number(Object stored) {
    return "<c><v>" + stored + "</v></c>";
  }

  /** A number in a built-in format. */
  String number(Object stored, int format) {
    styles.append("<xf numFmtId='" + format + "'/>");
    return "<c s='" + styleCount++ + "'><v>" + stored + "</v></c>";
  }

  String number(Object stored, String formatCode) {
    int id = 200 + styleCount;
    codes.append("<numFmt numFmtId='" + id + "' formatCode='" + formatCode + "'/>");
    return number(stored, id);
  }

  /** Adds a visible sheet with these rows of cells. */
  Xlsx sheet(String name, String... rows) {
    return sheet(name, "visible", List.of(rows), "");
  }

  Xlsx sheet(String name, String state, List<String> rows, String after) {
    String part = "worksheets/sheet" + parts.size() + ".xml";
    sheets.append(
        "<sheet name='%s' sheetId='%s' state='%s' r:id='%s'/>"
            .formatted(name, parts.size() + 1, state, part));
    links.append(link(part, "worksheet"));
    String data = rows.stream().map(row -> "<row>" + row + "</row>").collect(joining());
    parts.put("xl/" + part, element("worksheet", "<sheetData>" + data + "</sheetData>" + after));
    return this;
  }

  /** Puts text before the root element of each sheet so far. */
  Xlsx withProlog(String prolog) {
    parts.replaceAll((name, xml) -> prolog + xml);
    return this;
  }

  byte[] bytes() throws IOException {
    parts.put("_rels/.rels", relationships(link("xl/workbook.xml", "officeDocument")));
    parts.put(
        "xl/_rels/workbook.xml.rels",
        relationships(
            links + link("styles.xml", "styles") + link("/xl/sharedStrings.xml", "sharedStrings")));
    parts.put(
        "xl/workbook.xml",
        element(
            "workbook",
            "<workbookPr date1904='" + since1904 + "'/><sheets>" + sheets + "</sheets>"));
    parts.put(
        "xl/styles.xml",
        element(
            "styleSheet",
            "<numFmts>%s</numFmts><cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs>%s</cellXfs>"
                .formatted(codes, styles)));
    parts.put("xl/sharedStrings.xml", element("sst", String.join("", strings)));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, String> part : parts.entrySet()) {
        zip.putNextEntry(new ZipEntry(part.getKey()));
        zip.write(part.getValue().getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  private static String element(String name, String content) {
    return "<%1$s xmlns='%2$s' xmlns:r='%3$s'>%4$s</%1$s>".formatted(name, MAIN, LINKS, content);
  }

  private static String link(String target, String type) {
    return "<Relationship Id='%1$s' Target='%1$s' Type='%2$s/%3$s'/>"
        .formatted(target, LINKS, type);
  }

  private static String relationships(String links) {
    return "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>"
        + links
        + "</Relationships>";
  }
}
