package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class JsonRowPrinterTest {
  @Test
  void whatSqliteKeepsInABooleanColumnStaysAText(@TempDir Path folder) {
    try (TestDatabase database = TestDatabase.sqlite(folder)) {
      database.execute(
          "create table t (id integer primary key, paid boolean)",
          "insert into t values (1, 1), (2, 0), (3, 'yes'), (4, 'true,\"id\":9')");

      Ended shown =
          Ended.inProcess("show", "--to", database.url(), "--table", "t", "--json").exited(0);

      assertThat(shown.list("rows"))
          .map(row -> row.get("paid"))
          .containsExactly("true", "false", "yes", "true,\"id\":9");
      assertThat(shown.out()).contains("\"paid\":true}", "\"paid\":false}");
    }
  }
}
