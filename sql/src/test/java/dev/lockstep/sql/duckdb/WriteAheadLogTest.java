package dev.lockstep.sql.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which commits reach a DuckDB file without passing through its log. */
final class WriteAheadLogTest {
  @TempDir Path folder;

  private DuckDbDatabase database;

  @BeforeEach
  void open() {
    database = DuckDbDatabase.open(folder.resolve("live.duckdb"), DuckDbDatabase.Access.WRITE, 0);
  }

  @AfterEach
  void release() {
    database.release();
  }

  @Test
  void largeIndexIsInTheFileWhenItsCommitReturns() throws IOException, SQLException {
    publish(300_000);

    assertThat(loggedBytes()).isZero();
    Path crashed = Files.copy(folder.resolve("live.duckdb"), folder.resolve("crashed.duckdb"));
    try (Connection copy = DriverManager.getConnection("jdbc:duckdb:" + crashed);
        Statement statement = copy.createStatement()) {
      assertThatThrownBy(() -> statement.execute("insert into t values (299999)"))
          .hasMessageContaining("violates primary key");
    }
  }

  @Test
  void smallIndexIsLogged() {
    publish(1_000);

    assertThat(loggedBytes()).isPositive();
  }

  @Test
  void smallCommitsAreLoggedAgainAfterALargeIndex() {
    publish(300_000);

    try (DuckDbEngine engine = database.connect()) {
      engine.execute("insert into t values (-1)");
    }

    assertThat(loggedBytes()).isPositive();
  }

  private void publish(int rows) {
    try (DuckDbEngine engine = database.connect()) {
      engine.execute("create table hidden as select range as id from range(" + rows + ")");
      engine.execute("checkpoint");
      engine.transaction(
          () -> {
            new DuckDbCatalog(engine, "main").publish("hidden", "t", List.of("id"));
            return rows;
          });
    }
  }

  private long loggedBytes() {
    return folder.resolve("live.duckdb.wal").toFile().length();
  }
}
