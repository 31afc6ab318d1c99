package dev.lockstep.lake.files;

import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The row of a grid that names its columns.
 *
 * @param positions the cell of each name; columns without a name have to be empty
 * @param width the number of cells in that row
 */
record Header(long line, List<String> names, List<Integer> positions, int width) {
  private static final String UNNAMED = "column1";

  /** Says what it passes over, and refuses a row that cannot be a header. */
  static Header find(DataFile file, Grid grid, long headerRow, FileNotes notes) {
    List<Line> rows = new ArrayList<>();
    grid.sample(headerRow, rows::add);
    if (headerRow > 0) {
      if (rows.isEmpty() || rows.get(0).number() != headerRow) {
        throw Errors.refused(
            "%s is empty, and header_row says that it names the columns. Correct header_row.",
            grid.place(headerRow));
      }
      return of(grid, rows.get(0));
    } else if (rows.isEmpty()) {
      throw Errors.refused(
          "%s is empty. It needs at least a header that names its columns.", file.path());
    }
    int titles = titles(rows, grid);
    Line header = rows.get(titles);
    if (header.values().get(0).isFigure()) {
      throw Errors.refused(
          "%s looks like data, not like a header: %s. Add a row of names; or, if these are the names, set header_row to %d.",
          grid.place(header.number()), header.excerpt(), header.number());
    } else if (header.values().stream().anyMatch(Cell::isFigure)) {
      notes.add(
          "figures",
          file,
          "%s is taken for the header, though it may be data: %s. Set header_row to confirm or change that."
              .formatted(grid.place(header.number()), header.excerpt()));
    }
    if (titles > 0) {
      notes.add(
          "titles " + titles,
          file,
          "%s is taken for the header, and the %s above it for a title, starting with \"%s\". Set header_row to confirm or change that."
              .formatted(
                  grid.place(header.number()), Words.count(titles, "row"), rows.get(0).excerpt()));
    }
    return of(grid, namingIndex(header, rows.subList(titles + 1, rows.size()), file, notes));
  }

  /** A data frame is saved with its row numbers first, under no name. */
  private static Line namingIndex(Line header, List<Line> below, DataFile file, FileNotes notes) {
    if (header.has(0)
        || below.isEmpty()
        || !below.stream().allMatch(line -> line.has(0) && line.values().get(0).isFigure())) {
      return header;
    }
    notes.add(
        "index",
        file,
        "The first column of %s has no name, and is called \"%s\"."
            .formatted(file.path(), UNNAMED));
    List<@Nullable Cell> cells = new ArrayList<>(header.cells());
    cells.set(0, new Cell(UNNAMED, Cell.Sort.STRING));
    return new Line(header.number(), cells);
  }

  /**
   * How many rows stand above the header: the first of the fullest rows, if it holds only names and
   * is plainly set off from what is above it. In doubt it is 0, and a row that overhangs is
   * refused.
   */
  private static int titles(List<Line> rows, Grid grid) {
    List<Integer> counts = rows.stream().map(line -> line.filled().size()).toList();
    int at = counts.indexOf(Collections.max(counts));
    Line header = rows.get(at);
    if (at == 0 || header.values().stream().anyMatch(Cell::isFigure)) {
      return 0;
    }
    int fullestAbove = Collections.max(counts.subList(0, at));
    List<Line> below = rows.subList(at + 1, rows.size());
    boolean gap = header.number() > rows.get(at - 1).number() + 1;
    boolean figuresBelow =
        below.stream().flatMap(line -> line.values().stream()).anyMatch(Cell::isFigure);
    boolean padded = !grid.isDelimited() || rows.get(0).cells().size() == header.cells().size();
    boolean plain =
        fullestAbove == 1
            ? gap || figuresBelow || (padded && counts.get(at) > 2)
            : figuresBelow && (gap || 2 * fullestAbove <= counts.get(at));
    boolean ragged =
        grid.isDelimited() && !below.isEmpty() && below.get(0).cells().size() < counts.get(at);
    return plain && !ragged ? at : 0;
  }

  private static Header of(Grid grid, Line line) {
    List<String> names = line.values().stream().map(Header::name).toList();
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!seen.add(name)) {
        throw Errors.refused(
            "%s has the name \"%s\" twice, and a header needs distinct names. Rename one, or set header_row.",
            grid.place(line.number()), Words.value(name));
      }
    }
    return new Header(line.number(), names, line.filled(), line.cells().size());
  }

  /** A name that wraps in its cell is one line, and macOS's separate accents are joined. */
  static String name(Cell cell) {
    String line = String.join(" ", cell.bare().lines().map(String::strip).toList());
    return Normalizer.normalize(line.replace('\u00A0', ' '), Normalizer.Form.NFC);
  }
}
