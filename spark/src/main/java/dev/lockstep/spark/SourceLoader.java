package dev.lockstep.spark;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Split;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Copies a source's rows into Parquet files, on the executors if the read can be split. Each task
 * attempt writes its own file, and only the file of the attempt that Spark accepts is read, so a
 * retry neither loses nor duplicates rows. Not thread-safe.
 */
final class SourceLoader {
  /** These databases are local files, so only the driver can read them. */
  private static final Set<String> LOCAL = Set.of("duckdb", "sqlite");

  /**
   * The Parquet files that were written, whose columns are named by position, and their row count.
   */
  record Loaded(List<String> files, long rows) {}

  private final SparkEngine engine;
  private final DuckDbEngine embedded;
  private final SparkSettings settings;
  private final StorageSettings storage;
  private @Nullable Endpoint source;

  SourceLoader(
      SparkEngine engine, DuckDbEngine embedded, SparkSettings settings, StorageSettings storage) {
    this.storage = storage;
    this.engine = engine;
    this.embedded = embedded;
    this.settings = settings;
  }

  void from(Endpoint endpoint) {
    source = endpoint;
  }

  Loaded write(String folder, List<Column> into, ReadRequest request) {
    SparkTypes.require(into);
    List<ColumnType> types =
        into.stream().map(column -> engine.dialect().toDuckDb(column.type())).toList();
    SplitWriter file =
        new SplitWriter(folder, types, new SerializableConfiguration(engine.folder().hadoop()));
    Endpoint from = requireNonNull(source);
    List<Split> queries =
        LOCAL.contains(from.scheme())
            ? List.of()
            : request.splitter().queries(settings::rowsPerTask);
    boolean ofFiles = request.engine() instanceof DuckDbEngine;
    if (queries.isEmpty()) {
      SplitWriter.Written whole =
          file.write(ofFiles ? (DuckDbEngine) request.engine() : embedded, request);
      return new Loaded(List.of(whole.path()), whole.rows());
    }
    SplitReadTask read = new SplitReadTask(from, storage, request, file);
    JavaSparkContext context = JavaSparkContext.fromSparkContext(engine.spark().sparkContext());
    int atOnce = ofFiles ? queries.size() : settings.connections();
    List<String> files = new ArrayList<>();
    long rows = 0;
    for (int first = 0; first < queries.size(); first += atOnce) {
      List<Split> wave =
          new ArrayList<>(queries.subList(first, Math.min(queries.size(), first + atOnce)));
      for (SplitWriter.Written part :
          engine.call(() -> context.parallelize(wave, wave.size()).map(read).collect())) {
        files.add(part.path());
        rows += part.rows();
      }
      request.progress().accept(rows);
    }
    return new Loaded(files, rows);
  }
}
