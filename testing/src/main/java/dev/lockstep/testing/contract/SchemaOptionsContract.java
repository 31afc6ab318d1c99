package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Finding;
import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** {@code on_schema_change} and {@code naming}. */
interface SchemaOptionsContract extends Scenario {
  private void givenItems(String columns, String rows) {
    source()
        .execute(
            "drop table if exists items",
            "create table items (id integer primary key, " + columns + ")",
            "insert into items values " + rows);
  }

  @Test
  default void failRefusesEveryChangeAndIgnoreMakesNone() {
    givenItems("price numeric(6,2), note varchar(9)", "(1, 1.25, 'a')");
    Pipeline failing = pipeline("items").option("key", "id").option("on_schema_change", "fail");
    Pipeline ignoring = failing.option("on_schema_change", "ignore");
    sync(failing).counted(inserted(1));

    givenItems("price numeric(12,4), note varchar(9)", "(1, 1.2345, 'a')");
    sync(failing).failed("price", "on_schema_change");
    sync(ignoring).failed("price", "1.2345");

    givenItems("price numeric(6,2), size integer", "(1, 2.25, 7)");
    sync(failing).failed("new column \"size\"", "lacks \"note\"");
    Planned.plan(failing).found(Finding.Check.SCHEMA, Finding.Level.ERROR, 1, "size");
    Checked.check(failing).failed(Checked.stale(1)).warned("no sync can run");
    sync(ignoring).counted(updated(1));

    assertRows("select * from items", "1|2.25|a");
  }

  @Test
  default void syncAllColumnsDropsOnlyWhatTheSourceHasLost() {
    destination()
        .execute(
            "create table items (id integer, early varchar(9), late varchar(9), hidden varchar(9), own varchar(9))");
    givenItems(
        "early varchar(9), late varchar(9), hidden varchar(9)",
        "(1, 'e', 'l', 'h'), (2, 'e', 'l', 'h')");
    Pipeline items = pipeline("items").option("key", "id");
    sync(items).counted(inserted(2));
    givenItems("late varchar(9), hidden varchar(9)", "(1, 'l', 'h'), (2, 'l', 'h')");
    sync(items).warned("early", "keeps");
    Pipeline dropping =
        items.option("on_schema_change", "sync_all_columns").option("exclude_columns", "hidden");
    givenItems("hidden varchar(9)", "(1, 'h')");
    source().execute("delete from items");
    sync(dropping.option("strategy", "replace")).failed("allow_shrink");
    assertRows("select early, late from items", "e|l", "e|l");
    refill("items", "(1, 'h'), (2, 'h')");

    sync(dropping).counted(unchanged(2)).warned("dropped", "early").warned("dropped", "late");
    assertThat(destination().columns("items")).containsExactly("id", "hidden", "own");

    givenItems("hidden varchar(9), late varchar(9)", "(1, 'h', 'back')");
    sync(dropping).counted(updated(1));
    assertRows("select id, hidden, late from items", "1|h|back", "2|h|NULL");
  }

  @Test
  default void snakeCaseRenamesTablesAndColumnsAndOptionsTakeEitherName() {
    source()
        .execute(
            "create table \"OrderLines\" (\"LineID\" integer, \"AñoFiscal\" integer, \"Unit Price (€)\" integer)",
            "insert into \"OrderLines\" values (1, 2025, 5), (2, 2026, 6), (3, 2026, 7)");
    Pipeline lines =
        pipeline("Order*")
            .option("naming", "snake_case")
            .option("key", "line_id")
            .option("cursor", "AñoFiscal");
    sync(lines).counted(inserted(3));
    source().execute("delete from \"OrderLines\" where \"LineID\" < 3");

    sync(lines.option("strategy", "replace").option("scope", "\"AñoFiscal\" = 2026"))
        .counted(unchanged(1), deleted(1));

    assertRows(
        "select line_id, \"año_fiscal\", unit_price from order_lines", "1|2025|5", "3|2026|7");
    assertThat(statusOf(lines).cursor()).isEqualTo("2026");
  }

  @Test
  default void keylessScopeMeansOneThingThoughTheSidesWouldReadItDifferently() {
    source()
        .execute(
            "create table codes (code varchar(9))",
            "insert into codes values ('6'), ('10'), ('20'), ('3')");
    Pipeline codes = pipeline("codes").option("types", "code=integer");
    sync(codes).counted(inserted(4));
    source().execute("delete from codes where code in ('20', '3')");
    Pipeline scoped = codes.option("scope", "code > '5'");

    Checked.check(scoped).waits(Checked.pending(1));
    sync(scoped).counted(unchanged(2), deleted(1));

    assertRows("select code from codes", "6", "10", "3");
  }

  @Test
  default void keylessAppendsScopeMayCallTheRowsSource() {
    source()
        .execute("create table codes (code varchar(9))", "insert into codes values ('a'), ('b')");

    sync(pipeline("codes").option("strategy", "append").option("scope", "source.code = 'a'"))
        .counted(inserted(1));

    assertRows("select code from codes", "a");
  }

  @Test
  default void namesThatCollideInSnakeCaseAreRefusedBeforeAnyWrite() {
    source()
        .execute(
            "create table \"LineItems\" (\"UnitPrice\" integer, unit_price integer)",
            "create table line_items (id integer)");

    sync(pipeline("LineItems").option("naming", "snake_case"))
        .failed("UnitPrice", "unit_price", "collide");
    Outcome.assertWrongUsage(
        () -> pipeline("*").option("naming", "snake_case").sync(), "LineItems", "both write");

    assertTables();
  }
}
