package dev.lockstep.lake.delta;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake;
import dev.lockstep.lake.table.Lake.Format;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaMergeTest {
  private Lake lake;

  @BeforeEach
  void open(@TempDir Path dir) {
    lake = new Lake(Format.DELTA, dir);
  }

  @Test
  void aPartitionedTableOfDeltaRsIsMergedInto() {
    lake.python(
        """
        at = datetime(2026, 3, 29, 2, 30, 0, 1)
        append(pa.table({
            "id": [1, 2, 3, 4], "v": [0] * 4, "d": [at.date(), at.date(), None, None],
            "ts": [at, at, None, None], "tz": pa.array([at, at, None, None], pa.timestamp("us", "UTC")),
            "s": ["a b/50%+é", "a b/50%+é", None, None]}), partition_by=["d", "ts", "tz", "s"])
        """);
    Pipeline merge =
        lake.given(
            """
        select id, v, t::date as d, t as ts, t::timestamptz as tz, if(t is null, null, 'a b/50%+é') as s
        from (values (1, 0, timestamp '2026-03-29 02:30:00.000001'), (2, 1, '2026-03-29 02:30:00.000001'),
          (3, 0, '1969-12-31 00:00:00'), (4, 0, null), (5, 0, null)) v(id, v, t)""");

    sync(merge).counted(inserted(1), updated(2), unchanged(2));

    assertThat(lake.destination().rows("from t order by id"))
        .isEqualTo(lake.source().rows("from t order by id"));
    assertThat(
            lake.python(
                "show(query(\"select id from t where tz > '2026-01-01T00:00:00Z' or d is null\"))"))
        .containsExactly("1", "2", "4", "5");
  }

  @Test
  void filesOfOnePartitionAreCompactedTogetherHoweverWritersSpellIt() {
    lake.python(
        """
        at = pa.array([datetime(2026, 1, 1)], pa.timestamp("us", "UTC"))
        append(pa.table({"id": [1], "tz": at}), partition_by=["tz"])
        """);
    sync(lake.given("select 2 as id, timestamptz '2026-01-01 00:00:00+00' as tz"))
        .counted(inserted(1));

    assertThat(lake.maintain().compactedFiles()).isEqualTo(2);

    lake.assertRows("1|2026-01-01 00:00:00+00:00", "2|2026-01-01 00:00:00+00:00");
  }

  @Test
  void olderFilesLackAddedColumnsAndFields() {
    lake.python(
        """
        append(pa.table({"id": [1, 2], "s": [{"a": 1}, None]}))
        append(pa.table({"id": [3], "s": [{"a": 3, "b": "x"}], "n": [7]}), schema_mode="merge")
        """);

    sync(lake.given("select 2 as id, 8 as n, timestamptz '2026-01-01 00:00:00+00' as ts"))
        .counted(updated(1));

    lake.assertRows(
        "1|{'a': 1, 'b': None}|None|None",
        "2|None|8|2026-01-01 00:00:00+00:00",
        "3|{'a': 3, 'b': 'x'}|7|None");
  }

  @ParameterizedTest
  @ValueSource(strings = {"name", "id"})
  void mappedColumnsAreFoundAfterTheirNamesWereSwapped(String mode) {
    lake.python(
        """
        mode = "%s"
        def mapped(name, type, id):
            return column(name, type, **{"delta.columnMapping.id": id, "delta.columnMapping.physicalName": f"col-{id}"})
        def stored(id, type):
            return pa.field(f"col-{id}", type, metadata={"PARQUET:field_id": str(id)})
        def defined(a, b):
            inner = struct(mapped(a, "string", 5), mapped(b, "string", 6))
            schema = struct(
                mapped("id", "long", 1), mapped(a, "string", 2), mapped(b, "string", 3),
                mapped("l", {"type": "array", "elementType": inner, "containsNull": True}, 4), mapped("p q", "string", 7))
            return metadata(schema, ["p q"], **{"delta.columnMapping.mode": mode, "delta.columnMapping.maxColumnId": "7"})
        inner = pa.struct([stored(5, pa.string()), stored(6, pa.string())])
        schema = pa.schema([stored(1, pa.int64()), stored(2, pa.string()), stored(3, pa.string()), stored(4, pa.list_(inner))])
        rows = pa.table([[1, 2], ["a"] * 2, ["b"] * 2, [[("a", "b")]] * 2], schema=schema)
        commit({"protocol": {"minReaderVersion": 2, "minWriterVersion": 5}}, defined("a", "b"),
               add("one.parquet", rows, partitionValues={"col-7": "EU"}))
        commit(defined("b", "a"))
        """
            .formatted(mode));
    lake.assertReadAs("1|a|b|[{'b': a, 'a': b}]|EU", "2|a|b|[{'b': a, 'a': b}]|EU");

    sync(lake.given("from (values (2, 'new', 'US', 5)) v(id, a, \"p q\", extra)"))
        .counted(updated(1));

    lake.assertReadAs("1|a|b|[{'b': a, 'a': b}]|EU|NULL", "2|a|new|[{'b': a, 'a': b}]|US|5");
    // delta-rs 1.5 cannot read a table that maps by id, whoever wrote it.
    if (mode.equals("name")) {
      assertThat(lake.python("show(query('select id, b, a, extra, \"p q\" from t where id > 0'))"))
          .containsExactly("1|a|b|None|EU", "2|a|new|5|US");
    }
    assertThat(
            lake.python(
                """
        print(table().metadata().configuration["delta.columnMapping.maxColumnId"])
        for file in files():
            schema = pq.read_schema(file)
            fields = [*schema, *schema.field("col-4").type.value_type]
            print(*[field.name[:5] if len(field.name) < 9 else "new" for field in fields],
                  *[int(field.metadata[b"PARQUET:field_id"]) for field in fields])
        """))
        .containsExactly(
            "8",
            "col-1 col-2 col-3 col-4 new col-5 col-6 1 2 3 4 8 5 6",
            "col-1 col-2 col-3 col-4 new col-5 col-6 1 2 3 4 8 5 6");
  }

  @Test
  void inCommitTimestampsKeepRisingAndDateTheVersions() {
    lake.python(
        """
        commit({"commitInfo": {"inCommitTimestamp": 4102444800000, "timestamp": 1}}, protocol(writer=["inCommitTimestamp"]),
               metadata(**{"delta.enableInCommitTimestamps": "true"}), add("one.parquet", items((1, "a"))))
        """);

    sync(lake.givenItems("(1, 'b')")).counted(updated(1));

    assertThat(
            lake.python(
                """
        with open(f"{folder}/_delta_log/{1:020}.json") as log:
            print(json.loads(log.readline())["commitInfo"]["inCommitTimestamp"])
        """))
        .containsExactly("4102444800001");
    assertThat(lake.rowsAsOf("2100-01-01T00:00:00")).containsExactly("1|a");
    lake.assertRows("1|b");
  }

  @Test
  void filesOfAWidenedTypeAreReadAsTheTableSays() {
    lake.python(
        """
        changes = {"delta.typeChanges": [{"fromType": "integer", "toType": "long"}]}
        commit(protocol(reader=["typeWidening"]), metadata(struct(column("id", "long", **changes), column("name", "string"))),
               add("one.parquet", pa.table({"id": pa.array([1, 2], pa.int32()), "name": ["a", "b"]})))
        """);

    sync(lake.givenItems("(1, 'A'), (5000000000, 'c')")).counted(inserted(1), updated(1));

    lake.assertReadAs("1|A", "2|b", "5000000000|c");
  }
}
