package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** What counts as a change, and that values and names arrive as they are. */
@EveryBuild
public interface EqualityContract extends Scenario {
  @Test
  default void nullsEmptyTextAndListElementsAreChangesButNanIsNot() {
    source()
        .execute(
            """
            create table cells (
              id integer primary key, n integer, t varchar(9), list integer[], f double precision)
            """,
            """
            insert into cells values
              (1, null, 'a', null, 1), (2, 7, 'a', null, 1), (3, 1, '', null, 1),
              (4, 1, 'a', array[1, 2], 1), (5, 1, 'a', array[1, null], cast('NaN' as float8)),
              (6, null, null, null, null)
            """);
    Pipeline cells = pipeline("cells").option("strategy", "merge");
    sync(cells).counted(inserted(6));
    source()
        .execute(
            "update cells set n = 7 where id = 1",
            "update cells set n = null where id = 2",
            "update cells set t = null where id = 3",
            "update cells set list = array[1, 3] where id = 4");

    sync(cells).counted(updated(4), unchanged(2));

    assertRows(
        "select id, n, t, list[2], f = cast('NaN' as float8) from cells",
        "1|7|a|NULL|false",
        "2|NULL|a|NULL|false",
        "3|1|NULL|NULL|false",
        "4|1|a|3|false",
        "5|1|a|NULL|true",
        "6|NULL|NULL|NULL|NULL");
  }

  @Test
  default void intervalThatOnlyLooksEqualIsUpdatedInPlace() {
    source()
        .execute(
            "create table terms (id integer primary key, span interval)",
            "insert into terms values (1, '30 days')");
    destination()
        .execute(
            "create table terms (id integer primary key, span interval not null, note varchar)",
            "insert into terms values (1, '1 month', 'mine')");
    Pipeline terms = pipeline("terms").option("strategy", "merge");

    sync(terms).counted(updated(1));

    assertRows("select id, cast(span as varchar), note from terms", "1|30 days|mine");
    sync(terms).counted(unchanged(1));
  }

  @Test
  default void intervalsAndJsonCompareByText() {
    source()
        .execute(
            "create table terms (id integer primary key, span interval, doc json)",
            """
            insert into terms values
              (1, '1 month', '{"n":1}'),
              (2, '1 day', '{"n":9007199254740992}'),
              (3, '1 day', '{"n":1}')
            """);
    Pipeline terms = pipeline("terms").option("strategy", "merge");
    sync(terms).counted(inserted(3));
    source()
        .execute(
            // DuckDB passes over an update between two intervals that it calls equal.
            "update terms set span = '2 days' where id = 1",
            "update terms set span = '30 days' where id = 1",
            "update terms set doc = '{\"n\":9007199254740993}' where id = 2");

    sync(terms).counted(updated(2), unchanged(1));

    assertRows(
        "select id, span, doc ->> 'n' from terms",
        "1|30 days|1",
        "2|1 day|9007199254740993",
        "3|1 day|1");
  }

  @Test
  default void valuesAtTheirLimitsArriveExactly() {
    source()
        .execute(
            """
            create table limits (
              id bigint primary key, amount numeric(38,10), body text, flag boolean, token uuid,
              on_day date, at_time time, moment timestamptz)
            """,
            """
            insert into limits values
              (9223372036854775807, '9999999999999999999999999999.9999999999',
               'año 😀 "q" \\N' || chr(9) || chr(10), true, 'ffffffff-0000-4000-8000-000000000001',
               '9999-12-31', '23:59:59.999999', '2025-10-26 02:30:00.000001+02'),
              (-9223372036854775807, '-9999999999999999999999999999.9999999999',
               '', false, null, '0001-01-01', '00:00:00', '1969-12-31 23:59:59.999999+00')
            """);

    sync(pipeline("limits")).counted(inserted(2));
    sync(pipeline("limits")).counted(unchanged(2));

    assertEqualToSource("limits");
  }

  @Test
  default void oddNamesAreKeptAsNames() {
    source()
        .execute(
            """
            create table "Odd Table" (
              "order" integer primary key, "AñoFiscal" integer, "a""b" integer,
              "x; drop table y" integer, "why? :cursor %s" integer)
            """,
            "insert into \"Odd Table\" values (1, 2024, 1, 1, 1), (2, 2025, 2, 2, 2)");
    Pipeline odd = pipeline("Odd Table").option("cursor", "AñoFiscal");
    sync(odd).counted(inserted(2));
    source().execute("update \"Odd Table\" set \"a\"\"b\" = 9 where \"order\" = 2");

    sync(odd).counted(updated(1));

    assertThat(destination().columns("Odd Table")).isEqualTo(source().columns("Odd Table"));
    assertEqualToSource("Odd Table");
  }
}
