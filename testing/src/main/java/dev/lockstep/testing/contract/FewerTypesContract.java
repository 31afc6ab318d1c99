package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.TestDatabase;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * For a destination that has no lists, intervals or infinite times. It takes the place of the tests
 * that need them: from a source that has them, they arrive as text or are refused by name.
 */
public interface FewerTypesContract extends EqualityContract, DatabaseContract {
  private Pipeline from(TestDatabase rich, String table) {
    return toDestination().from(rich.url()).tables(table).option("strategy", "merge");
  }

  @Test
  @Override
  @EveryBuild
  default void nullsEmptyTextAndListElementsAreChangesButNanIsNot() {
    TestDatabase rich = TestDatabase.duckdb(folder());
    rich.execute(
        "create table cells (id integer primary key, n integer, t varchar(9), list integer[], f double precision)",
        """
        insert into cells values
          (1, null, 'a', null, 1), (2, 7, 'a', null, 1), (3, 1, '', null, 1),
          (4, 1, 'a', array[1, 2], 1), (5, 1, 'a', array[1, null], 'NaN'), (6, null, null, null, null),
          (7, 1, 'a', null, 'NaN'), (8, 1, null, null, null), (9, 1, 'a', null, '-inf')
        """);
    Pipeline cells = from(rich, "cells");
    boolean hasNan = !destination().lacks(Ability.NAN);
    if (!hasNan) {
      sync(cells).failed("\"f\"", "NaN", "id=5");
      assertTables();
      rich.execute("update cells set f = id where not isfinite(f)");
    }
    sync(cells).counted(inserted(9));
    rich.execute(
        "update cells set n = 7 where id = 1",
        "update cells set n = null where id = 2",
        "update cells set t = null where id = 3",
        "update cells set list = array[1, 3] where id = 4",
        "update cells set f = null where id = 7",
        "update cells set t = '' where id = 8");

    sync(cells).counted(updated(6), unchanged(3));

    assertRows(
        "select id, n, t, list from cells",
        "1|7|a|NULL",
        "2|NULL|a|NULL",
        "3|1|NULL|NULL",
        "4|1|a|[1,3]",
        "5|1|a|[1,null]",
        "6|NULL|NULL|NULL",
        "7|1|a|NULL",
        "8|1||NULL",
        "9|1|a|NULL");
    assertRows("select id from cells where f is null", "6", "7", "8");
    assertRows("select id from cells where f = 1", "1", "2", "3", "4");
    if (hasNan) {
      assertThat(destination().rows("select f from cells where id in (5, 9)"))
          .map(text -> text.toLowerCase(Locale.ROOT).replace("infinity", "inf"))
          .containsExactlyInAnyOrder("nan", "-inf");
    }
  }

  @Test
  @Override
  @EveryBuild
  default void intervalThatOnlyLooksEqualIsUpdatedInPlace() {
    TestDatabase rich = TestDatabase.duckdb(folder());
    rich.execute(
        "create table terms (id integer primary key, span interval)",
        "insert into terms values (1, '30 days')");
    destination()
        .execute(
            "create table terms (id integer primary key, span varchar(30) not null, note varchar(9))",
            "insert into terms values (1, '1 month', 'mine')");

    sync(from(rich, "terms")).counted(updated(1));

    assertRows("select * from terms", "1|30 days|mine");
    sync(from(rich, "terms")).counted(unchanged(1));
  }

  @Test
  @Override
  @EveryBuild
  default void intervalsAndJsonCompareByText() {
    TestDatabase rich = TestDatabase.duckdb(folder());
    rich.execute(
        "create table terms (id integer primary key, span interval, doc json)",
        "insert into terms values (1, '1 month', '1.10'), (2, '1 day', '[9007199254740992]'), (3, '1 day', '{}')");
    sync(from(rich, "terms")).counted(inserted(3)).warned("span", "text");
    rich.execute(
        "update terms set span = '2 days' where id = 1",
        "update terms set span = '30 days' where id = 1",
        "update terms set doc = '[9007199254740993]' where id = 2");

    sync(from(rich, "terms")).counted(updated(2), unchanged(1));

    assertRows("select * from terms", "1|30 days|1.10", "2|1 day|[9007199254740993]", "3|1 day|{}");
  }

  /** A time of day is the nearest that it has. */
  @Test
  @Override
  default void textThatAnIntervalWouldRoundIsRefusedByName() {
    source()
        .execute(
            "create table terms (id integer primary key, span varchar(30))",
            "insert into terms values (1, '00:00:00.1234567')");
    destination()
        .execute(
            "create table terms (id integer, span time)", "insert into terms values (1, null)");

    sync(pipeline("terms").option("strategy", "merge")).failed("span", "00:00:00.1234567");

    assertRows("select * from terms", "1|NULL");
  }

  @ParameterizedTest
  @CsvSource({
    "timestamp, infinity",
    "timestamptz, -infinity",
    "date, 10000-01-01",
    "date, 0001-12-31 (BC)"
  })
  default void timeOutsideTheCalendarIsRefusedByName(String type, String value) {
    TestDatabase rich = TestDatabase.duckdb(folder());
    rich.execute(
        "create table events (id integer primary key, due " + type + ")",
        "insert into events values (7, '" + value + "')");

    sync(from(rich, "events")).failed("\"due\"", "9999", "id=7");

    assertTables();
  }
}
