package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PartitionTest {
  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource
  void awkwardValuesAndARowThatMovesLeaveOneRowForEachKey(Format format) {
    Lake lake = new Lake(format, dir);
    Pipeline merge =
        lake.givenItems(
                """
        (1, 'a b'), (2, '50%'), (3, null), (4, 'NULL'), (5, 'x/y'), (6, 'Año 東京'), (7, 'a%20b'),
        (8, 'a+b'), (9, 'k=v?#:*[1]'), (10, '..'), (11, 'a b'), (12, 'it''s "q" \\')""")
            .option("partition_by", "name");
    sync(merge).counted(inserted(12));

    lake.source()
        .execute(
            "update t set name = '50%' where id = 1", "update t set name = null where id = 4",
            "update t set name = 'NULL' where id = 3", "insert into t values (13, 'x/y')");
    sync(merge).counted(inserted(1), updated(3), unchanged(9));
    sync(merge).counted(unchanged(13));

    lake.assertRows(
        "1|50%",
        "2|50%",
        "3|NULL",
        "4|None",
        "5|x/y",
        "6|Año 東京",
        "7|a%20b",
        "8|a+b",
        "9|k=v?#:*[1]",
        "10|..",
        "11|a b",
        "12|it's \"q\" \\",
        "13|x/y");
    assertThat(lake.files())
        .allMatch(file -> file.getParent().getParent().startsWith(lake.folder()));
  }

  @ParameterizedTest
  @EnumSource
  void theWarehouseAndThePartitionColumnMayHaveAwkwardNames(Format format) throws IOException {
    Lake lake = new Lake(format, Files.createDirectory(dir.resolve("a b+é")));
    Pipeline merge =
        lake.given("select i as id, 0 as n, 'x' as \"Año fiscal\" from range(3) r(i)")
            .option("partition_by", "año fiscal");
    sync(merge).counted(inserted(3));
    lake.source().execute("update t set n = 1 where id = 1");
    sync(merge).counted(updated(1), unchanged(2));

    lake.assertRows("0|0|x", "1|1|x", "2|0|x");
  }

  @ParameterizedTest
  @EnumSource
  void aPartitionColumnCanBeWidened(Format format) {
    Lake lake = new Lake(format, dir);
    sync(lake.given("select i as id, 7 as part from range(3) r(i)").option("partition_by", "part"))
        .counted(inserted(3));

    sync(lake.given("select 1 as id, 5000000000 as part")).counted(updated(1)).warned("widened");

    lake.assertRows("0|7", "1|5000000000", "2|7");
    lake.assertReadAs("0|7", "1|5000000000", "2|7");
  }

  @ParameterizedTest
  @EnumSource
  void aPartitionColumnMayBePartOfTheKey(Format format) {
    Lake lake = new Lake(format, dir);
    Pipeline replace =
        lake.given(
                "from (values (1, 0, 'a b'), (1, 0, '50%'), (1, 0, 'NULL'), (2, 0, '007')) v(id, n, region)")
            .option("key", "region", "id")
            .option("partition_by", "region")
            .option("strategy", "replace");
    sync(replace).counted(inserted(4));

    lake.source()
        .execute(
            "update t set n = 1 where region <> 'a b'",
            "delete from t where region = 'a b'",
            "insert into t values (2, 5, '7')");
    sync(replace).counted(inserted(1), updated(3), deleted(1));

    lake.assertRows("1|1|50%", "1|1|NULL", "2|1|007", "2|5|7");
  }

  @ParameterizedTest
  @EnumSource
  void partitionsOfOtherTypesKeepTheirValues(Format format) {
    Lake lake = new Lake(format, dir);
    Pipeline merge =
        lake.given(
                """
        from (values
          (1, date '1969-12-31', timestamp '2026-03-29 02:30:00.000001',
           timestamptz '1969-12-31 23:59:59.5+00', true, -7, 12.50, time '01:02:03.5'),
          (2, null, null, null, null, null, null, null)) v(id, d, ts, tz, flag, n, amount, clock)""")
            .option("partition_by", "d", "ts", "tz", "flag", "n", "amount", "clock");
    sync(merge).counted(inserted(2));
    lake.source().execute("insert into t select 3, * exclude (id) from t where id = 1");
    sync(merge).counted(inserted(1), unchanged(2));

    String query =
        "select id, d::date, ts::timestamp, tz::timestamptz, flag::boolean, n::int, amount::decimal(4,2), clock::time from t order by 1";
    assertThat(lake.destination().rows(query)).isEqualTo(lake.source().rows(query));
    lake.assertReadAs(lake.source().rows("from t").toArray(String[]::new));
  }

  @ParameterizedTest
  @EnumSource
  void anEmptyTextIsKeptApartFromNullOrRefused(Format format) {
    Lake lake = new Lake(format, dir);
    Pipeline merge =
        lake.givenItems("(1, ''), (2, null), (3, '__HIVE_DEFAULT_PARTITION__ ')")
            .option("partition_by", "name");
    if (format == Format.DELTA) {
      lake.assertRefused(merge, "\"name\"", "NULL");
    } else {
      sync(merge).counted(inserted(3));
      sync(merge).counted(unchanged(3));
      lake.assertRows("1|", "2|None", "3|__HIVE_DEFAULT_PARTITION__ ");
    }
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void valueTooLongForAFolderIsKeptWhereTheMetadataHoldsIt(Format format, @TempDir Path folder) {
    Lake table = new Lake(format, folder);
    String name = "x".repeat(300);
    Pipeline merge = table.givenItems("(1, '" + name + "')").option("partition_by", "name");

    if (format == Format.PARQUET) {
      table.assertRefused(merge, "name", "too long");
    } else {
      sync(merge).counted(inserted(1));
      table.assertRows("1|" + name);
    }
  }
}
