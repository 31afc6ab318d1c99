package dev.lockstep.lake.iceberg;

import dev.lockstep.connector.Connectors;
import dev.lockstep.lake.format.LakeCatalog;
import dev.lockstep.lake.format.ParquetTypes;
import dev.lockstep.lake.table.LakeConnector;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import java.util.List;

/** {@code iceberg:DIR}, with the parameters that {@link CatalogAddress} describes. */
public final class IcebergConnector extends LakeConnector {
  @Override
  public List<String> schemes() {
    return List.of("iceberg");
  }

  @Override
  public String location(Endpoint endpoint) {
    return CatalogAddress.parse(endpoint).location();
  }

  @Override
  protected LakeCatalog open(Endpoint endpoint, Connectors run, DuckDbEngine engine) {
    return new IcebergCatalog(CatalogAddress.parse(endpoint), run, engine);
  }

  @Override
  protected String storable(String type) {
    String parquet = ParquetTypes.storable(type);
    return switch (parquet) {
      case "TINYINT", "SMALLINT" -> "INTEGER";
      case "TIMESTAMP_NS" -> "TIMESTAMP";
      case "JSON" -> "VARCHAR";
      default -> parquet;
    };
  }
}
