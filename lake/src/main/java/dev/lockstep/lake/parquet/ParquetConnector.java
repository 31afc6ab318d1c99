package dev.lockstep.lake.parquet;

import dev.lockstep.connector.Connectors;
import dev.lockstep.lake.format.LakeCatalog;
import dev.lockstep.lake.format.ParquetTypes;
import dev.lockstep.lake.stores.LocationResolver;
import dev.lockstep.lake.table.LakeConnector;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import java.util.List;

/** {@code parquet:DIR}, in which table {@code t} is the folder {@code DIR/t}. */
public final class ParquetConnector extends LakeConnector {
  @Override
  public List<String> schemes() {
    return List.of("parquet");
  }

  @Override
  protected LakeCatalog open(Endpoint endpoint, Connectors run, DuckDbEngine engine) {
    LocationResolver locations = new LocationResolver(run, engine);
    return new ParquetCatalog(locations.of(endpoint, Endpoint::realPath), locations, engine);
  }

  @Override
  protected String storable(String type) {
    return ParquetTypes.storable(type);
  }
}
