package dev.lockstep.lake.iceberg;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.JdbcAddress;
import dev.lockstep.lake.format.AbsentTable;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.format.Warehouse;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.Locations;
import dev.lockstep.pipeline.Endpoint;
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
  private final Locations locations;
  private final Path folder;
  private final Optional<Path> file;
  private final StorageIo io;
  private final Map<String, Table> loaded = new HashMap<>();
  private @Nullable JdbcCatalog catalog;

  IcebergWarehouse(CatalogAddress address, Connectors run, DuckDbEngine engine) {
    this.address = address;
    this.run = run;
    this.engine = engine;
    this.locations = new Locations(run, engine);
    this.folder = locations.of(address.warehouse(), Endpoint::realPath);
    this.file = address.file().map(locations::resolve);
    this.io = new StorageIo(locations::resolve);
    this.namespace = Namespace.of(address.namespace().split("\\."));
  }

  DuckDbEngine engine() {
    return engine;
  }

  StorageIo io() {
    return io;
  }

  @Override
  public Path root() {
    return folder.resolve(address.namespace());
  }

  @Override
  public Locations locations() {
    return locations;
  }

  private boolean hasCatalog() {
    return catalog != null || file.map(Files::exists).orElse(true);
  }

  /** Creates the catalog if need be. */
  private JdbcCatalog catalog() {
    if (catalog == null) {
      Optional<Path> object = file.filter(path -> !Storage.isLocal(path));
      JdbcAddress database =
          file.map(
                  path ->
                      new JdbcAddress(
                          object.isPresent()
                              ? CatalogObject.URL
                              : "jdbc:sqlite:" + Storage.withFolder(path).toUri(),
                          Map.of("busy_timeout", "10000")))
              .orElseGet(() -> run.jdbcAddress(address.database()));
      Map<String, String> properties = new HashMap<>();
      database
          .properties()
          .forEach((name, value) -> properties.put(JdbcCatalog.PROPERTY_PREFIX + name, value));
      properties.put(CatalogProperties.URI, database.url());
      properties.put(CatalogProperties.WAREHOUSE_LOCATION, folder.toString());
      JdbcCatalog opened =
          new JdbcCatalog(
              unused -> io,
              object.isPresent() ? unused -> new CatalogObject(object.get()) : null,
              true);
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
        .map(table -> Storage.real(io.path(table.location())))
        .orElseGet(() -> Warehouse.super.folder(name));
  }

  /** Iceberg's paths are absolute, so the tables of a copied warehouse are the original's. */
  @Override
  public void requireOwn(String name) {
    Path table = folder(name);
    Optional<Path> own =
        file.filter(path -> !table.startsWith(Storage.parent(path)) && !table.startsWith(folder));
    for (Path above = table.getParent();
        own.isPresent() && above != null;
        above = above.getParent()) {
      if (Files.exists(above.resolve(Storage.name(own.get())))) {
        throw Errors.refused(
            "The table's files are in %s, which has a catalog of its own. If %s is a copy of that, writing to it would damage the original, since Iceberg's paths are absolute. Sync into a new warehouse instead.",
            above, Storage.parent(own.get()));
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
        .withLocation((Storage.isLocal(folder) ? "file://" : "") + folder(name))
        .withProperty(TableProperties.FORMAT_VERSION, address.formatVersion());
  }

  @Override
  public void close() {
    try (locations) {
      if (catalog != null) {
        catalog.close();
      }
    }
  }
}
