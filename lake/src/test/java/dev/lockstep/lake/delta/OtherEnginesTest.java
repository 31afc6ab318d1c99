package dev.lockstep.lake.delta;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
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
import org.junit.jupiter.params.provider.ValueSource;

/** A Delta table that Lockstep shares with other engines. */
class OtherEnginesTest {
  @TempDir private Path dir;
  private Lake lake;

  @BeforeEach
  void open() {
    lake = new Lake(Format.DELTA, dir);
  }

  private Pipeline copyTo(TestDatabase copy) {
    return Pipeline.to(copy.url()).from(lake.url()).tables("t");
  }

  @Test
  void noCheckpointIsWrittenThatWouldLoseLiquidClustering() {
    lake.python(
        """
        commit(protocol(writer=["domainMetadata", "clustering"]), metadata(**{"delta.checkpointInterval": "1"}),
               add("a.parquet", items((1, "a")), clusteringProvider="liquid"))
        """);
    sync(lake.givenItems("(2, 'b')")).counted(inserted(1));
    assertThat(lake.onDisk()).noneMatch(file -> file.toString().contains(".checkpoint."));
  }

  @Test
  void noCheckpointIsWrittenThatWouldLoseStatistics() {
    lake.python(
        """
        append(items((1, 'a')))
        table().create_checkpoint()
        [path] = glob.glob(f"{folder}/_delta_log/*.checkpoint.parquet")
        rows = pq.read_table(path)
        adds = rows["add"].combine_chunks()
        parts = {field.name: adds.field(field.name) for field in adds.type if field.name != "stats"}
        parts["stats_parsed"] = pa.array([{"numRecords": 1}] * len(adds))
        adds = pa.StructArray.from_arrays(parts.values(), list(parts), mask=adds.is_null())
        pq.write_table(rows.drop_columns("add").append_column("add", adds), path)
        commit(metadata(**{"delta.checkpointInterval": "1"}))
        """);
    sync(lake.givenItems("(2, 'b')")).counted(inserted(1));
    assertThat(lake.onDisk())
        .filteredOn(file -> file.toString().contains(".checkpoint."))
        .hasSize(1);
    lake.assertRows("1|a", "2|b");
  }

  /**
   * Release 0.1.0 wrote no {@code lastUpdated}, so that Spark's next checkpoint drops the action.
   */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theStateOutlivesACheckpointThatExpiresTransactions(boolean isDropped) {
    lake.python(
        "commit(protocol(), metadata(**{'delta.setTransactionRetentionDuration': 'interval 0 seconds'}))");
    sync(change("(1, '1'), (2, '1')")).counted(inserted(2));
    sync(change("(1, '3')")).counted(deleted(1), skipped(1));
    lake.python(
        """
        table().create_checkpoint()
        [path] = glob.glob(f"{folder}/_delta_log/*.checkpoint.parquet")
        rows = pq.read_table(path)
        [logged] = [txn for txn in rows["txn"].to_pylist() if txn]
        assert logged["lastUpdated"] > datetime(3000, 1, 1).timestamp() * 1000
        if %s:
            pq.write_table(rows.filter(pc.is_null(rows["txn"])), path)
            os.remove(f"{folder}/_delta_log/_last_checkpoint")
        """
            .formatted(isDropped ? "True" : "False"));
    sync(change("(1, '2')")).counted(skipped(1)).didNotWarn();
    sync(change("(1, '2'), (2, '2')")).counted(skipped(1), updated(1));
    lake.assertRows("2|2");
  }

  private Pipeline change(String values) {
    return lake.givenItems(values).option("version", "name").option("delete_when", "name = '3'");
  }

  @Test
  void aNameThatNeedsColumnMappingIsReportedInANewTable() {
    sync(lake.given("select 1 as id, 2 as \"unit price\""))
        .counted(inserted(1))
        .warned("unit price", "delta.columnMapping.mode");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          timestamp '2026-01-01' as seen        | reader 3, writer 7
          {'at': timestamp '2026-01-01'} as log | timestampNtz
          2 as "unit price"                     | delta.columnMapping.mode
          """)
  void aColumnThatHindersOtherClientsIsRefusedInTheirTable(String column, String words) {
    lake.python("append(items((1, 'a')))");
    lake.assertRefused(lake.given("select 1 as id, 'a' as name, " + column), words);
  }

  @Test
  void theProtocolOfLockstepsOwnTableIsRaisedWithAWarning() {
    sync(lake.givenItems("(1, 'a')")).counted(inserted(1));
    sync(lake.given("select 1 as id, 'a' as name, timestamp '2026-01-01' as seen"))
        .warned("\"seen\"", "protocol", "reader 3, writer 7");
    lake.assertRows("1|a|2026-01-01 00:00:00");
  }

  @Test
  void aTablePropertyAllowsRaisingTheProtocol() {
    lake.python(
        """
        append(items((1, 'a')))
        table().alter.set_table_properties({"delta.feature.timestampNtz": "supported"}, raise_if_not_exists=False)
        """);
    sync(lake.given("select 1 as id, 'a' as name, timestamp '2026-01-01' as seen"))
        .warned("reader 3, writer 7");
    lake.assertRows("1|a|2026-01-01 00:00:00");
  }

  @Test
  void listsOfListsMergeUnderColumnMapping() {
    lake.python(
        """
        def mapped(number, name, type):
            return column(name, type, **{"delta.columnMapping.id": number, "delta.columnMapping.physicalName": f"col-{number}"})
        def array(element):
            return {"type": "array", "elementType": element, "containsNull": True}
        schema = struct(mapped(1, "id", "long"), mapped(2, "grid", array(array("long"))))
        commit(
            {"protocol": {"minReaderVersion": 2, "minWriterVersion": 5}},
            metadata(schema, **{"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "2"}))
        """);
    sync(lake.given("select 1 as id, [[1, 2], [3]]::bigint[][] as grid")).counted(inserted(1));
    lake.assertRows("1|[[1, 2], [3]]");
  }

  @Test
  void aVoidColumnIsNull() {
    lake.python(
        "commit(protocol(), metadata(struct(column('id', 'long'), column('n', 'void'))), add('a.parquet', pa.table({'id': [1]})))");
    lake.assertReadAs("1|NULL");
    lake.assertRefused(lake.given("select 2 as id"), "\"n\"", "void");
  }

  @ParameterizedTest
  @ValueSource(strings = {"variant", "interval day"})
  void aColumnOfAnUnknownTypeIsRefusedOnlyIfItIsRead(String type) {
    lake.python(
        """
        rows = pa.table({"id": [1], "v": [{"value": b"\\0", "metadata": b"\\1\\0\\0"}]})
        schema = struct(column("id", "long"), column("v", "%s"))
        commit(protocol(reader=["variantType"]), metadata(schema), add("a.parquet", rows))
        """
            .formatted(type));
    TestDatabase copy = TestDatabase.duckdb(dir);
    sync(copyTo(copy)).failed("\"v\"", type, "exclude_columns");
    sync(copyTo(copy).option("columns", "id").option("where", "v is null")).failed("\"v\"");
    sync(copyTo(copy).option("columns", "id")).counted(inserted(1));
    assertThat(copy.rows("from t")).containsExactly("1");
  }

  @Test
  void blankLinesInACommitAreSkippedAndABrokenOneIsNamed() {
    String append = "open(f'{folder}/_delta_log/{0:020}.json', 'a').write(%s)";
    lake.python("append(items((1, 'a')))\n" + append.formatted("'\\n\\n \\r\\n'"));
    lake.assertReadAs("1|a");
    lake.python(append.formatted("'{\"add\": {\"pa'"));
    lake.assertUnreadable("00000000000000000000.json", "damaged");
  }

  private void givenPartition(String type, String value) {
    lake.python(
        """
        commit(protocol(), metadata(struct(column("id", "long"), column("p", "%s")), ["p"]),
               add("a.parquet", pa.table({"id": [1]}), partitionValues={"p": "%s"}))
        """
            .formatted(type, value));
  }

  @ParameterizedTest
  @CsvSource({"integer, abc", "integer, 1.5", "'decimal(5,1)', 1.25", "date, 2026-13-01"})
  void aPartitionValueOfAnotherTypeIsRefused(String type, String value) {
    givenPartition(type, value);
    lake.assertUnreadable("a.parquet", "partition column \"p\"");
  }

  @ParameterizedTest
  @CsvSource({
    "date, __HIVE_DEFAULT_PARTITION__, NULL",
    "'decimal(9,8)', 1E-8, 0.00000001",
    "float, 0.100000001, 0.1"
  })
  void otherSpellingsOfPartitionValuesAreRead(String type, String value, String expected) {
    givenPartition(type, value);
    lake.assertReadAs("1|" + expected);
  }

  @Test
  void statisticsAndCommitInformationMayBeAnyJson() {
    lake.python(
        """
        odd = json.dumps({"numRecords": "many", "minValues": 3, "maxValues": []})
        commit(protocol(), metadata(), {"commitInfo": [1]}, add("a.parquet", items((1, "a")), stats=odd))
        commit({"commitInfo": {"timestamp": "today", "operation": {}}}, add("b.parquet", items((2, "b"))))
        """);
    sync(lake.givenItems("(1, 'A')").option("changes", "true")).counted(updated(1));
    lake.compactAndExpire();
    lake.assertReadAs("1|A", "2|b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          metadata(partition_by=['day'])                      | partition column "day"
          metadata(**{'delta.columnMapping.mode': 'name'})    | "id" has no id
          metadata(struct(column('s', struct())))             | "s" is a struct without fields
          metadata(), add('b', items(), deletionVector=lost)  | gone.bin, is missing
          metadata(), add('b', items(), path='_delta_log/00000000000000000000.json') | not a whole Parquet file
          """)
  void aFaultInTheLogIsNamed(String actions, String words) {
    lake.python(
        """
        lost = {"storageType": "p", "pathOrInlineDv": f"file:{folder}/gone.bin", "sizeInBytes": 9, "cardinality": 1}
        commit(protocol(reader=["deletionVectors", "columnMapping"]), %s)
        """
            .formatted(actions));
    lake.assertUnreadable(words);
  }

  @Test
  void hadoopsChecksumOfTheOldCheckpointPointerIsDeleted() {
    lake.python(
        """
        append(items((1, "a")), configuration={"delta.checkpointInterval": "1"})
        table().create_checkpoint()
        open(f"{folder}/_delta_log/._last_checkpoint.crc", "w").close()
        """);
    sync(lake.givenItems("(2, 'b')")).counted(inserted(1));
    assertThat(lake.folder().resolve("_delta_log/._last_checkpoint.crc")).doesNotExist();
  }
}
