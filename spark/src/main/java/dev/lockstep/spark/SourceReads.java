package dev.lockstep.spark;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Part;
import dev.lockstep.connector.Reading;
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
 * Turns a source's rows into Parquet files, on the executors if the read can be cut into parts.
 * Each attempt at a part writes a file of its own, and only the one that Spark accepts is ever
 * read, so a retry neither loses nor doubles a row. Not thread-safe.
 */
final class SourceReads {
  /** Such a file takes one reader, on the machine that has it. */
  private static final Set<String> LOCAL = Set.of("duckdb", "sqlite");

  /** Files whose columns are named by position. */
  record Loaded(List<String> files, long rows) {}

  private final SparkEngine engine;
  private final DuckDbEngine embedded;
  private final Settings settings;
  private final StorageSettings storage;
  private @Nullable Endpoint source;

  SourceReads(
      SparkEngine engine, DuckDbEngine embedded, Settings settings, StorageSettings storage) {
    this.storage = storage;
    this.engine = engine;
    this.embedded = embedded;
    this.settings = settings;
  }

  void from(Endpoint endpoint) {
    source = endpoint;
  }

  Loaded write(String folder, List<Column> into, Reading reading) {
    SparkTypes.require(into);
    List<ColumnType> types =
        into.stream().map(column -> engine.dialect().inEmbedded(column.type())).toList();
    PartFile file =
        new PartFile(folder, types, new SerializableConfiguration(engine.folder().hadoop()));
    Endpoint from = requireNonNull(source);
    List<Part> queries =
        LOCAL.contains(from.scheme())
            ? List.of()
            : reading.division().queries(settings::rowsPerTask);
    boolean ofFiles = reading.engine() instanceof DuckDbEngine;
    if (queries.isEmpty()) {
      PartFile.Written whole =
          file.write(ofFiles ? (DuckDbEngine) reading.engine() : embedded, reading);
      return new Loaded(List.of(whole.path()), whole.rows());
    }
    PartRead read = new PartRead(from, storage, reading, file);
    JavaSparkContext context = JavaSparkContext.fromSparkContext(engine.spark().sparkContext());
    int atOnce = ofFiles ? queries.size() : settings.connections();
    List<String> files = new ArrayList<>();
    long rows = 0;
    for (int first = 0; first < queries.size(); first += atOnce) {
      List<Part> wave =
          new ArrayList<>(queries.subList(first, Math.min(queries.size(), first + atOnce)));
      for (PartFile.Written part :
          engine.call(() -> context.parallelize(wave, wave.size()).map(read).collect())) {
        files.add(part.path());
        rows += part.rows();
      }
      reading.progress().accept(rows);
    }
    return new Loaded(files, rows);
  }
}
