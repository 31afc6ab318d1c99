package dev.lockstep.spark;

import dev.lockstep.engine.ReadRequest;
import dev.lockstep.lake.format.ParquetTypes;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Writes the result of a read to a new Parquet file. DuckDB does the writing, so every value is
 * converted exactly as it is without Spark.
 *
 * @param types the DuckDB types of the columns
 */
record SplitWriter(String folder, List<ColumnType> types, SerializableConfiguration hadoop)
    implements Serializable {
  record Written(String path, long rows) implements Serializable {}

  Written write(DuckDbEngine embedded, ReadRequest request) {
    String name = folder + "/" + UUID.randomUUID() + ".parquet";
    if (name.startsWith("file:")) {
      Path file = Storage.withFolder(Path.of(name.replaceFirst("^file:/*", "/")));
      long rows = copy(embedded, request, file);
      Storage.force(file);
      return new Written(name, rows);
    }
    Path spool = Storage.get(Path.of(""), () -> Files.createTempDirectory("lockstep-part"));
    try {
      Path file = spool.resolve("part.parquet");
      long rows = copy(embedded, request, file);
      org.apache.hadoop.fs.Path remote = new org.apache.hadoop.fs.Path(name);
      remote
          .getFileSystem(hadoop.value())
          .copyFromLocalFile(new org.apache.hadoop.fs.Path(file.toUri()), remote);
      return new Written(name, rows);
    } catch (IOException e) {
      throw Errors.retryable(
          "Cannot write %s (%s). Check Hadoop's access to it.",
          name, String.valueOf(e.getMessage()));
    } finally {
      Storage.deleteTree(spool);
    }
  }

  private long copy(DuckDbEngine embedded, ReadRequest request, Path file) {
    List<Column> into =
        IntStream.range(0, types.size())
            .mapToObj(i -> new Column(ReadRequest.alias(i), types.get(i)))
            .toList();
    String list =
        Sql.list(
            into,
            column ->
                "CAST(%1$s AS %2$s) AS %1$s"
                    .formatted(
                        column.name(),
                        ParquetTypes.storable(
                            column.type().sqlName(),
                            plain -> plain.equals("UUID") ? "VARCHAR" : plain)));
    return embedded.consume(
        into,
        request,
        query ->
            "COPY (SELECT %s FROM (%s)) TO %s (FORMAT parquet, ROW_GROUP_SIZE_BYTES '24MB', WRITE_BLOOM_FILTER false)"
                .formatted(list, query, embedded.dialect().literal(file.toString())));
  }
}
