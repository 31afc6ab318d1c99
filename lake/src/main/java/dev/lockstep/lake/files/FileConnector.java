package dev.lockstep.lake.files;

import dev.lockstep.connector.Connector;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Source;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.lake.files.input.FileTree;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.LocationResolver;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The connector for a local or object store path. The path is a file, or a folder in which table
 * {@code t} is {@code t.*} or {@code t/}.
 */
public final class FileConnector implements Connector {
  @Override
  public List<String> schemes() {
    return Stream.concat(Stream.of(Endpoint.FILES), Endpoint.STORES.stream()).toList();
  }

  @Override
  public String location(Endpoint endpoint) {
    return LocationResolver.url(endpoint).orElseGet(() -> endpoint.path().toString());
  }

  @Override
  public Source openSource(
      Endpoint endpoint, Connectors run, @Nullable MergeEngine destinationEngine) {
    DuckDbEngine engine =
        destinationEngine instanceof DuckDbEngine shared ? shared : DuckDbEngine.inMemory(run);
    Runnable closing = engine.equals(destinationEngine) ? () -> {} : engine::close;
    try {
      LocationResolver locations = new LocationResolver(run, engine);
      return new FileSource(
          new FileTree(Storage.pinned(locations.of(endpoint, Endpoint::path))),
          locations,
          engine,
          new ScratchFiles(),
          closing,
          destinationEngine != null && destinationEngine.dialect().has(Feature.DISTRIBUTED));
    } catch (RuntimeException e) {
      closing.run();
      throw e;
    }
  }
}
