package dev.lockstep.cloud;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the readers of a plain Parquet folder in a store see while it changes. */
final class FolderInStoreTest {
  @ParameterizedTest
  @ValueSource(strings = {"s3", "azure"})
  void aFileThatOneFileReplacesIsOverwrittenInPlace(String store, @TempDir Path folder) {
    try (Remote remote = new Remote(store, "parquet", folder)) {
      Path file = folder.resolve("theirs.parquet");
      remote.source.execute(
          "create table t as select i as id, 'old' as v from range(1, 4) as r(i)",
          "copy t to '" + file + "'",
          "update t set v = 'new' where id = 2",
          "insert into t values (4, 'new')");
      remote.objects.put("t/theirs.parquet", file);

      sync(remote.pipeline())
          .counted(inserted(1), updated(1), unchanged(2))
          .warned("one file at a time", "Iceberg");

      assertThat(remote.proxy.requests())
          .filteredOn(request -> request.key().matches(".*(?<!_lockstep)/t/[^/]*\\.parquet"))
          .noneMatch(request -> request.method().equals("DELETE"));
      assertThat(remote.objects.folder("t").list())
          .filteredOn(key -> key.endsWith(".parquet"))
          .containsExactly("theirs.parquet");
      remote.assertEqualToSource();
      remote.assertTidy();
      assertThat(sync(remote.pipeline()).counted(unchanged(4)).result().warnings()).isEmpty();
    }
  }
}
