package dev.lockstep.sql;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.Finding;
import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that take over each other's unique values. */
final class UniqueSwapsTest {
  private Path folder;
  private String scheme;
  private TestDatabase source;
  private TestDatabase destination;

  @BeforeEach
  void createSource(@TempDir Path temporary) {
    folder = temporary;
    source = TestDatabase.duckdb(folder);
  }

  @AfterEach
  void closeDestination() {
    destination.close();
  }

  private Pipeline given(String scheme, String columns, String rows, String... inDestination) {
    this.scheme = scheme;
    source.execute("create table t (id int, " + columns + ")", "insert into t values " + rows);
    destination = TestDatabase.of(scheme, folder);
    destination.execute(inDestination);
    Pipeline table =
        Pipeline.to(destination.url()).from(source.url()).tables("t").option("key", "id");
    sync(table).succeeded();
    return table;
  }

  private void refill(String rows) {
    source.execute("delete from t", "insert into t values " + rows);
  }

  /** Logs the ids of updated rows, and those of deleted ones as negative numbers. */
  private void addTriggers() {
    destination.execute("create table log (id int)");
    for (String event : List.of("update", "delete")) {
      String body =
          "insert into log values (%sold.id)".formatted(event.equals("delete") ? "-" : "");
      String trigger = "create trigger on_%1$s after %1$s on t for each row ".formatted(event);
      switch (scheme) {
        case "postgresql" ->
            destination.execute(
                "create function on_%s() returns trigger language plpgsql as 'begin %s; return null; end'"
                    .formatted(event, body),
                trigger + "execute function on_" + event + "()");
        case "sqlite" -> destination.execute(trigger + "begin " + body + "; end");
        default -> destination.execute(trigger + body);
      }
    }
  }

  private void assertRows(String query, String... rows) {
    assertThat(destination.rows(query)).containsExactlyInAnyOrder(rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mariadb", "sqlite", "duckdb"})
  void cyclesChainsAndFreedValuesLoad(String scheme) {
    Pipeline table =
        given(
                scheme,
                "seat int",
                "(1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6), (7, 7), (8, 8)",
                "create table t (id int primary key, seat int not null unique, note varchar(9))")
            .option("strategy", "replace");
    destination.execute("update t set note = 'own'");
    refill("(1, 2), (2, 3), (3, 1), (4, 5), (5, 6), (6, 7), (8, 8), (9, 4)");

    sync(table).counted(inserted(1), updated(6), unchanged(1), deleted(1));

    assertRows(
        "select * from t",
        "1|2|own",
        "2|3|own",
        "3|1|own",
        "4|5|own",
        "5|6|own",
        "6|7|own",
        "8|8|own",
        "9|4|NULL");
    assertThatThrownBy(() -> destination.execute("update t set seat = 1"))
        .isInstanceOf(IllegalStateException.class);
    assertThat(table.plan().tables().get(0).findings())
        .allMatch(finding -> finding.level() == Finding.Level.OK);
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mariadb", "sqlite"})
  void triggersAndChildRowsSeeOnlyUpdates(String scheme) {
    Pipeline table =
        given(
            scheme,
            "seat int",
            "(1, 1), (2, 2), (3, 3)",
            "create table t (id int primary key, seat int not null unique check (seat > 0))",
            """
            create table child (
              id int, seat int, foreign key (id) references t (id) on delete cascade,
              foreign key (seat) references t (seat) on update cascade)""");
    destination.execute("insert into child values (1, 1), (2, 2)");
    addTriggers();
    refill("(1, 2), (2, 1), (3, 4)");

    sync(table).counted(updated(3));

    assertRows("select * from t", "1|2", "2|1", "3|4");
    assertRows("select * from child", "1|2", "2|1");
    assertRows("select id, count(*) from log group by id", "1|2", "2|2", "3|1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mariadb", "sqlite"})
  void everyOrdinaryTypeHasSpareValues(String scheme) {
    String columns =
        "mail varchar(9)%1$s, code varchar(1)%1$s, price decimal(4,2)%1$s, born date%1$s, seen timestamp%1$s, token uuid%1$s";
    String one =
        "'a@b.org', 'a', 1.5, '2025-01-01', '2025-01-01 10:00:00', '%s'".formatted(uuid(1));
    String two =
        "'c@d.org', 'b', 2.5, '2025-01-02', '2025-01-02 10:00:00', '%s'".formatted(uuid(2));
    Pipeline table =
        given(
            scheme,
            columns.formatted(""),
            "(1, " + one + "), (2, " + two + ")",
            "create table t (id int primary key, %s, check (mail like '%%@%%'))"
                .formatted(columns.formatted(" not null unique")));
    addTriggers();
    refill("(1, " + two + "), (2, " + one + ")");

    sync(table).counted(updated(2));

    assertRows(
        "select id, mail, code, token from t", "1|c@d.org|b|" + uuid(2), "2|a@b.org|a|" + uuid(1));
    sync(table).counted(unchanged(2));
  }

  private static String uuid(int digit) {
    return "11111111-1111-1111-1111-11111111111" + digit;
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mariadb", "sqlite"})
  void rowsAreReinsertedWhereNoValueIsSpareAndNothingCanTell(String scheme) {
    Pipeline table =
        given(
            scheme,
            "seat int",
            "(1, 1), (2, 2)",
            "create table t (id int primary key, seat int not null unique check (seat in (1, 2)), note varchar(9))",
            "create table child (id int, foreign key (id) references t (id))");
    destination.execute("update t set note = 'own'", "insert into child values (1)");
    refill("(1, 2), (2, 1)");

    sync(table).counted(updated(2));

    assertRows("select * from t", "1|2|own", "2|1|own");
    addTriggers();
    refill("(1, 1), (2, 2)");
    sync(table).failed("\"seat\"", "no temporary value");
    assertRows("select * from t", "1|2|own", "2|1|own");
    assertRows("select * from log");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mariadb", "sqlite", "duckdb"})
  void trueDuplicateIsStillRefused(String scheme) {
    Pipeline table =
        given(
            scheme,
            "seat int",
            "(1, 1), (2, 2), (3, 3)",
            "create table t (id int, seat int unique)");
    refill("(1, 2), (2, 3), (3, 3)");

    sync(table).failed();

    assertRows("select * from t", "1|1", "2|2", "3|3");
    refill("(1, 2), (2, 1)");
    repair(table).counted(updated(2), deleted(1));
    assertRows("select * from t", "1|2", "2|1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "sqlite"})
  void indexesOnExpressionsAndPartsOfATableAreFreedToo(String scheme) {
    Pipeline table =
        given(
            scheme,
            "customer int, main boolean, mail varchar(9)",
            "(1, 7, false, 'a'), (2, 7, true, 'b')",
            "create table t (id int primary key, customer int check (customer = 7), main boolean not null, mail text not null)",
            "create unique index one_main on t (customer) where main",
            "create unique index one_mail on t (lower(mail))");
    addTriggers();
    refill("(1, 7, true, 'B'), (2, 7, false, 'A')");

    sync(table).counted(updated(2));

    assertRows("select id, mail from t where main", "1|B");
  }

  /** DuckDB checks an index after each 2,048 rows. */
  @Test
  void manyRowsSwapInDuckDb() {
    Pipeline table =
        given(
            "duckdb",
            "seat int",
            "(0, 0)",
            "create table t (id int primary key, seat int unique, note text default 'new')");
    source.execute("insert into t select i, i from range(1, 5000) as numbers(i)");
    sync(table).succeeded();
    destination.execute("update t set note = 'own'");
    source.execute("update t set seat = 4999 - seat");

    sync(table).counted(updated(5000));

    assertRows("select count(*) from t where id + seat = 4999 and note = 'own'", "5000");
  }
}
