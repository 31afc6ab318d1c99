package dev.lockstep.lake.iceberg;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables whose folder is not theirs alone. */
class SharedLocationTest {
  @TempDir Path folder;

  private Pipeline inbox(String warehouse, String name) throws IOException {
    Path inbox = Files.createDirectories(folder.resolve(name + "/t"));
    Files.writeString(inbox.resolve("1.csv"), "id,name\n1," + name + "\n");
    return Pipeline.to("iceberg:" + folder.resolve(warehouse))
        .from(inbox.getParent().toString())
        .tables("t")
        .option("key", "id");
  }

  @Test
  void renamedTableKeepsItsLedgerWhenItsNameIsUsedAgain() throws IOException {
    Pipeline old = inbox("lake", "old");
    sync(old).counted(inserted(1));
    Python.iceberg()
        .run(
            """
        from pyiceberg.catalog.sql import SqlCatalog
        SqlCatalog("default", uri=f"sqlite:///{root}/catalog.db").rename_table("default.t", "default.t_old")
        """,
            Map.of("root", folder.resolve("lake")));

    sync(inbox("lake", "new")).counted(inserted(1));

    sync(old.option("destination_table", "t_old")).counted().didNotWarn();
  }

  @Test
  void copyOfAWarehouseCannotDamageTheOriginal() throws IOException {
    Pipeline original = inbox("lake", "first");
    sync(original).counted(inserted(1));
    Files.copy(
        folder.resolve("lake/catalog.db"),
        Files.createDirectory(folder.resolve("copy")).resolve("catalog.db"));
    Pipeline copy = inbox("copy", "second");

    sync(copy).failed("copy", "absolute");

    assertThat(copy.maintain(Duration.ZERO).get(0).error()).contains("copy");
    sync(original).counted().didNotWarn();
  }

  @Test
  void filesThatWereAddedFromElsewhereOutliveTheirSnapshots() throws IOException {
    Python.iceberg()
        .run(
            """
        import os, pyarrow as pa, pyarrow.parquet as pq
        from pyiceberg.catalog.sql import SqlCatalog
        os.mkdir(f"{root}/lake")
        catalog = SqlCatalog("default", uri=f"sqlite:///{root}/lake/catalog.db", warehouse=f"file://{root}/lake")
        catalog.create_namespace("default")
        rows = pa.table({"id": [1], "name": ["mine"]})
        pq.write_table(rows, f"{root}/mine.parquet")
        catalog.create_table("default.t", rows.schema).add_files([f"{root}/mine.parquet"])
        """,
            Map.of("root", folder));
    Pipeline table = inbox("lake", "other");
    sync(table).counted(updated(1));

    assertThat(table.maintain(Duration.ZERO).get(0).expiredSnapshots()).isEqualTo(1);

    assertThat(folder.resolve("mine.parquet")).exists();
  }
}
