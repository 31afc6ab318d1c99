package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake.Format;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TypesTest {
  private static final String PLAIN =
      """
      select 1 as id, true as flag, (-128)::tinyint as i1, (-32768)::smallint as i2,
        2147483647 as i4, 9223372036854775807 as i8, 255::utinyint as u1, 4294967295::uinteger as u4,
        18446744073709551615::ubigint as u8, 99999999999999999999999999999999999999::hugeint as huge,
        0.1::float as f4, 1.7976931348623157e308 as f8, 'nan'::double as nan, '-inf'::double as inf,
        -1.5::decimal(4,1) as d4, 123456789012.345678::decimal(18,6) as d18,
        9999999999999999999999999999.9999999999::decimal(38,10) as d38,
        'Año 東京 😀' as txt, '' as blank, repeat('é', 9000) as long, '\\x00\\xFF'::blob as bytes,
        date '0001-01-01' as first, date '9999-12-31' as last, time '23:59:59.999999' as clock,
        timestamp '2026-03-29 02:30:00.000001' as ts, timestamp '9999-12-31 23:59:59.999999' as far,
        timestamptz '1969-12-31 23:59:59.999999+00' as tz, '2026-01-01 00:00:01'::timestamp_s as secs,
        'f81d4fae-7dec-11d0-a765-00a0c91e6bf6'::uuid as uid, '{"n": 9007199254740993}'::json as doc,
        interval '1 month 2 days 0.000003 seconds' as span, 'b'::enum('a', 'b') as choice""";

  private static final String NESTED =
      """
      select 1 as id, [1, null, 3] as list, ['NULL', null, ''] as words, []::int[] as none,
        [[1], [], null] as lists, [1, 2]::int[2] as pair,
        {'a b': 1.50, 'in': {'at': timestamp '2026-01-01 00:00:00.000001', 'no': null::int}} as rec,
        {'x': null::int} as hollow, map {'a': 1, 'b': null} as dict,
        {'recs': [{'k': 1::utinyint, 'v': ['x']}, null],
         'map': map {1: {'d': date '2026-01-01', 'l': [0.5::double]}}} as deep""";

  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource
  void plainTypesArriveExactly(Format format) {
    assertSurvivesLoadAndMerge(new Lake(format, dir), PLAIN);
  }

  @ParameterizedTest
  @EnumSource
  void nestedTypesArriveExactly(Format format) {
    assertSurvivesLoadAndMerge(new Lake(format, dir), NESTED);
  }

  /** Read from the file, since PyIceberg turns such a NULL into an empty list, whoever wrote it. */
  @ParameterizedTest
  @EnumSource
  void aNullListOfStructsIsNotAnEmptyOne(Format format) {
    Lake lake = new Lake(format, dir);
    sync(lake.given("from (values (1, [{'k': 1}]), (2, []), (3, null)) v(id, recs)"))
        .counted(inserted(3));

    assertThat(lake.python("show(pq.read_table(files()[0]))"))
        .containsExactly("1|[{'k': 1}]", "2|[]", "3|None");
  }

  @ParameterizedTest
  @EnumSource
  void oddNamesAreKept(Format format) {
    assertSurvivesLoadAndMerge(
        new Lake(format, dir),
        """
        select 1 as id, 2 as "AñoFiscal", 3 as "order", 4 as "a""b", 5 as "x; drop table y",
          6 as "a.b", 7 as "it's", 8 as "1st", {'q"r': 9, 's.t': 10} as "a b\"""");
  }

  @ParameterizedTest
  @EnumSource
  void columnsMayBeNamedLikeTheReadersOwn(Format format) {
    assertSurvivesLoadAndMerge(
        new Lake(format, dir),
        """
        select 1 as id, 70 as file_row_number, 71 as rowid, 72 as file_index, 'f' as filename,
          73 as pos, 'p' as file_path, 74 as c0, 75 as file, 76 as stored""");
  }

  /** The row is loaded, then arrives by a merge, and is carried over by a rewrite of its file. */
  private static void assertSurvivesLoadAndMerge(Lake lake, String row) {
    Pipeline merge = lake.given(row);
    lake.source().execute("insert into t (id) values (2), (3)");
    sync(merge).counted(inserted(3));
    assertEqualToSource(lake);

    lake.source()
        .execute(
            "delete from t where id = 2",
            "insert into t select * replace (2 as id) from t where id = 1");
    sync(merge).counted(updated(1), unchanged(2));
    assertEqualToSource(lake);

    lake.maintain();
    sync(merge).counted(unchanged(3));
    assertEqualToSource(lake);
  }

  private static void assertEqualToSource(Lake lake) {
    assertThat(lake.destination().columns("t")).isEqualTo(lake.source().columns("t"));
    assertThat(lake.destination().rows("from t order by id"))
        .isEqualTo(lake.source().rows("from t order by id"));
  }

  @ParameterizedTest
  @EnumSource
  void aWiderTypeAndANewColumnReachRowsThatTheRunDidNotRead(Format format) {
    Lake lake = new Lake(format, dir);
    sync(lake.given(
            "select i::int as id, i::int as n, 1.25::decimal(4,2) as cost from range(1, 4) r(i)"))
        .counted(inserted(3));

    sync(lake.given(
            "select 3 as id, 5000000000 as n, 1.2345::decimal(12,4) as cost, ['x'] as tags"))
        .counted(updated(1));

    lake.assertRows("1|1|1.2500|None", "2|2|1.2500|None", "3|5000000000|1.2345|['x']");
  }

  @ParameterizedTest
  @EnumSource(
      value = Format.class,
      names = {"ICEBERG", "DELTA"})
  void nanosecondsWithinAListAreNotCutInSilence(Format format, @TempDir Path folder) {
    Pipeline merge =
        new Lake(format, folder)
            .given("select 1 as id, ['2026-01-01 00:00:01.234567891'::timestamp_ns] as seen");

    sync(merge).warned("seen", "microseconds");
  }
}
