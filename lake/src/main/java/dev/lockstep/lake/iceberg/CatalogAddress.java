package dev.lockstep.lake.iceberg;

import dev.lockstep.lake.storage.PathText;
import dev.lockstep.lake.stores.Locations;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.text.Errors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What {@code iceberg:DIR?catalog=NAME&uri=URI&namespace=NS&format_version=N} says.
 *
 * @param database where the catalog's own tables are
 * @param formatVersion that of the tables that Lockstep creates
 */
record CatalogAddress(
    Endpoint warehouse, String name, Endpoint database, String namespace, String formatVersion) {
  /** Only these names end a value, so that the uri may have parameters of its own. */
  private static final String PARAMETER = "[?&](?=(catalog|uri|namespace|format_version)=)";

  static CatalogAddress parse(Endpoint endpoint) {
    String[] parts = endpoint.location().split(PARAMETER, -1);
    Map<String, String> given = new HashMap<>();
    for (String part : parts) {
      if (!part.startsWith("uri=") && part.matches("(?s).*[?&]\\w+=.*")) {
        throw Errors.usage(
            "%s has an unknown parameter. Choose from: catalog, uri, namespace, format_version.",
            endpoint);
      }
    }
    Stream.of(parts)
        .skip(1)
        .map(part -> part.split("=", 2))
        .forEach(pair -> given.put(pair[0], pair[1]));
    Endpoint warehouse = new Endpoint(endpoint.scheme(), parts[0], endpoint.folder());
    String folder = Locations.url(warehouse).orElseGet(() -> warehouse.realPath().toString());
    String namespace = PathText.unescape(given.getOrDefault("namespace", "default"));
    String formatVersion = given.getOrDefault("format_version", "2");
    if (!namespace.matches("[^./\\\\]+(\\.[^./\\\\]+)*") || !formatVersion.matches("[23]")) {
      throw Errors.usage(
          "%s cannot be used. A namespace is names with dots between them, and format_version is 2 or 3.",
          endpoint);
    }
    String uri = given.get("uri");
    Endpoint database =
        uri == null
            ? new Endpoint("sqlite", folder.replaceFirst("/?$", "/catalog.db"), endpoint.folder())
            : Endpoint.parse(uri.contains(":") ? uri : PathText.unescape(uri), endpoint.folder());
    if (!List.of("sqlite", "postgresql", "postgres").contains(database.scheme())) {
      throw Errors.usage(
          "The catalog %s is not a SQL catalog. Write uri=sqlite:///PATH or uri=postgresql://user@host/database.",
          database);
    }
    return new CatalogAddress(
        warehouse,
        PathText.unescape(given.getOrDefault("catalog", "default")),
        database,
        namespace,
        formatVersion);
  }

  /** The location of the catalog's file, if it is SQLite's. */
  Optional<String> file() {
    return Optional.of(database)
        .filter(sqlite -> sqlite.scheme().equals("sqlite"))
        .map(file -> Locations.url(file).orElseGet(() -> file.realPath().toString()));
  }

  /** Holds no secret. */
  String place() {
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
