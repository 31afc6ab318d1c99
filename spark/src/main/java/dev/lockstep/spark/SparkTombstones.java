package dev.lockstep.spark;

import dev.lockstep.lake.table.ExternalEngineTable;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;

/**
 * Reads and writes the versions of deleted keys, in the same single file that runs without Spark
 * use.
 */
record SparkTombstones(SparkEngine engine, ExternalEngineTable table) {
  Optional<String> relation() {
    return table
        .tombstones()
        .map(
            file ->
                engine.view(
                    engine.call(() -> ScratchTables.reader(engine).parquet(HadoopPaths.of(file)))));
  }

  void update(ClassifiedRows changes) {
    table.updateTombstones(engine, changes, (query, file) -> engine.call(() -> write(query, file)));
  }

  private Path write(String query, Path file) throws IOException {
    String folder = engine.folder().next();
    engine.sql(query).repartition(1).write().parquet(folder);
    org.apache.hadoop.fs.Path written = new org.apache.hadoop.fs.Path(folder);
    FileSystem files = written.getFileSystem(engine.folder().hadoop());
    FileStatus[] parts = files.listStatus(written, part -> part.getName().endsWith(".parquet"));
    if (parts.length != 1) {
      throw Errors.refused(
          "Spark split the deleted keys into %s, but they must be in one. Unset"
              + " spark.sql.files.maxRecordsPerFile.",
          Words.count(parts.length, "file"));
    }
    try (InputStream in = files.open(parts[0].getPath())) {
      Files.copy(in, file);
    }
    return file;
  }
}
