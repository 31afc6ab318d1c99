package dev.lockstep.lake.iceberg;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.JdbcAddress;
import dev.lockstep.lake.format.AbsentTable;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.format.Warehouse;
import dev.lockstep.lake.storage.Disk;
import dev.lockstep.lake.storage.PathText;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.jspecify.annotations.Nullable;

/** One namespace of a SQL catalog. Not thread-safe. */
final class IcebergWarehouse implements Warehouse {
  private final CatalogAddress address;
  private final Connectors run;
  private final DuckDbEngine engine;
  private final Namespace namespace;
  private final LocalFileIo io = new LocalFileIo();
  private final Map<String, Table> loaded = new HashMap<>();
  private @Nullable JdbcCatalog catalog;

  IcebergWarehouse(CatalogAddress address, Connectors run, DuckDbEngine engine) {
    this.address = address;
    this.run = run;
    this.engine = engine;
    this.namespace = Namespace.of(address.namespace().split("\\."));
  }

  DuckDbEngine engine() {
    return engine;
  }

  LocalFileIo io() {
    return io;
  }

  @Override
  public Path root() {
    return address.warehouse().resolve(address.namespace());
  }

  private boolean hasCatalog() {
    return address.file().map(Files::exists).orElse(true);
  }

  /** Creates the catalog if need be. */
  private JdbcCatalog catalog() {
    if (catalog == null) {
      JdbcAddress database =
          address
              .file()
              .map(
                  file ->
                      new JdbcAddress(
                          "jdbc:sqlite:" + Disk.withFolder(file).toUri(),
                          Map.of("busy_timeout", "10000")))
              .orElseGet(() -> run.jdbcAddress(address.database()));
      Map<String, String> properties = new HashMap<>();
      database
          .properties()
          .forEach((name, value) -> properties.put(JdbcCatalog.PROPERTY_PREFIX + name, value));
      properties.put(CatalogProperties.URI, database.url());
      properties.put(CatalogProperties.WAREHOUSE_LOCATION, address.warehouse().toString());
      JdbcCatalog opened = new JdbcCatalog(unused -> io, null, true);
      opened.initialize(address.name(), properties);
      catalog = opened;
    }
    return catalog;
  }

  @Override
  public List<String> tables() {
    return IcebergFailures.guard(
        address.place(),
        () ->
            hasCatalog() && catalog().namespaceExists(namespace)
                ? catalog().listTables(namespace).stream()
                    .map(TableIdentifier::name)
                    .sorted()
                    .toList()
                : List.of());
  }

  private Optional<Table> find(String name) {
    return IcebergFailures.guard(
        describe(name),
        () -> {
          Table known = loaded.remove(name);
          try {
            if (known != null && isRefreshed(known)) {
              loaded.put(name, known);
            } else if (hasCatalog()) {
              loaded.put(name, catalog().loadTable(TableIdentifier.of(namespace, name)));
            }
          } catch (NoSuchTableException absent) {
            return Optional.empty();
          }
          return Optional.ofNullable(loaded.get(name));
        });
  }

  /** Spares parsing the same metadata again; false if another table has taken the name. */
  private static boolean isRefreshed(Table table) {
    try {
      table.refresh();
      return true;
    } catch (IllegalStateException replaced) {
      return false;
    }
  }

  String describe(String name) {
    return "the table " + address.namespace() + "." + name;
  }

  @Override
  public Path folder(String name) {
    return find(name)
        .map(table -> Disk.real(PathText.local(table.location())))
        .orElseGet(() -> Warehouse.super.folder(name));
  }

  /** Iceberg's paths are absolute, so the tables of a copied warehouse are the original's. */
  @Override
  public void requireOwn(String name) {
    Path folder = folder(name);
    Optional<Path> own =
        address
            .file()
            .filter(
                file ->
                    !folder.startsWith(Disk.parent(file))
                        && !folder.startsWith(address.warehouse()));
    for (Path above = folder.getParent();
        own.isPresent() && above != null;
        above = above.getParent()) {
      if (Files.exists(above.resolve(Disk.name(own.get())))) {
        throw Errors.refused(
            "The table's files are in %s, which has a catalog of its own. If %s is a copy of that, writing to it would damage the original, since Iceberg's paths are absolute. Sync into a new warehouse instead.",
            above, Disk.parent(own.get()));
      }
    }
  }

  @Override
  public TableVersion load(String name) {
    return find(name)
        .<TableVersion>map(table -> new IcebergVersion(this, name, table))
        .orElseGet(
            () -> new AbsentTable(leftovers -> new IcebergDraft(this, name, null, leftovers)));
  }

  /** A table that cannot be loaded is not known to be Lockstep's. */
  @Override
  public boolean hasState(String name) {
    try {
      return load(name).state().isPresent();
    } catch (LockstepException e) {
      if (e.kind() == LockstepException.Kind.TRANSIENT) {
        throw e;
      }
      return false;
    }
  }

  /** The location is spelled as PyIceberg spells it, with nothing escaped. */
  Catalog.TableBuilder build(String name, Schema schema) {
    return catalog()
        .buildTable(TableIdentifier.of(namespace, name), schema)
        .withLocation("file://" + folder(name))
        .withProperty(TableProperties.FORMAT_VERSION, address.formatVersion());
  }

  @Override
  public void close() {
    if (catalog != null) {
      catalog.close();
    }
  }
}
