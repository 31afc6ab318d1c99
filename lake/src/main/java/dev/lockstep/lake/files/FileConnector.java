package dev.lockstep.lake.files;

import dev.lockstep.connector.Connector;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Source;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A plain path: a file, or a folder in which table {@code t} is {@code t.*} or {@code t/}. */
public final class FileConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of(Endpoint.FILES);
  }

  @Override
  public String place(Endpoint endpoint) {
    return endpoint.path().toString();
  }

  @Override
  public Source openSource(Endpoint endpoint, Connectors run, @Nullable Engine destinationEngine) {
    FileTree tree = new FileTree(endpoint.path());
    if (destinationEngine instanceof DuckDbEngine shared) {
      return new FileSource(tree, shared, new ScratchFiles(), () -> {});
    }
    DuckDbEngine own = DuckDbEngine.inMemory(run);
    return new FileSource(tree, own, new ScratchFiles(), own::close);
  }
}
