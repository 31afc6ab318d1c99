package dev.lockstep.lake.table;

import dev.lockstep.connector.Connector;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.Source;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.lake.format.LakeCatalog;
import dev.lockstep.lake.format.ParquetTypes;
import dev.lockstep.lake.stores.LocationResolver;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The base class for the connectors of table formats. Subclasses must not load their format's
 * library until they open a catalog.
 */
public abstract class LakeConnector implements Connector {
  /** Opens the endpoint's catalog of tables, without creating anything. */
  protected abstract LakeCatalog open(Endpoint endpoint, Connectors run, DuckDbEngine engine);

  /** Returns the DuckDB type that the format uses to store the given primitive type. */
  protected abstract String storable(String type);

  @Override
  public String location(Endpoint endpoint) {
    if (endpoint.location().matches(".*\\?\\w+=.*")) {
      throw Errors.usage("%s takes no parameters. Write %s:DIR.", endpoint, endpoint.scheme());
    }
    return LocationResolver.place(endpoint);
  }

  @Override
  public final Source openSource(
      Endpoint endpoint, Connectors run, @Nullable MergeEngine destinationEngine) {
    String identity = schemes().get(0) + " " + location(endpoint);
    if (destinationEngine instanceof DuckDbEngine shared) {
      return new LakeSource(open(endpoint, run, shared), identity, shared, () -> {});
    }
    DuckDbEngine own = DuckDbEngine.inMemory(run);
    return own.handOver(() -> new LakeSource(open(endpoint, run, own), identity, own, own::close));
  }

  @Override
  public final boolean isWritable() {
    return true;
  }

  @Override
  public final Destination openDestination(Endpoint endpoint, Connectors run) {
    DuckDbEngine engine =
        DuckDbEngine.inMemory(run, type -> ParquetTypes.storable(type, this::storable));
    return engine.handOver(() -> new LakeDestination(engine, open(endpoint, run, engine)));
  }

  @Override
  public final void loadDriver() {
    DuckDbEngine.loadDriver();
  }
}
