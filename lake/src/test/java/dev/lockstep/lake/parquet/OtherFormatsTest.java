package dev.lockstep.lake.parquet;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake;
import dev.lockstep.lake.table.Lake.Format;
import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Folders whose Parquet files are not simply a table's rows. */
class OtherFormatsTest {
  private static final String STREAM =
      """
      def batch(name, *files):
          os.makedirs(f"{folder}/_spark_metadata", exist_ok=True)
          lines = [json.dumps({"path": f"file:///moved/out/{file}", "action": "add"}) for file in files]
          with open(f"{folder}/_spark_metadata/{name}", "w") as log:
              log.write("\\n".join(["v1", *lines]))
      """;

  @TempDir private Path dir;
  private Lake lake;

  @BeforeEach
  void open() {
    lake = new Lake(Format.PARQUET, dir);
  }

  private static Pipeline fromInbox(TestDatabase copy, Path inbox) {
    return Pipeline.to(copy.url()).from(inbox.toString()).tables("t");
  }

  @Test
  void onlyTheFilesThatASparkStreamCommittedAreRead() {
    lake.python(
        STREAM
            + """
            for id, name in enumerate(["p=a b/0", "p=c/1", "p=c/0", "p=c/2"]):
                write(f"{name}.parquet", pa.table({"id": [id]}))
            batch("8", "p=c/2.parquet")
            batch("9.compact", "p=a%20b/0.parquet")
            batch("10", "p=c/1.parquet")
            """);
    lake.assertReadAs("0|a b", "1|c");

    TestDatabase copy = TestDatabase.duckdb(dir);
    sync(fromInbox(copy, lake.root())).counted(inserted(2));
    sync(fromInbox(copy, lake.folder().resolve("p=c/*.parquet")).option("destination_table", "c"))
        .counted(inserted(1));
    assertThat(copy.rows("from t")).containsExactlyInAnyOrder("0|a b", "1|c");
  }

  @ParameterizedTest
  @CsvSource({"a.parquet", "none.parquet"})
  void aSparkStreamsFolderIsNeverWritten(String committed) {
    lake.python(STREAM + "write('a.parquet', items((1, 'a'))); batch('0', '" + committed + "')");
    lake.assertRefused(lake.givenItems("(1, 'A')"), "Spark stream", "_spark_metadata");
  }

  @ParameterizedTest
  @CsvSource({
    ".hoodie/hoodie.properties, Hudi",
    "p=1/.hoodie_partition_metadata, Hudi",
    "snapshot/snapshot-1, Paimon",
    "p=1/delta_0000002_0000002_0000/000000_0, transactional Hive",
    "p=1/ducklake-01971a2b-3c4d-7e5f-8a6b-7c8d9e0f1a2b-delete.parquet, DuckLake"
  })
  void aTableOfAnUnknownFormatIsRefused(String marker, String format) {
    lake.python(
        """
        write("p=1/a.parquet", items((1, "a")))
        os.makedirs(os.path.dirname(f"{folder}/%1$s"), exist_ok=True)
        open(f"{folder}/%1$s", "w").close()
        """
            .formatted(marker));
    lake.assertRefused(lake.givenItems("(1, 'A')"), format);
    lake.assertUnreadable(format);
    TestDatabase copy = TestDatabase.duckdb(dir);
    sync(fromInbox(copy, lake.root())).failed(format);
    sync(fromInbox(copy, lake.folder().resolve("p=1/*.parquet"))).failed(format);
  }

  @Test
  void filesThatDatabricksHidesAreRefusedUntilTheyAreVacuumed() {
    lake.python(
        """
        for job in (1, 2, 3):
            write(f"part-0-tid-{job}-c000.parquet", items((job, "a")))
            open(f"{folder}/_started_{job}", "w").close()
        for job, removed in {1: [], 2: ["part-0-tid-1-c000.parquet"]}.items():
            with open(f"{folder}/_committed_{job}", "w") as marker:
                json.dump({"added": [f"part-0-tid-{job}-c000.parquet"], "removed": removed}, marker)
        """);
    lake.assertUnreadable("tid-1-", "replaced", "VACUUM");
    lake.python("os.remove(f'{folder}/part-0-tid-1-c000.parquet')");
    sync(fromInbox(TestDatabase.duckdb(dir), lake.root())).failed("tid-3-", "not committed");
    lake.python("os.remove(f'{folder}/part-0-tid-3-c000.parquet')");
    lake.assertReadAs("2|a");
  }
}
