package dev.lockstep.sql.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.connector.Connectors;
import dev.lockstep.pipeline.StorageSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The DuckDB instance in memory, which the rounds of a loop share. */
final class EmbeddedInstanceTest {
  @Test
  void deletedFilesDoNotPileUpInItsCache(@TempDir Path folder) throws Exception {
    List<Long> cached = new ArrayList<>();
    try (Connectors loop = new Connectors(0, StorageSettings.NONE)) {
      for (int round = 0; round < 60; round++) {
        Path file = folder.resolve(round + ".parquet");
        try (DuckDbEngine engine = DuckDbEngine.inMemory(loop)) {
          String name = engine.dialect().literal(file.toString());
          engine.execute("COPY (SELECT 1 AS id) TO " + name);
          engine.count("SELECT sum(id) FROM read_parquet(" + name + ")");
          cached.add(engine.count("SELECT count(DISTINCT path) FROM duckdb_external_file_cache()"));
        }
        Files.delete(file);
        loop.endRound();
      }
    }

    assertThat(cached).allMatch(files -> files <= 50);
  }
}
