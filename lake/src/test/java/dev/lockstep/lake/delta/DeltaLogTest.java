package dev.lockstep.lake.delta;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.TableSnapshot;
import dev.lockstep.lake.table.Lake;
import dev.lockstep.lake.table.Lake.Format;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaLogTest {
  private static final String DROP_OLD_COMMITS =
      """
      for file in sorted(glob.glob(f"{folder}/_delta_log/*.json"))[:-1]:
          os.remove(file)
      """;

  private Lake lake;

  @BeforeEach
  void open(@TempDir Path dir) {
    lake = new Lake(Format.DELTA, dir);
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void eachReadsTheOthersCheckpoint(String statsAsJson) {
    lake.python(
        """
        from deltalake import CommitProperties, Transaction
        append(items((1, "a b"), (2, None), (3, "c")), partition_by=["name"], configuration={
            "delta.checkpointInterval": "3", "delta.checkpoint.writeStatsAsJson": "%s",
            "delta.checkpoint.writeStatsAsStruct": "true"},
            commit_properties=CommitProperties(app_transactions=[Transaction("stream", 7)]))
        table().delete("id = 3")
        table().create_checkpoint()
        """
                .formatted(statsAsJson)
            + DROP_OLD_COMMITS);

    sync(lake.givenItems("(1, 'a b'), (3, '50%')").option("cursor", "id"))
        .counted(inserted(1), unchanged(1));
    Pipeline merge = lake.givenItems("(3, 'x'), (4, null)").option("cursor", "id");
    sync(merge).counted(inserted(1), updated(1)).didNotWarn();

    Path checkpoint = lake.folder().resolve("_delta_log/00000000000000000003.checkpoint.parquet");
    if (statsAsJson.equals("true")) {
      assertThat(checkpoint).exists();
      lake.python(
          DROP_OLD_COMMITS + "os.remove(f'{folder}/_delta_log/{1:020}.checkpoint.parquet')");
    } else {
      assertThat(checkpoint).doesNotExist();
    }
    lake.assertRows("1|a b", "2|None", "3|x", "4|None");
    assertThat(lake.python("print(table().transaction_version('stream'))")).containsExactly("7");
    sync(merge).counted(unchanged(1)).didNotWarn();
    lake.assertReadAs("1|a b", "2|NULL", "3|x", "4|NULL");
  }

  @Test
  void aCheckpointKeepsWhatOtherFeaturesStored() {
    lake.python(
        """
        domain = {"domain": "delta.clustering", "configuration": '{"clusteringColumns":[["id"]]}', "removed": False}
        commit(protocol(reader=["v2Checkpoint"], writer=["domainMetadata", "clustering"]),
               metadata(**{"delta.checkpointInterval": "1"}), {"domainMetadata": domain},
               add("one.parquet", items((1, "a")), tags={"ZCUBE_ID": "7"}))
        """);

    sync(lake.givenItems("(1, 'a'), (2, 'b')"))
        .counted(inserted(1), unchanged(1))
        .warnedOnly("that no sync wrote");

    assertThat(
            lake.python(
                DROP_OLD_COMMITS
                    + """
        actions = pq.read_table(f"{folder}/_delta_log/{1:020}.checkpoint.parquet").to_pylist()
        print(*[action["domainMetadata"]["domain"] for action in actions if action["domainMetadata"]])
        print(*[action["add"]["tags"] for action in actions if action["add"] and action["add"]["tags"]])
        """))
        .containsExactly("delta.clustering", "[('ZCUBE_ID', '7')]");
    lake.assertRows("1|a", "2|b");
    lake.assertReadAs("1|a", "2|b");
  }

  @Test
  void aCheckpointInSeveralPartsIsReadWhole() {
    lake.python(
        """
        for id in range(3):
            append(items((id, "a")))
        table().create_checkpoint()
        stem = f"{folder}/_delta_log/{2:020}.checkpoint"
        actions = pq.read_table(stem + ".parquet")
        for part, some in enumerate((actions[:2], actions[2:]), 1):
            pq.write_table(some, f"{stem}.{part:010}.{2:010}.parquet")
        os.remove(stem + ".parquet")
        os.remove(f"{folder}/_delta_log/_last_checkpoint")
        """
            + DROP_OLD_COMMITS);

    lake.assertReadAs("0|a", "1|a", "2|a");
  }

  @Test
  void anOldLogIsShortenedToWhatTheRetainedVersionsNeed() {
    lake.python(
        """
        def info(days):
            return {"commitInfo": {"timestamp": int(datetime.now().timestamp() - days * 86400) * 1000}}
        def swap(old, new):
            gone = {"path": f"{old}.parquet", "dataChange": True, "deletionTimestamp": 1}
            return {"remove": gone}, add(f"{new}.parquet", items((1, new)))
        commit(info(50), protocol(), metadata(), add("a.parquet", items((1, "a"))))
        commit(info(40), *swap("a", "b"))
        commit(info(35), *swap("b", "c"))
        commit(info(20), *swap("c", "d"))
        commit(info(10), *swap("d", "a"))
        """);

    assertThat(lake.maintain(Duration.ofDays(30)).expiredSnapshots()).isEqualTo(2);

    assertThat(lake.parquetOnDisk())
        .extracting(file -> file.getFileName().toString())
        .containsExactly("a.parquet", "c.parquet", "d.parquet");
    assertThat(lake.pipeline().snapshots(9))
        .extracting(TableSnapshot::id)
        .containsExactly("4", "3", "2");
    assertThat(lake.rowsAsOf("2")).containsExactly("1|c");
    assertThat(lake.python("show(DeltaTable(folder, version=2).to_pyarrow_table())"))
        .containsExactly("1|c");
    lake.assertRows("1|a");
  }

  @Test
  void aFilterForAnyValueFindsItsRow() {
    sync(lake.given(
                """
        select i as id, i // 2 as part, if(i = 4, timestamp '9999-12-31 23:59:59.999999', null) as far,
          (i / 10)::float as f, if(i = 2, 'nan'::double, i / 3) as x,
          if(i = 0, '-inf'::double, i) as inf, repeat('é', i * 150) || '😀' as s, ('b' || i)::blob as b,
          timestamp '2026-01-01' + to_microseconds(i * 333) as ts,
          timestamptz '1969-12-31 23:59:59.999+00' + to_microseconds(i * 333) as tz,
          date '2026-01-01' + i::int as d, 9007199254740993 + i as big, (i / 100)::decimal(9,2) as m,
          (i::hugeint + 10000000000000000000001)::decimal(38,2) as wide, nullif(i, 1) as n, i % 2 = 0 as flag,
          if(i = 6, '\\x', 'a' || i) as slash
        from range(8) r(i)""")
            .option("partition_by", "part"))
        .counted(inserted(8));

    assertThat(
            lake.python(
                """
        rows, dataset = read(), table().to_pyarrow_dataset()
        for name in rows.column_names:
            column = pc.field(name)
            tests = [column.is_null(), column.is_valid()]
            for value in [value for value in rows[name].drop_null() if str(value) != "nan"]:
                tests += [column == value, column >= value, column <= value]
            for test in tests:
                if lines(dataset.to_table(filter=test)) != lines(rows.filter(test)):
                    print("missed", str(test)[:60])
        for test in ("ts >= '2026-01-01T00:00:00.002331'", "tz > '1970-01-01T00:00:00.001300Z'",
                     "big = 9007199254741000", "wide > arrow_cast('10000000000000000000007', 'Decimal128(38, 2)')", "x > 2.1 and x < 3"):
            show(query("select id from t where " + test))
        """))
        .containsExactly("7", "7", "7", "7", "7");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'delta.dataSkippingNumIndexedCols': '-1'",
        "'delta.dataSkippingStatsColumns': 'c39'"
      })
  void theColumnsThatATableIndexesGetBounds(String property) {
    lake.python(
        "append(pa.table({'id': [1]} | {f'c{i}': [0] for i in range(40)}), configuration={"
            + property
            + "})");

    sync(lake.given("select 2 as id, 7 as c39")).counted(inserted(1));

    assertThat(
            lake.python(
                "show(table().to_pyarrow_table(columns=['id'], filters=pc.field('c39') == 7))"))
        .containsExactly("2");
  }

  @Test
  void boundsThatOtherWritersCutRuleOutNoFileThatHoldsTheKey() {
    lake.python(
        """
        for day in (1, 2):
            append(pa.table({"ts": [datetime(2026, 1, day, 0, 0, 0, 999)], "s": ["k" * 70 + str(day)], "v": [0]}))
        """);
    Pipeline merge =
        lake.given(
            "select timestamp '2026-01-02 00:00:00.000999' as ts, repeat('k', 70) || '2' as s, 1 as v");

    sync(merge.option("key", "ts", "s")).counted(updated(1));

    assertThat(lake.destination().rows("select v from t order by ts")).containsExactly("0", "1");
  }
}
