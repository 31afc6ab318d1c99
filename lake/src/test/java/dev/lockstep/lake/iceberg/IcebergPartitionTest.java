package dev.lockstep.lake.iceberg;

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

class IcebergPartitionTest {
  /** Prints how many rows lie in a file of the partition that PyIceberg computes for them. */
  private static final String WELL_PLACED =
      """
      target, placed = table(), 0
      for task in target.scan().plan_files():
          spec = target.specs()[task.file.spec_id]
          stored = [task.file.partition[i] for i in range(len(spec.fields))]
          stored = [str(uuid.UUID(bytes=v)) if type(v) is bytes and len(v) == 16 else v for v in stored]
          for row in pq.ParquetFile(task.file.file_path.removeprefix("file://")).read().to_pylist():
              assert partition_of(target, spec, row) == stored, (spec, row, stored)
          placed += task.file.record_count - sum(file.record_count for file in task.delete_files)
      print(placed)
      """;

  private Lake lake;

  @BeforeEach
  void open(@TempDir Path dir) {
    lake = new Lake(Format.ICEBERG, dir);
  }

  @Test
  void everyTransformOfAnotherToolsTablePlacesRowsAsItDoes() {
    lake.python(
        """
        stamp = pa.timestamp("us")
        columns = dict(
            id=pa.int64(), s=pa.string(), m=pa.decimal128(9, 2), b=pa.binary(), d=pa.date32(),
            y=stamp, mo=pa.timestamp("us", "UTC"), da=stamp, h=stamp, clock=pa.time64("us"),
            rec=pa.struct([("n", pa.int32())]))
        with create(pa.schema(columns)).update_spec() as spec:
            for column in ("id", "s", "m", "b", "d", "h", "clock"):
                spec.add_field(column, "bucket[16]", column + "_b")
            for column in ("id", "s", "m", "b", "rec.n"):
                spec.add_field(column, "truncate[3]", column.replace(".", "") + "_t")
            for column, unit in dict(d="month", y="year", mo="month", da="day", h="hour").items():
                spec.add_field(column, unit, column + "_u")
            spec.add_field("id", "void", "nothing")
        at = datetime(1969, 12, 31, 23, 59, 59, 999999)
        row = [-1, "😀ñ東京", Decimal("-0.01"), b"\\0\\xff\\1\\2", at.date(), at,
               at.replace(tzinfo=timezone.utc), at, at, at.time(), {"n": -1}]
        append_each([dict(zip(columns, row)), dict.fromkeys(columns) | {"id": 2}])
        """);
    Pipeline merge =
        lake.given(
            """
        select id, '😀ñ東京' as s, (id / 100)::decimal(9,2) as m, '\\x00\\xFF\\x01\\x02'::blob as b,
          t::date as d, t as y, t::timestamptz as mo, t as da, t as h, t::time as clock, {'n': id} as rec
        from (values (-1, timestamp '1969-12-31 23:59:59.999999'), (2, '2026-03-29 02:30:00'),
          (-4, '1900-01-01 00:00:00'), (5, null)) v(id, t)""");

    sync(merge).counted(inserted(2), updated(1), unchanged(1));

    assertThat(lake.python(WELL_PLACED)).containsExactly("4");
    assertThat(lake.destination().rows("from t order by id"))
        .isEqualTo(lake.source().rows("from t order by id"));
  }

  @Test
  void partitionByTakesTransformsAndFilteredScansFindTheRows() {
    Pipeline merge =
        lake.given(
                """
        select i as id, 'name' || i as name, timestamp '2025-12-30' + to_hours(i * 7) as ts,
          md5(i::varchar)::uuid as uid
        from range(12) r(i)""")
            .option(
                "partition_by", "day(ts)", "bucket(2, id)", "truncate(4, name)", "bucket(2, uid)");
    sync(merge).counted(inserted(12));
    lake.source().execute("update t set ts = ts + interval 1 year where id = 3");
    sync(merge).counted(updated(1), unchanged(11)).didNotWarn();

    assertThat(lake.python(WELL_PLACED)).containsExactly("12");
    assertThat(
            lake.python(
                """
        print(*[field.transform for field in table().spec().fields])
        show(table().scan("id = 3 and ts > '2026-06-01T00:00:00'", ("id", "name")).to_arrow())
        """))
        .containsExactly("day bucket[2] truncate[4] bucket[2]", "3|name3");
  }

  @Test
  void aUuidNamesItsPartition() {
    Pipeline merge =
        lake.given("select i as id, 0 as n, md5('x')::uuid as uid from range(3) r(i)")
            .option("partition_by", "uid");
    sync(merge).counted(inserted(3));
    lake.source().execute("update t set n = 1 where id = 1");
    sync(merge).counted(updated(1), unchanged(2));

    lake.assertReadAs(lake.source().rows("from t").toArray(String[]::new));
    assertThat(lake.maintain().writtenFiles()).isEqualTo(1);
    assertThat(lake.python("show(table().scan(selected_fields=('id', 'n')).to_arrow())"))
        .containsExactly("0|0", "1|1", "2|0");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aPartitionColumnMayBePromotedAfterRowsWereDeleted(int version) {
    String url = lake.url() + "?format_version=" + version;
    Pipeline merge =
        lake.given("select i as id, (i // 5)::int as part, 0 as n from range(10) r(i)")
            .option("destination", url)
            .option("partition_by", "part", "truncate(2, part)");
    sync(merge).counted(inserted(10));
    lake.source().execute("update t set n = 1 where id in (0, 5)");
    sync(merge).counted(updated(2), unchanged(8));

    lake.source()
        .execute(
            "alter table t alter part type bigint",
            "update t set part = 5000000000 where id in (0, 1)");
    sync(merge).counted(updated(2), unchanged(8));
    lake.assertReadAs(lake.source().rows("from t").toArray(String[]::new));

    lake.maintain();
    lake.assertRows(lake.source().rows("from t").toArray(String[]::new));
    assertThat(new Library(lake).deleteFiles()).isEmpty();
  }

  @Test
  void filesOfEarlierSpecsAreMergedInto() {
    lake.python(
        """
        append(items((1, "old"), (2, "old"), (3, "old")))
        table().update_spec().add_identity("name").commit()
        append(items((11, "old"), (12, "old"), (13, "old")))
        table().update_spec().remove_field("name").add_field("id", "truncate[10]", "tens").commit()
        append_each([dict(id=21, name="old")])
        """);
    Pipeline merge = lake.givenItems("(1, 'new'), (11, 'new'), (21, 'new'), (31, 'new')");
    String[] rows = {"1|new", "2|old", "3|old", "11|new", "12|old", "13|old", "21|new", "31|new"};

    sync(merge).counted(inserted(1), updated(3));
    lake.assertRows(rows);
    assertThat(lake.python(WELL_PLACED)).containsExactly("8");

    lake.maintain();
    lake.assertRows(rows);
    assertThat(lake.python(WELL_PLACED)).containsExactly("8");
  }

  @Test
  void aColumnThatOncePartitionedTheTableMayBeGone() {
    lake.python(
        """
        create(items().schema.append(pa.field("region", pa.string()))).update_spec().add_identity("region").commit()
        append(items((1, "a"), (2, "b"), (3, "c")).append_column("region", [["EU"] * 3]))
        """);
    new Library(lake)
        .change(
            table -> {
              table.updateSpec().removeField("region").commit();
              table.updateSchema().deleteColumn("region").commit();
            });

    sync(lake.givenItems("(1, 'A'), (4, 'd')")).counted(inserted(1), updated(1));
    lake.assertReadAs("1|A", "2|b", "3|c", "4|d");

    lake.compactAndExpire();
    lake.assertReadAs("1|A", "2|b", "3|c", "4|d");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deletesInPartitionsOfADroppedColumnStayInForce(boolean fileScoped) {
    lake.python(
        """
        create(items().schema.append(pa.field("region", pa.string()))).update_spec().add_identity("region").commit()
        for start in (0, 10):
            append(items(*[(start + i, "a") for i in range(3)]).append_column("region", [["EU"] * 3]))
        """);
    Library library = new Library(lake);
    library.deleteFromOldest(fileScoped ? 1 : 2, 0);
    library.change(
        table -> {
          table.updateSpec().removeField("region").commit();
          table.updateSchema().deleteColumn("region").commit();
        });
    Pipeline merge = lake.givenItems("(10, 'A')");
    lake.assertRefused(merge, "dropped", "maintain");

    lake.maintain();
    sync(merge).counted(fileScoped ? updated(1) : inserted(1));

    lake.assertReadAs("1|a", "2|a", "10|A", "11|a", "12|a");
  }

  @Test
  void aColumnThatOnlyThePartitionHoldsSurvivesARewrite() {
    lake.python(
        """
        from pyiceberg.manifest import DataFile
        create(items().schema).update_spec().add_identity("name").commit()
        pq.write_table(pa.table({"id": [1, 2, 3]}), f"{folder}/hive.parquet")
        with table().transaction() as change:
            change.set_properties({"schema.name-mapping.default": table().schema().name_mapping.model_dump_json()})
            with change.update_snapshot().fast_append() as snapshot:
                file = DataFile.from_args(
                    content=0, file_path=f"{folder}/hive.parquet", file_format="PARQUET",
                    partition=Record("it's"), record_count=3, file_size_in_bytes=os.path.getsize(f"{folder}/hive.parquet"))
                file.spec_id = table().spec().spec_id
                snapshot.append_data_file(file)
        """);

    sync(lake.givenItems("(1, 'a'), (2, 'it''s')")).counted(updated(1), unchanged(1));
    lake.maintain();

    lake.assertRows("1|a", "2|it's", "3|it's");
  }
}
