package dev.lockstep.lake.delta;

import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.ParquetReads;
import dev.lockstep.lake.format.Projection;
import dev.lockstep.lake.format.ValueConverter;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.data.DefaultRowBasedColumnarBatch;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import io.delta.kernel.utils.FileStatus;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads and writes checkpoints for Delta Kernel with DuckDB, passing their actions as JSON. */
final class CheckpointFiles implements ParquetHandler {
  /** The field of an add action that marks a file as written by liquid clustering. */
  static final String CLUSTERING_PROVIDER = "clusteringProvider";

  private final KernelFiles files;
  private final DuckDbEngine engine;
  private final ParquetReads reads;
  private final Set<Path> read = new LinkedHashSet<>();

  CheckpointFiles(KernelFiles files, DuckDbEngine engine) {
    this.files = files;
    this.engine = engine;
    this.reads = new ParquetReads(engine);
  }

  /**
   * Returns the data files for which a checkpoint read so far has fields that Kernel would drop
   * when it writes a new checkpoint.
   */
  Set<String> filesWithUnsupportedFields() {
    Set<String> paths = new HashSet<>();
    for (Path file : read) {
      List<String> parts =
          Field.find(reads.footer(file).fields(), "add")
              .map(add -> Sql.each(add.children(), Field::name))
              .orElse(List.of());
      List<String> unkept = new ArrayList<>();
      if (parts.contains("stats_parsed")) {
        unkept.add(
            "add.stats_parsed IS NOT NULL"
                + (parts.contains("stats") ? " AND add.stats IS NULL" : ""));
      }
      if (parts.contains(CLUSTERING_PROVIDER)) {
        unkept.add("add." + CLUSTERING_PROVIDER + " IS NOT NULL");
      }
      if (!unkept.isEmpty()) {
        paths.addAll(
            engine.texts(
                "SELECT add.path FROM %s WHERE %s"
                    .formatted(
                        FileLists.parquet(List.of(file), engine.dialect()), Sql.any(unkept))));
      }
    }
    return paths;
  }

  @Override
  public CloseableIterator<FileReadResult> readParquetFiles(
      CloseableIterator<FileStatus> checkpoints, StructType schema, Optional<Predicate> hint) {
    return checkpoints.map(
        file ->
            new FileReadResult(
                read(Storage.pinned(files.local(file.getPath())), schema), file.getPath()));
  }

  private ColumnarBatch read(Path file, StructType schema) {
    Dialect dialect = engine.dialect();
    reads.verify(List.of(file));
    List<Field> held = reads.footer(file).fields();
    read.add(file);
    List<String> members = new ArrayList<>();
    List<String> present = new ArrayList<>();
    for (Field action : DeltaTypes.fields(schema)) {
      Field.find(held, action.name())
          .ifPresent(
              stored -> {
                String column = dialect.quote(stored.name());
                members.add(
                    dialect.literal(action.name())
                        + ": "
                        + new Projection(
                                new ValueConverter(dialect, "filename", action.name(), true))
                            .of(action, stored, column, Projection.Matching.BY_NAME));
                present.add(column + " IS NOT NULL");
              });
    }
    List<String> actions =
        members.isEmpty()
            ? List.of()
            : engine.texts(
                "SELECT CAST(to_json({%s}) AS VARCHAR) FROM %s WHERE %s"
                    .formatted(
                        String.join(", ", members),
                        FileLists.parquet(List.of(file), dialect),
                        Sql.any(present)));
    return new DefaultRowBasedColumnarBatch(
        schema, actions.stream().map(json -> JsonUtils.rowFromJson(json, schema)).toList());
  }

  @Override
  public void writeParquetFileAtomically(
      String path, CloseableIterator<FilteredColumnarBatch> batches) throws IOException {
    if (!Storage.publish(
        files.local(path), local -> Storage.run(local, () -> write(batches, local)))) {
      throw new FileAlreadyExistsException(path);
    }
  }

  private void write(CloseableIterator<FilteredColumnarBatch> batches, Path file)
      throws IOException {
    try (ScratchFiles scratch = new ScratchFiles()) {
      Path json = scratch.create();
      StructType schema = new StructType();
      try (CloseableIterator<Row> actions = Utils.intoRows(batches);
          BufferedWriter out = Files.newBufferedWriter(json)) {
        while (actions.hasNext()) {
          Row action = actions.next();
          schema = action.getSchema();
          out.write(JsonUtils.rowToJson(action) + "\n");
        }
      }
      Dialect dialect = engine.dialect();
      engine.execute(
          "COPY (FROM read_json(%s, format = 'newline_delimited', hive_partitioning = false, columns = {%s})) TO %s (FORMAT parquet)"
              .formatted(
                  FileLists.of(List.of(json), dialect),
                  Sql.list(
                      DeltaTypes.fields(schema),
                      field ->
                          dialect.literal(field.name()) + ": " + dialect.literal(field.type())),
                  dialect.literal(file.toString())));
    }
  }

  @Override
  public CloseableIterator<DataFileStatus> writeParquetFiles(
      String folder, CloseableIterator<FilteredColumnarBatch> batches, List<Column> statistics) {
    throw KernelFiles.unused();
  }
}
