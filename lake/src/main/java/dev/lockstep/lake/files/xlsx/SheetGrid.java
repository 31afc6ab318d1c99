package dev.lockstep.lake.files.xlsx;

import dev.lockstep.lake.files.grid.Grid;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One sheet of a workbook. */
public record SheetGrid(DataFile file, Workbook.Sheet sheet, FileWarnings warnings)
    implements Grid {
  /** The sheet that the option names, or else the only visible one that holds a table. */
  public static SheetGrid of(DataFile file, FileSettings settings, FileWarnings warnings) {
    List<SheetGrid> all;
    try (Workbook book = Workbook.open(file)) {
      all = book.sheets().stream().map(sheet -> new SheetGrid(file, sheet, warnings)).toList();
    }
    String wanted = settings.sheet();
    if (wanted != null) {
      return all.stream()
          .filter(grid -> grid.sheet.name().strip().equalsIgnoreCase(wanted.strip()))
          .findFirst()
          .orElseThrow(
              () ->
                  Errors.refused(
                      "%s has no sheet \"%s\". %s",
                      file.path(), wanted, Words.suggest(wanted, names(all))));
    }
    if (all.size() == 1) {
      return all.get(0);
    }
    Map<SheetGrid, Integer> widths = new LinkedHashMap<>();
    for (SheetGrid grid : all) {
      new SheetGrid(file, grid.sheet, new FileWarnings())
          .sample(0, line -> widths.merge(grid, line.filled().size(), Math::max));
    }
    List<SheetGrid> filled = List.copyOf(widths.keySet());
    List<SheetGrid> visible = filled.stream().filter(grid -> !grid.sheet.hidden()).toList();
    List<SheetGrid> tables =
        visible.size() == 1
            ? visible
            : visible.stream().filter(grid -> widths.getOrDefault(grid, 0) > 1).toList();
    if (filled.isEmpty()) {
      throw Errors.refused(
          "%s is empty. It needs a sheet with a header that names its columns.", file.path());
    } else if (tables.size() != 1) {
      throw Errors.refused(
          "%s has rows in these sheets: %s. Choose one with sheet.",
          file.path(), String.join(", ", names(filled)));
    }
    SheetGrid chosen = tables.get(0);
    if (filled.size() > 1) {
      warnings.add(
          "sheet " + chosen.sheet.name(),
          file,
          "%s has rows in these sheets: %s. Only \"%s\" is read, since the others are hidden or have one column. Set sheet to confirm or change that."
              .formatted(file.path(), String.join(", ", names(filled)), chosen.sheet.name()));
    }
    return chosen;
  }

  private static List<String> names(List<SheetGrid> grids) {
    return grids.stream().map(grid -> grid.sheet.name()).toList();
  }

  @Override
  public RowReader open() {
    return new SheetReader(this, Workbook.open(file));
  }

  @Override
  public String location(long line) {
    return "%s, sheet \"%s\", row %s".formatted(file.path(), sheet.name(), line);
  }

  @Override
  public boolean isDelimited() {
    return false;
  }

  @Override
  public String layout() {
    return "xlsx";
  }

  @Override
  public boolean impliesDecimalPoint() {
    return false;
  }
}
