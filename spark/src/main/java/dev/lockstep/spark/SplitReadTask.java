package dev.lockstep.spark;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Source;
import dev.lockstep.engine.BadValuePolicy;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.engine.Split;
import dev.lockstep.lake.format.PageChecksums;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.LocationResolver;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import dev.lockstep.types.Column;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.api.java.function.Function;

/**
 * Reads one split on an executor, with Lockstep's own connector. Credentials are serialized inside
 * the task, which Spark shows in neither its logs nor its UI.
 */
final class SplitReadTask implements Function<Split, SplitWriter.Written> {
  /** DuckDB's memory limit for each task. This memory is outside the executor's heap. */
  private static final long MEMORY = 256L << 20;

  private final String scheme;
  private final String location;
  private final String folder;
  private final StorageSettings storage;
  private final List<Column> columns;
  private final BadValuePolicy badValuePolicy;
  private final SplitWriter file;

  SplitReadTask(Endpoint source, StorageSettings storage, ReadRequest request, SplitWriter file) {
    this.storage = storage;
    this.scheme = source.scheme();
    this.location = source.location();
    this.folder = source.folder().toAbsolutePath().toString();
    this.columns = List.copyOf(request.columns());
    this.badValuePolicy = request.badValuePolicy();
    this.file = file;
  }

  @Override
  public SplitWriter.Written call(Split split) {
    Endpoint endpoint = new Endpoint(scheme, location, Path.of(folder));
    try (Connectors run = new Connectors(MEMORY, storage);
        DuckDbEngine embedded = DuckDbEngine.inMemory(run)) {
      if (endpoint.isFiles()) {
        try (LocationResolver locations = new LocationResolver(run, embedded)) {
          return write(embedded, embedded, withLocalCopies(split, locations, embedded.dialect()));
        }
      }
      try (Source source = run.source(endpoint, null)) {
        return write(embedded, source.engine(), split.sql());
      }
    } catch (LockstepException e) {
      throw withoutCause(e);
    }
  }

  private SplitWriter.Written write(DuckDbEngine embedded, SourceEngine source, String query) {
    return file.write(
        embedded, new ReadRequest(source, query, columns, rows -> {}, badValuePolicy));
  }

  private static String withLocalCopies(Split split, LocationResolver locations, Dialect dialect) {
    String query = split.sql();
    for (Split.RemoteFile object : split.objects()) {
      Path path = Storage.pinned(locations.named(object.url()));
      if (!Storage.stamp(path).equals(object.stamp())) {
        throw Errors.retryable("%s was replaced or deleted while it was being read.", path);
      }
      new PageChecksums().verify(path);
      query = query.replace(object.literal(), FileLists.literal(path, dialect));
    }
    return query;
  }

  /**
   * Drops the cause, because Spark logs all causes of a task's failure, and a driver's message may
   * contain a password.
   */
  private static LockstepException withoutCause(LockstepException failure) {
    return new LockstepException(failure.kind(), Message.of(failure).toString(), null);
  }
}
