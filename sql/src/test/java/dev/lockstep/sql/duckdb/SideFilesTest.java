package dev.lockstep.sql.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SideFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"rw-------", "rw-r-----"})
  void logAndSpillsAreAsPrivateAsTheDatabaseAndNothingIsLeft(String mode) throws Exception {
    Path file = folder.resolve("d.duckdb");
    DriverManager.getConnection("jdbc:duckdb:" + file).close();
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));

    DuckDbDatabase database = DuckDbDatabase.open(file, DuckDbDatabase.Access.WRITE, 0);
    try (DuckDbEngine engine = database.connect()) {
      engine.execute("CREATE TABLE t AS SELECT 1 AS id");
      engine.execute("CHECKPOINT");
      engine.transaction(() -> engine.execute("INSERT INTO t VALUES (2)"));

      assertThat(folder.resolve("d.duckdb.wal")).isNotEmptyFile();
      assertThat(mode("d.duckdb.wal")).isEqualTo(mode);
      assertThat(mode("d.duckdb.tmp")).isEqualTo("rwx------");
    } finally {
      database.release();
    }

    assertThat(folder.toFile().list()).containsExactly("d.duckdb");
    try (Connection reader = DriverManager.getConnection("jdbc:duckdb:" + file);
        Statement statement = reader.createStatement();
        ResultSet sum = statement.executeQuery("SELECT sum(id) FROM t")) {
      sum.next();
      assertThat(sum.getInt(1)).isEqualTo(3);
    }
  }

  private String mode(String name) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name)));
  }
}
