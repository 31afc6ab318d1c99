package dev.lockstep.lake.delta;

import dev.lockstep.connector.Connectors;
import dev.lockstep.lake.format.LakeCatalog;
import dev.lockstep.lake.format.ParquetTypes;
import dev.lockstep.lake.stores.LocationResolver;
import dev.lockstep.lake.table.LakeConnector;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import java.util.List;

/** {@code delta:DIR}, in which table {@code t} is at {@code DIR/t}. */
public final class DeltaConnector extends LakeConnector {
  @Override
  public List<String> schemes() {
    return List.of("delta");
  }

  @Override
  protected LakeCatalog open(Endpoint endpoint, Connectors run, DuckDbEngine engine) {
    LocationResolver locations = new LocationResolver(run, engine);
    return new DeltaCatalog(locations.of(endpoint, Endpoint::realPath), locations, engine);
  }

  @Override
  protected String storable(String type) {
    String parquet = ParquetTypes.storable(type);
    return switch (parquet) {
      case "TIMESTAMP_NS" -> "TIMESTAMP";
      case "TIME", "UUID", "JSON" -> "VARCHAR";
      default -> parquet;
    };
  }
}
