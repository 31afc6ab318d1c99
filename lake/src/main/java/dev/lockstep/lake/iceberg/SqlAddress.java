package dev.lockstep.lake.iceberg;

import dev.lockstep.lake.stores.LocationResolver;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Optional;

/**
 * Where a SQL catalog is.
 *
 * @param database where the catalog's own tables are
 */
record SqlAddress(String name, Endpoint database) implements CatalogAddress.Catalog {
  SqlAddress {
    if (!List.of("sqlite", "postgresql", "postgres").contains(database.scheme())) {
      throw Errors.usage(
          "The catalog %s is not a SQL catalog or a REST catalog. Write uri=sqlite:///PATH, uri=postgresql://user@host/database or uri=https://host/path.",
          database);
    }
  }

  /** The location of the catalog's file, if it is SQLite's. */
  Optional<String> file() {
    return Optional.of(database)
        .filter(sqlite -> sqlite.scheme().equals("sqlite"))
        .map(LocationResolver::place);
  }

  @Override
  public String location(String namespace) {
    String where =
        file()
            .orElseGet(
                () ->
                    database
                        .location()
                        .replaceFirst("(?s)^//(.*@)?", "")
                        .replaceFirst("(?s)\\?.*", ""));
    return where + " " + name + "." + namespace;
  }
}
