package dev.lockstep.testing;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.StorageSettings;
import java.util.List;

/** A destination's table, opened and locked as a run would, until this is closed. */
public final class LockedTable implements AutoCloseable {
  private final Connectors connectors = new Connectors(0, StorageSettings.NONE);
  private final Destination destination;
  private final DestinationTable table;

  public LockedTable(String url, String name) {
    Endpoint endpoint =
        PipelineSpec.EMPTY
            .overriding("destination", List.of(url))
            .including(List.of(name))
            .declared()
            .get(0)
            .destination();
    connectors.willWrite(endpoint);
    destination = connectors.destination(endpoint);
    table = destination.table(name);
    table.lock();
  }

  public DestinationTable table() {
    return table;
  }

  @Override
  public void close() {
    try (connectors) {
      destination.close();
    }
  }
}
