package dev.lockstep.sql.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.types.TableSchema;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a DuckDB file's instance does about work that cannot spill. */
final class DuckDbMemoryTest {
  private DuckDbDatabase database;

  @BeforeEach
  void open(@TempDir Path folder) {
    database = DuckDbDatabase.open(folder.resolve("t.duckdb"), DuckDbDatabase.Access.WRITE, 0);
    try (DuckDbEngine engine = database.connect()) {
      engine.execute("create table t as select 7 as id");
      engine.execute("attach ':memory:' as of_first_instance");
    }
  }

  @AfterEach
  void release() {
    database.release();
  }

  @Test
  void budgetGrowsBeforeALargeIndexIsChanged() {
    try (DuckDbEngine engine = database.connect()) {
      DuckDbCatalog catalog = new DuckDbCatalog(engine, "main");

      catalog.prepareToChange("t", keyedTable(engine, 4_400_000));
      assertThat(setting(engine, "memory_limit")).isEqualTo("250.0 MiB");

      catalog.prepareToChange("t", keyedTable(engine, 44_000_000));
      assertThat(setting(engine, "memory_limit")).isEqualTo("755.0 MiB");
    }
  }

  @Test
  void sessionAfterRunningOutGetsANewInstanceWithMoreMemory() {
    runOutOfMemory();

    try (DuckDbEngine engine = database.connect()) {
      assertThat(isFirstInstance(engine)).isFalse();
      assertThat(setting(engine, "memory_limit")).isEqualTo("500.0 MiB");
      assertThat(setting(engine, "preserve_insertion_order")).isEqualTo("false");
      assertThat(engine.texts("select id from t")).containsExactly("7");
    }
  }

  @Test
  void instanceIsKeptWhileAnotherSessionUsesIt() {
    try (DuckDbEngine other = database.connect()) {
      runOutOfMemory();
      database.connect().close();

      assertThat(isFirstInstance(other)).isTrue();
    }
    try (DuckDbEngine later = database.connect()) {
      assertThat(isFirstInstance(later)).isFalse();
    }
  }

  private void runOutOfMemory() {
    try (DuckDbEngine engine = database.connect()) {
      assertThatThrownBy(() -> engine.query("select len(list(i)) from range(50000000) as r(i)"))
          .hasMessageContaining("more memory");
    }
  }

  private static TableSchema keyedTable(DuckDbEngine engine, long rows) {
    List<String> key = List.of("id");
    return new TableSchema(engine.describe("t"), key, List.of(key), Set.of(), rows);
  }

  private static boolean isFirstInstance(DuckDbEngine engine) {
    return engine.exists("duckdb_databases()", "database_name = 'of_first_instance'");
  }

  private static String setting(DuckDbEngine engine, String name) {
    return engine.texts("select current_setting('" + name + "')").get(0);
  }
}
