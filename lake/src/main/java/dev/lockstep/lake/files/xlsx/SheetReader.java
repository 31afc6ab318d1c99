package dev.lockstep.lake.files.xlsx;

import dev.lockstep.lake.files.grid.Grid;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/** Reads a sheet's cells as a stream, and closes the workbook. Not thread-safe. */
final class SheetReader implements Grid.RowReader {
  private static final int LETTERS = 26;
  private static final int WIDEST_SHEET = 16_384;

  private final SheetGrid grid;
  private final Workbook book;
  private @Nullable XmlPart xml;
  private long row;
  private long lastHeading;

  SheetReader(SheetGrid grid, Workbook book) {
    this.grid = grid;
    this.book = book;
  }

  @Override
  public @Nullable FileRow next() {
    try {
      if (xml == null) {
        xml = book.part(grid.sheet().part(), grid::location);
      }
      for (String name = xml.next("worksheet"); name != null; name = xml.next("worksheet")) {
        xml.startRow(row + 1);
        if (name.equals("row")) {
          return row(xml);
        } else if (name.equals("mergeCell")) {
          noteMerged(xml.attribute("ref"));
        }
      }
      return null;
    } catch (IOException | XMLStreamException | NumberFormatException e) {
      throw Workbook.damaged(grid.file(), e);
    }
  }

  /**
   * Warns of vertically merged cells, which look as if every row had the value but store it once.
   */
  private void noteMerged(String range) {
    String[] rows = range.replaceAll("[A-Z$]", "").split(":", -1);
    if (rows.length == 2 && !rows[0].equals(rows[1]) && Long.parseLong(rows[0]) > lastHeading) {
      grid.warnings()
          .add(
              "merged",
              grid.file(),
              "%s: the cells %s are merged, so only the first of them has the value."
                  .formatted(grid.location(Long.parseLong(rows[0])), range));
    }
  }

  private FileRow row(XmlPart xml) throws IOException, XMLStreamException {
    String number = xml.attribute("r");
    long next = number.isEmpty() ? row + 1 : Long.parseLong(number);
    if (next <= row) {
      throw new IOException("its rows are out of order");
    }
    row = next;
    List<@Nullable Cell> cells = new ArrayList<>();
    int column = -1;
    long length = 0;
    while (xml.find("c", "row")) {
      String address = xml.attribute("r");
      column = address.isEmpty() ? column + 1 : column(address);
      Cell cell = cell(xml, address);
      if (cell != null && !cell.text().isEmpty()) {
        FileLimits.checkColumns(grid.file(), column + 1);
        length += cell.text().length();
        if (length > FileLimits.ROW_BYTES) {
          throw FileLimits.longRow(grid.location(row));
        } else if (column < cells.size()) {
          throw new IOException("its cells are out of order");
        }
        cells.addAll(Collections.nCopies(column - cells.size(), null));
        cells.add(cell);
      }
    }
    FileRow line = new FileRow(row, cells);
    if (lastHeading == 0 && line.filled().size() > 1) {
      lastHeading = row;
    }
    return line;
  }

  private static int column(String address) {
    int column = 0;
    for (int at = 0;
        at < address.length() && address.charAt(at) >= 'A' && column <= WIDEST_SHEET;
        at++) {
      column = column * LETTERS + Character.toUpperCase(address.charAt(at)) - 'A' + 1;
    }
    return column - 1;
  }

  /** A formula gives the value that was saved with it. */
  private @Nullable Cell cell(XmlPart xml, String address) throws IOException, XMLStreamException {
    String type = xml.attribute("t");
    String style = xml.attribute("s");
    String value = null;
    boolean formula = false;
    for (String name = xml.next("c"); name != null; name = xml.next("c")) {
      switch (name) {
        case "v" -> value = xml.text();
        case "is" -> value = xml.richText();
        case "f" -> formula = true;
        default -> {}
      }
    }
    if (value == null || value.isEmpty()) {
      if (formula && (value == null || !type.equals("str"))) {
        throw Errors.refused(
            "%s: the formula in the cell %s was saved without its result. Open the workbook in a spreadsheet program, and save it again.",
            grid.location(row), address);
      }
      return null;
    }
    return switch (type) {
      case "s" -> new Cell(book.sharedString(Integer.parseInt(value.strip())), Cell.Type.STRING);
      case "str", "inlineStr" -> new Cell(value, Cell.Type.STRING);
      case "b" ->
          new Cell(String.valueOf(value.strip().matches("1|true")), Cell.Type.BOOLEAN_OR_DATE);
      case "d" -> new Cell(value, Cell.Type.BOOLEAN_OR_DATE);
      case "e" -> error(value, address);
      default -> book.number(value.strip(), style);
    };
  }

  private Cell error(String value, String address) {
    grid.warnings()
        .add(
            "error cells",
            grid.file(),
            "%s: the cell %s holds the error %s. Such cells are read as that text."
                .formatted(grid.location(row), address, Words.value(value)));
    return new Cell(value, Cell.Type.STRING);
  }

  @Override
  public void close() {
    book.close();
  }
}
