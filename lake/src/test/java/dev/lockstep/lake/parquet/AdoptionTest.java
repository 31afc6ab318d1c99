package dev.lockstep.lake.parquet;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake;
import dev.lockstep.lake.table.Lake.Format;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdoptionTest {
  private Lake lake;

  @BeforeEach
  void open(@TempDir Path dir) {
    lake = new Lake(Format.PARQUET, dir);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pq.write_to_dataset(rows, folder, ['year', 'name'])",
        "os.makedirs(root); duck().sql(f\"copy rows to '{folder}' (format parquet, partition_by (year, name))\")",
        "os.makedirs(root); duck().sql(f\"copy rows to '{folder}' (format parquet, partition_by (year, name), write_partition_columns)\")"
      })
  void partitionsKeepTheFoldersThatTheyHave(String write) {
    lake.python(
        "rows = items((1, 'a b'), (2, '50%'), (3, None), (4, 'x/ñ')).append_column('year', [[2026] * 4])\n"
            + write);
    List<Path> folders = lake.files().stream().map(Path::getParent).toList();
    Pipeline merge =
        lake.given(
            """
        select *, 2026 as year
        from (values (1, '50%'), (2, '50%'), (3, null), (5, 'x/ñ'), (6, null), (7, 'a b')) v(id, name)""");

    sync(merge).counted(inserted(3), updated(1), unchanged(2));
    sync(merge).counted(unchanged(6));

    assertThat(lake.destination().rows("select id, name, year from t order by id"))
        .containsExactly(
            "1|50%|2026",
            "2|50%|2026", "3|NULL|2026", "4|x/ñ|2026", "5|x/ñ|2026", "6|NULL|2026", "7|a b|2026");
    assertThat(lake.files()).extracting(Path::getParent).hasSameElementsAs(folders);
  }

  @Test
  void filesWithOtherColumnsAndNarrowerTypesLoseNothing() {
    lake.python(
        """
        write("a.parquet", pa.table({"id": pa.array([1, 2], pa.int32()), "m": [Decimal("1.5")] * 2, "n": [None, None]}))
        write("b.parquet", pa.table({"n": [7], "id": [5000000000], "m": [Decimal("0.125")], "s": [{"a": 1}]}))
        write("c.parquet", pa.table({"id": [4], "s": [{"b": "x", "a": 2}]}))
        """);

    sync(lake.given("select 2 as id, 8 as n")).counted(updated(1));

    String[] rows = {
      "1|1.500|NULL|NULL",
      "2|1.500|8|NULL",
      "4|NULL|NULL|{'a': 2, 'b': x}",
      "5000000000|0.125|7|{'a': 1, 'b': NULL}"
    };
    assertThat(
            lake.source()
                .rows(
                    "select id, m, n, s from read_parquet('"
                        + lake.folder()
                        + "/**/*.parquet', union_by_name = true)"))
        .containsExactlyInAnyOrder(rows);
    lake.assertReadAs(rows);
  }

  @Test
  void filesThatDisagreeOnATypeAreNamed() {
    lake.python(
        "write('a.parquet', pa.table({'id': [1]})); write('b.parquet', pa.table({'id': ['x']}))");

    lake.assertRefused(lake.given("select 1 as id"), "b.parquet", "\"id\"", "VARCHAR");
  }

  @Test
  void int96TimesAreKeptWithAWarning() {
    lake.python(
        """
        times = [datetime(1500, 1, 1, 0, 0, 0, 1), datetime(9999, 12, 31), None]
        write("a.parquet", pa.table({"id": [1, 2, 3], "ts": times}), use_deprecated_int96_timestamps=True)
        """);

    sync(lake.given("select 3 as id, timestamp '2026-01-01' as ts"))
        .counted(updated(1))
        .warned("\"ts\"", "microseconds");

    lake.assertRows(
        "1|1500-01-01 00:00:00.000001", "2|9999-12-31 00:00:00", "3|2026-01-01 00:00:00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"times", "pa.ListArray.from_arrays([0, 1, 2], times)"})
  void int96DigitsThatARewriteWouldCutAreRefused(String column) {
    lake.python(
        """
        times = pa.array([1_000_001_100, 0], pa.timestamp("ns"))
        write("a.parquet", pa.table({"id": [1, 2], "v": [0, 0], "ts": %s}), use_deprecated_int96_timestamps=True)
        """
            .formatted(column));
    lake.assertRefused(lake.given("select 2 as id, 1 as v"), "a.parquet", "\"ts\"", "microsecond");
    sync(lake.given("select 3 as id, 1 as v")).counted(inserted(1));
  }

  @Test
  void whatArrowAndPandasNotedSurvivesARewrite() {
    lake.python(
        """
        rows = pa.table({"id": [1, 2], "v": [0, 0], "ts": pa.array([0, 0], pa.timestamp("us", "Asia/Tokyo"))})
        write("a.parquet", rows.replace_schema_metadata({"pandas": '{"index_columns": ["id"]}', "owner": "it's ours"}))
        """);
    String noted =
        "[file] = files(); print(pq.read_schema(file).field('ts').type.tz, *map(pq.read_schema(file).metadata.get, (b'pandas', b'owner')))";
    String notes = " b'{\"index_columns\": [\"id\"]}' b\"it's ours\"";

    sync(lake.given("select 2 as id, 1 as v")).counted(updated(1));
    sync(lake.given("select 1 as id, 1 as v")).counted(updated(1));
    assertThat(lake.python(noted)).containsExactly("Asia/Tokyo" + notes);

    sync(lake.given("select 1 as id, 1 as v, 5 as n")).warned("lose their time zone name");
    assertThat(lake.python(noted)).containsExactly("UTC" + notes);
  }

  @Test
  void aDurationIsNotRewrittenAsANumber() {
    lake.python(
        "write('a.parquet', pa.table({'id': [1], 'wait': pa.array([90], pa.duration('s'))}))");
    lake.assertRefused(lake.given("select 2 as id"), "\"wait\"", "INTERVAL");
  }

  @Test
  void arrowsOwnTypesSurviveARewrite() {
    lake.python(
        """
        write("a.parquet", pa.table({
            "id": [1, 2], "v": [0, 0], "u": pa.array([2**64 - 1] * 2, pa.uint64()), "u8": pa.array([255] * 2, pa.uint8()),
            "ns": pa.array([1] * 2, pa.timestamp("ns")), "ms": pa.array([1] * 2, pa.timestamp("ms", "UTC")),
            "clock": pa.array([1] * 2, pa.time32("ms")), "code": pa.array([b"\\xff\\0"] * 2, pa.binary(2)),
            "kind": pa.array(["x"] * 2).dictionary_encode()}))
        """);
    String others = "select * exclude (v) from t order by id";
    List<String> before = lake.destination().rows(others);

    sync(lake.given("select 2 as id, 1 as v")).counted(updated(1));

    assertThat(lake.destination().rows(others)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pa.timestamp('ns', 'UTC')", "pa.time64('ns')", "pa.decimal256(50, 0)"})
  void aTypeThatARewriteWouldCutIsRefused(String type) {
    lake.python(
        "write('a.parquet', pa.table({'id': [1, 2], 'v': [0, 0], 'fine': pa.array([1, 1], "
            + type
            + ")}))");

    lake.assertRefused(lake.given("select 2 as id, 1 as v"), "\"fine\"");
  }

  @Test
  void aNumberIsNotWrittenBesideItsPaddedFolder() {
    lake.python(
        "write('month=01/a.parquet', items((1, 'a'))); write('month=12/a.parquet', items((2, 'b')))");

    lake.assertRefused(
        lake.given("select 1 as id, 'A' as name, 1 as month").option("key", "month", "id"),
        "\"month\"",
        "\"01\"");
    sync(lake.given("select 1 as id, 'A' as name, '01' as month").option("key", "month", "id"))
        .counted(updated(1));

    lake.assertRows("1|A|01", "2|b|12");
  }

  @Test
  void aFolderThatArrowNamedForTheTextNullIsNotTakenForNullInSilence() {
    lake.python("pq.write_to_dataset(items((1, 'NULL'), (2, 'a')), folder, ['name'])");

    lake.copyTo(TestDatabase.duckdb(lake.root())).warned("name=NULL");
  }

  @Test
  void otherFilesAreKeptAndUntouchedOnesAreTheSameFiles() throws IOException {
    lake.python(
        """
        write("a.parquet", items((1, "a")))
        write("b.parquet", items((2, "b")))
        os.makedirs(f"{folder}/docs")
        for name in ("_SUCCESS", "docs/README.md", ".a.parquet.crc", ".b.parquet.crc", "_metadata"):
            open(f"{folder}/{name}", "w").close()
        os.chmod(folder, 0o750)
        """);
    Path untouched = lake.folder().resolve("b.parquet");
    Object inode = Files.getAttribute(untouched, "unix:ino");
    Pipeline merge =
        lake.givenItems("(1, 'z'), (3, 'c')")
            .option("version", "name")
            .option("delete_when", "id = 3");

    sync(merge).counted(updated(1), skipped(1));

    lake.assertRows("1|z", "2|b");
    assertThat(Files.getAttribute(untouched, "unix:ino")).isEqualTo(inode);
    assertThat((int) Files.getAttribute(lake.folder(), "unix:mode") & 0777).isEqualTo(0750);
    assertThat(lake.onDisk())
        .extracting(file -> lake.folder().relativize(file).toString())
        .contains("_SUCCESS", "docs/README.md", ".b.parquet.crc")
        .doesNotContain(".a.parquet.crc", "_metadata");
    assertThat(lake.source().rows("select count(*) from '" + lake.root() + "/**/*.parquet'"))
        .containsExactly("2");
  }

  @ParameterizedTest
  @CsvSource({"_temporary/0/part.parquet, hidden", "half.parquet, not a whole Parquet file"})
  void aFolderThatAnotherJobIsWritingIsLeftAlone(String name, String words) throws IOException {
    lake.python("write('a.parquet', items((1, 'a')))");
    Files.createDirectories(lake.folder().resolve(name).getParent());
    Files.writeString(lake.folder().resolve(name), "PAR1 and no more");

    lake.assertRefused(lake.givenItems("(1, 'A')"), name, words);
  }

  @Test
  void aPartitionColumnWhoseFoldersWouldBeHiddenIsRefused() {
    lake.assertRefused(
        lake.given("select 1 as id, 2 as \".p\"").option("partition_by", ".p"), "\".p\"", "hidden");
  }

  @Test
  void aTableThatLosesEveryRowKeepsItsColumns() {
    Pipeline replace =
        lake.givenItems("(1, 'a')")
            .option("partition_by", "name")
            .option("strategy", "replace")
            .option("allow_shrink", "true");
    sync(replace).counted(inserted(1));
    lake.source().execute("delete from t");
    sync(replace).counted(deleted(1));
    assertThat(lake.destination().columns("t")).containsExactly("id", "name");
    lake.assertRows();

    lake.source().execute("insert into t values (2, 'b')");
    sync(replace).counted(inserted(1));

    lake.assertRows("2|b");
    assertThat(lake.files()).hasSize(1);
  }

  @Test
  void subfoldersWhoseNamesOnlyTheirOwnerUnderstandsAreReadButNeverFlattened() {
    lake.python(
        """
        import pyarrow.dataset
        rows = items((1, 'a'), (2, 'b')).append_column('year', [[2024, 2025]])
        pyarrow.dataset.write_dataset(rows, folder, format='parquet', partitioning=['year'])
        """);

    lake.assertRefused(lake.givenItems("(1, 'c')"), "2024", "column=value");

    assertThat(lake.pipeline().maintain().get(0).error()).contains("column=value");
    lake.assertReadAs("1|a", "2|b");
  }

  @Test
  void geoParquetIsReadAsBytesButNotWritten() {
    lake.python(
        """
        geo = '{"version": "1.0.0", "primary_column": "g", "columns": {"g": {"encoding": "WKB", "geometry_types": []}}}'
        write("a.parquet", pa.table({"id": [1], "g": [bytes([1, 1] + [0] * 19)]}).replace_schema_metadata({"geo": geo}))
        """);

    lake.assertRefused(lake.given("select 2 as id"), "GeoParquet");
    lake.assertReadAs("1|\\x01\\x01" + "\\x00".repeat(19));
  }

  @Test
  void guessedTypeOfAPartitionColumnGivesWayToALaterFolder() {
    lake.python("write('zip=10115/a.parquet', items((1, 'a')))");
    sync(lake.given("select 1 as id, 'b' as name, '10115' as zip")).counted(updated(1));

    lake.python("write('zip=01067/b.parquet', items((2, 'c')))");

    lake.assertReadAs("1|b|10115", "2|c|01067");
  }

  @Test
  void symbolicLinkIsReadButNeverReplaced() throws IOException {
    lake.python("write('a.parquet', items((1, 'a')))\nwrite('../cold/b.parquet', items((2, 'b')))");
    Files.createSymbolicLink(lake.folder().resolve("b.parquet"), Path.of("../cold/b.parquet"));

    lake.assertRefused(lake.givenItems("(1, 'c')"), "b.parquet", "link");
    lake.assertReadAs("1|a", "2|b");
  }
}
