package dev.lockstep.sql;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Steps;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Columns that are named like those which a database adds to every table. */
final class ReservedColumnNamesTest {
  private static Pipeline pipeline(TestDatabase source, TestDatabase destination) {
    return Pipeline.to(destination.url()).from(source.url()).tables("t");
  }

  @Test
  void namesOfPostgresSystemColumnsGetAnUnderscore(@TempDir Path folder) {
    try (TestDatabase destination = TestDatabase.postgres()) {
      TestDatabase source = TestDatabase.duckdb(folder);
      source.execute("create table t as select 1 as xmin, 2 as xmax, 3 as ctid, 4 as \"Cmin\"");
      Pipeline table = pipeline(source, destination).option("key", "xmin").option("cursor", "xmax");

      sync(table).counted(inserted(1)).warned("\"xmin\"", "\"xmin_\"", "system column");

      assertThat(destination.columns("t")).containsExactly("xmin_", "xmax_", "ctid_", "Cmin");
      source.execute("update t set ctid = 5");
      sync(table.option("scope", "xmax = 2")).counted(updated(1));
      destination.execute("insert into t (xmin_) values (9)");
      repair(table).counted(unchanged(1), deleted(1));
      Checked.check(table).passed();
    }
  }

  @ParameterizedTest
  @CsvSource({"duckdb, rowid", "duckdb, RowId", "sqlite, rowid", "sqlite, _rowid_"})
  void keylessTableLoadsAndIsRepaired(String scheme, String name, @TempDir Path folder) {
    TestDatabase source = TestDatabase.duckdb(folder);
    TestDatabase destination = TestDatabase.of(scheme, folder);
    source.execute(
        "create table t (" + name + " int, v text)",
        "insert into t values (1, 'a'), (1, 'a'), (1, 'a'), (1, 'NULL'), (1, null), (2, 'b')");
    Pipeline table = pipeline(source, destination);
    sync(table).counted(inserted(6));
    source.execute("delete from t", "insert into t values (1, 'a'), (1, 'a'), (1, null), (2, 'c')");

    sync(table).counted(inserted(1), unchanged(3), deleted(3));

    destination.execute("insert into t values (2, 'c')");
    repair(table).counted(unchanged(4), deleted(1));
    assertThat(destination.rows("select * from t"))
        .containsExactlyInAnyOrder("1|a", "1|a", "1|NULL", "2|c");
    Checked.check(table).passed();
  }

  @ParameterizedTest
  @CsvSource({"duckdb, rowid", "sqlite, _rowid_"})
  void rowThatMovesDuringAFirstLoadArrivesOnce(String scheme, String name, @TempDir Path folder) {
    try (TestDatabase source = TestDatabase.postgres()) {
      TestDatabase destination = TestDatabase.of(scheme, folder);
      source.execute(
          "create table t (" + name + " int primary key, day date)",
          "insert into t values (1, '2023-01-01'), (2, '2024-01-01'), (3, '2025-01-01')");
      Pipeline table =
          pipeline(source, destination).option("cursor", "day").option("chunk", "year");
      Runnable move =
          () -> source.execute("update t set day = '2025-01-01' where " + name + " = 1");

      sync(Steps.afterChunk(1, table, move)).succeeded();

      assertThat(destination.rows("select * from t"))
          .containsExactlyInAnyOrder("1|2025-01-01", "2|2024-01-01", "3|2025-01-01");
      source.execute("update t set day = '2025-01-02' where " + name + " = 3");
      sync(table).counted(updated(1), unchanged(1));
    }
  }
}
