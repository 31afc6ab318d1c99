package dev.lockstep.lake.parquet;

import dev.lockstep.lake.format.Bounds;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.Partition;
import dev.lockstep.lake.format.TableFile;
import dev.lockstep.lake.storage.PathEncoding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A data file in a table's folder.
 *
 * @param folders the values that its partition folders give, by column
 */
record FolderFile(
    ParquetFolder table,
    FolderListing.Entry entry,
    @Override Path path,
    @Override long rows,
    Map<String, @Nullable String> folders)
    implements TableFile {
  static Map<String, @Nullable String> folders(Path name) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (int i = 0; i < name.getNameCount() - 1; i++) {
      String[] parts = name.getName(i).toString().split("=", 2);
      if (parts.length == 2 && !parts[0].isEmpty()) {
        values.put(PathEncoding.unescape(parts[0]), PathEncoding.value(parts[1]));
      }
    }
    return values;
  }

  @Override
  public long bytes() {
    return entry.bytes();
  }

  @Override
  public Partition partition() {
    return new Partition(0, new ArrayList<>(folders.values()));
  }

  @Override
  public Optional<String> constant(Field column) {
    return folderValue(column).map(table.dialect()::literal);
  }

  private Optional<String> folderValue(Field column) {
    return folders.keySet().stream()
        .filter(column.name()::equalsIgnoreCase)
        .findFirst()
        .map(folders::get);
  }

  @Override
  public Optional<Bounds> bounds(Field column) {
    return table.schema().omitted().contains(column.name())
        ? folderValue(column).map(value -> new Bounds(value, value))
        : table.bounds(this, column);
  }
}
