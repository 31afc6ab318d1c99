package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** 24:00:00 is a time in PostgreSQL and DuckDB, but Arrow would read it as 00:00:00. */
final class EndOfDayTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "postgresql, parquet, time, time '17:00:00', time '24:00:00'",
    "postgresql, iceberg, time, time '17:00:00', time '24:00:00'",
    "duckdb, parquet, time[], array[time '17:00:00'], array[time '24:00:00']"
  })
  void isABadValueInAFirstLoadAndInALaterOne(
      String from, String format, String type, String good, String bad) {
    try (TestDatabase source = TestDatabase.of(from, folder);
        TestDatabase lake = TestDatabase.of(format, folder)) {
      source.execute(
          "create table t (id int primary key, closes " + type + ")",
          "insert into t values (1, %s), (2, %s)".formatted(good, bad));
      Pipeline pipeline = Pipeline.to(lake.url()).from(source.url()).tables("t");

      sync(pipeline).failed("closes", "24:00:00", "id=2", "on_bad_value");
      assertThat(sync(pipeline.option("on_bad_value", "quarantine")).result().rejected())
          .isEqualTo(1);
      sync(pipeline).failed("closes", "24:00:00", "id=2");

      assertThat(lake.rows("select id from t")).containsExactly("1");
    }
  }

  @Test
  void isABadValueInAFileTooButTextHoldsIt() throws IOException {
    Path file = Files.writeString(folder.resolve("t.csv"), "id,closes\n1,24:00:00\n");
    try (TestDatabase lake = TestDatabase.parquet(folder)) {
      Pipeline pipeline = Pipeline.to(lake.url()).from(file.toString()).tables("t");

      sync(pipeline.option("types", "closes=time")).failed("closes", "24:00:00");
      sync(pipeline.option("types", "closes=text")).counted(inserted(1));

      assertThat(lake.rows("select closes from t")).containsExactly("24:00:00");
    }
  }
}
