package dev.lockstep.testing;

import dev.lockstep.text.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Folders of Parquet files, read by a plain glob. They have no required columns or defaults. */
final class ParquetTables implements TableFormat {
  private final Path folder;

  ParquetTables(Place place) {
    this.folder = place.folder();
  }

  @Override
  public String scheme() {
    return "parquet";
  }

  @Override
  public boolean has(String type) {
    return !type.equals("INTERVAL");
  }

  /** DuckDB would have to download an extension to reach a store. */
  @Override
  public boolean needsCopyOf(String file) {
    return true;
  }

  @Override
  public Map<String, Path> tables() {
    return LakeFolder.tablesIn(folder);
  }

  @Override
  public Contents read(String table, Path spare) {
    List<String> key =
        Folders.read(own(table, "table.json"))
            .map(text -> Json.parse(text).texts("key"))
            .orElse(List.of());
    return new Contents(folder.resolve(table) + "/**/*.parquet", key);
  }

  @Override
  public void create(String table, Constraints constraints, Path rows) {
    append(table, rows);
    if (!constraints.key().isEmpty()) {
      Json description = new Json().put("key", constraints.key()).put("partition_by", Map.of());
      Folders.write(own(table, "table.json"), description.toString());
    }
  }

  @Override
  public void append(String table, Path rows) {
    Folders.move(rows, folder.resolve(table).resolve(UUID.randomUUID() + ".parquet"));
  }

  @Override
  public void overwrite(String table, Path rows) {
    Folders.below(folder.resolve(table)).stream()
        .filter(file -> file.toString().endsWith(".parquet"))
        .forEach(Folders::delete);
    append(table, rows);
  }

  @Override
  public void drop(String table) {
    Folders.delete(folder.resolve(table));
  }

  @Override
  public Optional<String> state(String table) {
    return Folders.read(own(table, "state.json"));
  }

  @Override
  public void replaceState(String table, String state) {
    Folders.write(own(table, "state.json"), state);
  }

  private Path own(String table, String file) {
    return folder.resolve(table).resolve(LakeFolder.OWN).resolve(file);
  }
}
