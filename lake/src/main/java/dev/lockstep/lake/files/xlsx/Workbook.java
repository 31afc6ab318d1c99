package dev.lockstep.lake.files.xlsx;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.CountingInputStream;
import dev.lockstep.lake.files.rows.RowSizeGuard;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLStreamException;

/** An open xlsx package: its sheets, its number formats and its texts. Not thread-safe. */
final class Workbook implements AutoCloseable {
  /** A sheet of cells, and the part of the package that holds it. */
  record Sheet(String name, String part, boolean hidden) {}

  /** Markup makes a row, or the list of styles, many times longer than its values. */
  private static final long MAX_XML_BYTES_PER_ROW = 32_000_000;

  private final DataFile file;
  private final ZipFile zip;
  private final long packed;
  private final List<Sheet> sheets = new ArrayList<>();
  private final List<CellFormat> formats = new ArrayList<>();
  private SharedStrings strings;
  private boolean since1904;
  private long unpacked;

  private record Link(String id, String type, String part) {}

  private Workbook(DataFile file) throws IOException {
    this.file = file;
    this.packed = Storage.size(file.path());
    this.zip = new ZipFile(file.local().toFile());
    this.strings = new SharedStrings(file, null);
  }

  static Workbook open(DataFile file) {
    try {
      Workbook book = new Workbook(file);
      try {
        book.load();
        return book;
      } catch (IOException | XMLStreamException | RuntimeException e) {
        book.close();
        throw e;
      }
    } catch (IOException | XMLStreamException | IllegalArgumentException e) {
      throw damaged(file, e);
    }
  }

  static LockstepException damaged(DataFile file, Exception cause) {
    return new LockstepException(
        LockstepException.Kind.REFUSED,
        "%s cannot be read as an xlsx workbook (%s). It may be half-written, protected by a password, or in the older xls format. Save it again as xlsx."
            .formatted(
                file.path(),
                Message.sensitive(String.valueOf(cause.getMessage()).replace('\n', ' '))),
        cause);
  }

  private void load() throws IOException, XMLStreamException {
    String main =
        links("").stream()
            .filter(link -> link.type().equals("officeDocument"))
            .findFirst()
            .orElseThrow(() -> new IOException("it names no workbook"))
            .part();
    Map<String, String> worksheets = new HashMap<>();
    for (Link link : links(main)) {
      switch (link.type()) {
        case "worksheet" -> worksheets.put(link.id(), link.part());
        case "styles" -> loadFormats(link.part());
        case "sharedStrings" ->
            strings =
                new SharedStrings(
                    file, zip.getEntry(link.part()) == null ? null : part(link.part()));
        default -> {}
      }
    }
    try (XmlPart xml = part(main)) {
      for (String name = xml.next("sheets"); name != null; name = xml.next("sheets")) {
        String part = worksheets.get(xml.attribute("id"));
        if (name.equals("workbookPr")) {
          since1904 = xml.attribute("date1904").matches("1|true");
        } else if (name.equals("sheet") && part != null) {
          sheets.add(
              new Sheet(
                  xml.attribute("name"),
                  part,
                  xml.attribute("state").matches("hidden|veryHidden")));
        }
      }
    }
  }

  /** The parts that a part refers to. They are names within the package, never files. */
  private List<Link> links(String from) throws IOException, XMLStreamException {
    String folder = from.substring(0, from.lastIndexOf('/') + 1);
    List<Link> links = new ArrayList<>();
    try (XmlPart xml = part(folder + "_rels/" + from.substring(folder.length()) + ".rels")) {
      while (xml.find("Relationship", "Relationships")) {
        String type = xml.attribute("Type");
        String target = xml.attribute("Target");
        links.add(
            new Link(
                xml.attribute("Id"),
                type.substring(type.lastIndexOf('/') + 1),
                target.startsWith("/") ? target.substring(1) : folder + target));
      }
    }
    return links;
  }

  private void loadFormats(String part) throws IOException, XMLStreamException {
    Map<Integer, CellFormat> custom = new HashMap<>();
    try (XmlPart xml = part(part)) {
      String name = xml.next("styleSheet");
      for (; name != null && !name.equals("cellXfs"); name = xml.next("styleSheet")) {
        if (name.equals("numFmt")) {
          custom.put(formatId(xml), CellFormat.of(xml.attribute("formatCode")));
        }
      }
      while (name != null && xml.find("xf", "cellXfs")) {
        formats.add(custom.computeIfAbsent(formatId(xml), CellFormat::builtIn));
      }
    }
  }

  private static int formatId(XmlPart xml) {
    return Integer.parseInt("0" + xml.attribute("numFmtId"));
  }

  private XmlPart part(String name) throws IOException, XMLStreamException {
    return part(name, line -> file.path() + ", part " + name);
  }

  /** The size that the package states gives a quick refusal, and is not relied on. */
  XmlPart part(String name, LongFunction<String> place) throws IOException, XMLStreamException {
    ZipEntry entry = zip.getEntry(name);
    if (entry == null) {
      throw new IOException("it lacks " + name);
    }
    FileLimits.checkExpansion(file, packed, entry.getSize());
    return new XmlPart(
        new CountingInputStream(
            zip.getInputStream(entry), count -> FileLimits.checkExpansion(file, packed, count)),
        new RowSizeGuard(MAX_XML_BYTES_PER_ROW, place));
  }

  List<Sheet> sheets() {
    return sheets;
  }

  /** One long text in many cells is an expansion too. */
  String sharedString(int index) throws IOException, XMLStreamException {
    String text = strings.get(index);
    unpacked += text.length();
    FileLimits.checkExpansion(file, packed, unpacked);
    return text;
  }

  Cell number(String stored, String style) {
    int index = style.isEmpty() ? 0 : Integer.parseInt(style);
    return (index >= 0 && index < formats.size() ? formats.get(index) : CellFormat.GENERAL)
        .cell(stored, since1904);
  }

  @Override
  public void close() {
    try (zip) {
      strings.close();
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }
}
