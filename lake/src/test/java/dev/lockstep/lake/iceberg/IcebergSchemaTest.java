package dev.lockstep.lake.iceberg;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake;
import dev.lockstep.lake.table.Lake.Format;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergSchemaTest {
  private Lake lake;
  private Library library;

  @BeforeEach
  void open(@TempDir Path dir) {
    lake = new Lake(Format.ICEBERG, dir);
    library = new Library(lake);
  }

  @Test
  void columnsAreFoundByIdAfterSwapsDropsAndPromotions() {
    lake.python(
        """
        append(pa.table({
            "id": pa.array([1, 2, 3], pa.int32()), "a": ["a"] * 3, "b": ["b"] * 3, "gone": ["x"] * 3,
            "f": pa.array([0.5] * 3, pa.float32()), "m": pa.array([Decimal("1.25")] * 3)}))
        """);
    String past = lake.pipeline().snapshots(1).get(0).id();
    library.change(
        table -> {
          table.updateSchema().renameColumn("a", "c").deleteColumn("gone").commit();
          table
              .updateSchema()
              .renameColumn("b", "a")
              .addColumn("gone", Types.StringType.get())
              .commit();
          table
              .updateSchema()
              .renameColumn("c", "b")
              .updateColumn("id", Types.LongType.get())
              .updateColumn("f", Types.DoubleType.get())
              .updateColumn("m", Types.DecimalType.of(20, 2))
              .commit();
        });
    lake.assertReadAs("1|a|b|0.5|1.25|NULL", "2|a|b|0.5|1.25|NULL", "3|a|b|0.5|1.25|NULL");

    sync(lake.given("from (values (1, 'b'), (2, 'new'), (5000000000, 'far')) v(id, a)"))
        .counted(inserted(1), updated(1), unchanged(1));
    lake.maintain();

    lake.assertRows(
        "1|a|b|0.5|1.25|None",
        "2|a|new|0.5|1.25|None",
        "3|a|b|0.5|1.25|None",
        "5000000000|None|far|None|None|None");
    assertThat(lake.rowsAsOf(past)).contains("2|a|b|x|0.5|1.25");
  }

  @Test
  void soAreTheFieldsWithinStructsListsAndMaps() {
    lake.python(
        """
        part = pa.struct([("a", pa.int32()), ("b", pa.int32()), ("gone", pa.string())])
        value = {"a": 1, "b": 2, "gone": "x"}
        append(pa.table({
            "id": [1, 2], "s": pa.array([value, None], part),
            "l": pa.array([[value, None], []], pa.list_(part)),
            "m": pa.array([[("k", value), ("n", None)], []], pa.map_(pa.string(), part))}))
        """);
    library.change(
        table -> {
          for (String in : List.of("s", "l.element", "m.value")) {
            table.updateSchema().renameColumn(in + ".a", "c").deleteColumn(in + ".gone").commit();
            table
                .updateSchema()
                .renameColumn(in + ".b", "a")
                .addColumn(in, "gone", Types.StringType.get())
                .commit();
            table
                .updateSchema()
                .updateColumn(in + ".a", Types.LongType.get())
                .moveFirst(in + ".a")
                .commit();
          }
        });
    String read = "{'a': 2, 'c': 1, 'gone': NULL}";
    lake.assertReadAs("1|%1$s|[%1$s, NULL]|{k=%1$s, n=NULL}".formatted(read), "2|NULL|[]|{}");

    sync(lake.given(
            "select 3 as id, {'a': 5000000000, 'c': 6, 'gone': 'y'} as s, [s] as l, map {'k': s} as m"))
        .counted(inserted(1));
    lake.maintain();

    assertThat(lake.destination().rows("from t order by id"))
        .containsExactly(
            "1|%1$s|[%1$s, NULL]|{k=%1$s, n=NULL}".formatted(read),
            "2|NULL|[]|{}",
            "3|%1$s|[%1$s]|{k=%1$s}".formatted("{'a': 5000000000, 'c': 6, 'gone': y}"));
  }

  @Test
  void aSourceStructWithOtherFieldsLosesNone() {
    sync(lake.given("select 1 as id, {'a': 1, 'b': 2} as s")).counted(inserted(1));

    sync(lake.given("select 2 as id, {'a': 1, 'b': 2, 'c': 3} as s")).counted(inserted(1));

    lake.assertRows("1|{'a': 1, 'b': 2, 'c': None}", "2|{'a': 1, 'b': 2, 'c': 3}");
  }

  @Test
  void addedFilesAreReadByTheNameMapping() {
    lake.python(
        """
        rows = pa.table({"id": [1, 2, 3], "name": ["a", "b", "c"], "l": [[{"x": 1}]] * 3})
        create(rows.schema)
        pq.write_table(rows.select(["l", "name", "id"]), f"{root}/plain.parquet")
        table().add_files([f"{root}/plain.parquet"])
        table().update_schema().rename_column("name", "title").rename_column("l.element.x", "y").commit()
        """);

    sync(lake.given("from (values (1, 'a'), (2, 'B')) v(id, title)"))
        .counted(updated(1), unchanged(1));

    lake.assertRows("1|a|[{'y': 1}]", "2|B|[{'y': 1}]", "3|c|[{'y': 1}]");
    lake.python(
        "table().transaction().remove_properties('schema.name-mapping.default').commit_transaction()");
    lake.assertUnreadable("plain.parquet", "name mapping");
  }

  @Test
  void oldRowsGetTheInitialDefaultAndNewOnesTheWriteDefault() {
    lake.python("append(items((1, 'a'), (2, 'b')))");
    library.upgradeToVersion3();
    library.change(
        table -> {
          table
              .updateSchema()
              .addColumn("tier", Types.StringType.get(), Literal.of("it's old"))
              .addRequiredColumn("since", Types.DateType.get(), Literal.of(365))
              .commit();
          table.updateSchema().updateColumnDefault("tier", Literal.of("new")).commit();
        });

    sync(lake.givenItems("(2, 'B'), (3, 'c')")).counted(inserted(1), updated(1));
    lake.maintain();

    lake.assertRows("1|a|it's old|1971-01-01", "2|B|it's old|1971-01-01", "3|c|new|1971-01-01");
  }

  @Test
  void aColumnThatIsReplacedByAWiderOneKeepsItsDefault() {
    lake.python("append(items((1, 'a')))");
    library.upgradeToVersion3();
    library.change(
        table ->
            table
                .updateSchema()
                .addColumn("cost", Types.DecimalType.of(4, 2), Literal.of(new BigDecimal("1.25")))
                .commit());

    sync(lake.given("select 2 as id, 'b' as name, 1.2345 as cost")).counted(inserted(1));
    sync(lake.givenItems("(3, 'c')")).counted(inserted(1));

    lake.assertRows("1|a|1.2500", "2|b|1.2345", "3|c|1.2500");
  }

  @Test
  void nanosecondsAreKeptWhereTheTableHasThem() {
    lake.python("create(items().schema)");
    library.upgradeToVersion3();
    library.change(
        table ->
            table.updateSchema().addColumn("ns", Types.TimestampNanoType.withoutZone()).commit());
    Pipeline merge =
        lake.given(
            "select i as id, make_timestamp_ns(1767225600000000001 + i) as ns from range(3) r(i)");
    sync(merge).counted(inserted(3));

    lake.source().execute("update t set ns = make_timestamp_ns(1767225600000000009) where id = 2");
    sync(merge).counted(updated(1), unchanged(2));

    assertThat(lake.python("print(*sorted(read()['ns'].cast(pa.int64()).to_pylist()))"))
        .containsExactly("1767225600000000001 1767225600000000002 1767225600000000009");
  }

  @Test
  void identifierFieldsAreTheKeyAndRequiredFieldsRefuseNull() {
    lake.python(
        """
        schema = pa.schema([pa.field(name, pa.int64(), False) for name in ("a", "b", "v")])
        create(schema)
        with table().update_schema() as update:
            update.set_identifier_fields("b", "a")
        append(pa.table([[2, 23], [34, 4], [0, 0]], schema=schema))
        """);
    Pipeline merge =
        lake.given("from (values (2, 34, 1), (2, 4, null)) v(a, b, v)")
            .option("key")
            .option("strategy", "merge");
    lake.assertRefused(merge, "\"v\"", "NULL");

    lake.source().execute("update t set v = 1");
    sync(merge).counted(inserted(1), updated(1));

    lake.assertRows("2|34|1", "2|4|1", "23|4|0");
  }
}
