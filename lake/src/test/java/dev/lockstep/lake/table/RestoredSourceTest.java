package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A source table whose folder is put back from a backup. */
final class RestoredSourceTest {
  @ParameterizedTest
  @EnumSource(names = {"ICEBERG", "DELTA"})
  void olderVersionOfTheSameTableDeletesNothing(Lake.Format format, @TempDir Path dir)
      throws IOException {
    Lake lake = new Lake(format, dir);
    TestDatabase copy = TestDatabase.sqlite(dir);
    Path backup = dir.resolve("backup");
    sync(lake.givenItems("(1, 'a'), (2, 'b')")).counted(inserted(2));
    try (Stream<Path> files = Files.walk(lake.root())) {
      for (Path file : files.toList()) {
        Files.copy(file, backup.resolve(lake.root().relativize(file)));
      }
    }
    sync(lake.givenItems("(3, 'c')")).counted(inserted(1));
    lake.copyTo(copy).counted(inserted(3));

    Files.move(lake.root(), dir.resolve("lost"));
    Files.move(backup, lake.root());

    lake.copyTo(copy).failed("older", "state reset");
    assertThat(copy.rows("select id from t")).containsExactlyInAnyOrder("1", "2", "3");
  }
}
