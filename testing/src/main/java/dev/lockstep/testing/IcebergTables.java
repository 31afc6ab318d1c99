package dev.lockstep.testing;

import dev.lockstep.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The tables of a SQLite catalog, through PyIceberg. */
final class IcebergTables implements TableFormat {
  static final String CATALOG = "catalog.db";

  private static final String SCRIPT = Python.source("iceberg_tables.py");

  private final Python python = Python.iceberg();
  private final Place place;
  private final Path folder;

  IcebergTables(Place place) {
    this.place = place;
    this.folder = place.folder();
  }

  @Override
  public String scheme() {
    return "iceberg";
  }

  @Override
  public boolean has(String type) {
    return !Set.of("INTERVAL", "JSON").contains(type);
  }

  @Override
  public boolean needsCopyOf(String file) {
    return file.equals(CATALOG) || place.location().startsWith("abfss:");
  }

  @Override
  public Map<String, Path> tables() {
    Path catalog = folder.resolve(CATALOG);
    Map<String, Path> tables = new HashMap<>();
    if (Files.exists(catalog)) {
      String query =
          """
          select json_object('name', table_name, 'metadata', metadata_location) from iceberg_tables
          where catalog_name = 'default' and table_namespace = 'default'
          """;
      for (String row : new SqliteFile(catalog).rows(query)) {
        Json table = Json.parse(row);
        Path metadata =
            Path.of(
                table
                    .text("metadata")
                    .replaceFirst("^file:", "")
                    .replace(place.location(), folder.toString()));
        tables.put(table.text("name"), metadata.resolve("../..").normalize());
      }
    }
    return tables;
  }

  @Override
  public Contents read(String table, Path spare) {
    String key = run("read", table, Map.of("rows", spare)).get(0);
    return new Contents(spare.toString(), Json.parseTexts(key));
  }

  @Override
  public void create(String table, Constraints constraints, Path rows) {
    Folders.create(folder);
    run(
        "create",
        table,
        Map.of(
            "rows", rows,
            "key", constraints.key(),
            "required", constraints.required(),
            "defaults", constraints.defaults()));
  }

  @Override
  public void append(String table, Path rows) {
    run("append", table, Map.of("rows", rows));
  }

  @Override
  public void overwrite(String table, Path rows) {
    run("overwrite", table, Map.of("rows", rows));
  }

  @Override
  public void drop(String table) {
    run("drop", table, Map.of());
  }

  @Override
  public Optional<String> state(String table) {
    return run("read_state", table, Map.of()).stream().findFirst();
  }

  @Override
  public void replaceState(String table, String state) {
    run("write_state", table, Map.of("state", state));
  }

  private List<String> run(String operation, String table, Map<String, ?> arguments) {
    Map<String, Object> variables = new HashMap<>(arguments);
    variables.putAll(Map.of("operation", operation, "folder", folder, "name", table));
    variables.putAll(Map.of("location", place.location(), "storage", place.storage()));
    return python.run(SCRIPT, variables);
  }
}
