package dev.lockstep.warehouse.redshift;

import static dev.lockstep.testing.contract.Checked.duplicates;
import static dev.lockstep.testing.contract.Checked.orphans;
import static dev.lockstep.testing.contract.Outcome.assertWrongUsage;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to Redshift, through its own driver and the stand-in. */
final class RedshiftTest extends TwoDatabases {
  private final RedshiftStandIn standIn = RedshiftStandIn.shared();

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return RedshiftDatabase.standIn();
  }

  @AfterEach
  void stopWatching() {
    standIn.beforeStatement = sql -> true;
  }

  @Test
  void commitWhoseReplyIsLostIsFoundAndNotSentAgain() {
    Pipeline orders = givenSyncedOrders();
    addOrder(44, "2025-05-20 09:00:00");
    List<String> sent = new CopyOnWriteArrayList<>();
    standIn.beforeStatement = sql -> sent.add(sql) && !sql.equals("COMMIT");

    sync(orders).counted(inserted(1), unchanged(1));

    assertThat(sent).containsOnlyOnce("COMMIT");
    assertThat(sent.subList(sent.indexOf("BEGIN") + 1, sent.indexOf("COMMIT")))
        .extracting(sql -> sql.split(" ")[0])
        .containsExactly("LOCK", "UPDATE", "INSERT", "INSERT");
    assertEqualToSource("orders");
  }

  @Test
  void backslashesQuotesAndSpacesArriveAndComeBack() {
    source()
        .execute(
            "create table notes (id varchar primary key, body varchar, data blob, done boolean, weight double)",
            "insert into notes values ('a', 'C:\\new\\''); --', '\\x00\\xFF', true, 0.1), ('a ', '{d ?} 😀', '', false, 1e-300)");
    sync(pipeline("notes")).counted(inserted(2));
    source().execute("update notes set body = body || ' ' where id = 'a '");
    sync(pipeline("notes")).counted(updated(1), unchanged(1));
    TestDatabase back = anotherSource();

    sync(Pipeline.to(back.url()).from(destination().url()).tables("notes")).counted(inserted(2));

    assertThat(back.rows("select * from notes order by id"))
        .isEqualTo(source().rows("select * from notes order by id"));
  }

  @Test
  void textThatIsTooLongInBytesIsRefusedByName() {
    source()
        .execute(
            "create table notes (id integer primary key, body varchar)",
            "insert into notes values (7, repeat('é', 40000))");

    sync(pipeline("notes")).failed("\"body\"", "65,534 bytes", "id=7");

    assertTables();
  }

  @Test
  void queryModelRunsInsideRedshift() {
    destination()
        .execute(
            "create table raw (id integer, n integer)", "insert into raw values (1, 5), (1, 6)");
    List<String> sent = new CopyOnWriteArrayList<>();
    standIn.beforeStatement = sent::add;
    Pipeline totals =
        toDestination()
            .from(destination().url())
            .tables("totals")
            .option("key", "id")
            .option("query", "select id, sum(n) as n from raw group by id");

    sync(totals).counted(inserted(1));

    assertRows("select * from totals", "1|11");
    assertThat(sent).noneMatch(sql -> sql.contains("VALUES (1, 11"));
    Checked.check(totals).passed();
  }

  @Test
  void checkAndRepairDeleteFromScratchTablesWithoutAnAlias() {
    source()
        .execute(
            "create table tags (name varchar primary key, n integer)",
            "insert into tags values ('a', 1), ('b', 2), ('c', 3)");
    Pipeline tags = pipeline("tags").option("cursor", "n");
    sync(tags).counted(inserted(3));
    destination().execute("insert into tags values ('a', 1), ('z', 1)");

    Checked.check(tags).failed(duplicates(1), orphans(1));
    repair(tags).succeeded();

    assertEqualToSource("tags");
  }

  @Test
  void rowSecurityIsRefusedInATargetASourceAndAQuery() {
    Pipeline orders = givenSyncedOrders();
    destination()
        .execute(
            "alter table orders enable row level security",
            "create policy everything on orders using (true)",
            "create view recent as select * from orders");
    String url = destination().url();
    String back = anotherSource().url();

    sync(orders).failed("\"orders\"", "IGNORE RLS");
    sync(Pipeline.to(back).from(url).tables("recent")).failed("allowRowSecurity=true");
    sync(Pipeline.to(back).from(url).tables("ids").option("query", "select id from orders"))
        .failed("rows of the query");
    sync(Pipeline.to(back).from(url + "&allowRowSecurity=true").tables("orders"))
        .counted(inserted(3));
  }

  @Test
  void blankCharStaysBlankWhenItsColumnIsWidened() {
    source()
        .execute(
            "create table codes (id integer primary key, code varchar)",
            "insert into codes values (2, 'longer')");
    destination()
        .execute(
            "create table codes (id integer, code char(2))", "insert into codes values (1, '')");

    sync(pipeline("codes").option("strategy", "merge")).counted(inserted(1));

    assertRows("select id, code from codes", "1|", "2|longer");
  }

  @Test
  void varcharKeyThatIsTooShortIsRefusedByName() {
    source()
        .execute(
            "create table codes (code varchar primary key)", "insert into codes values ('longer')");
    destination()
        .execute(
            "create table codes (code varchar(2) primary key)", "insert into codes values ('a')");

    sync(pipeline("codes").option("strategy", "merge")).failed("\"code\"", "keep its key");
  }

  @Test
  void decimalsKeepToRedshiftsLimits() {
    source()
        .execute(
            "create table sums (id numeric(9,1) primary key, total numeric(19,4), share numeric(38,38))",
            "insert into sums values (1, -922337203685477.5807, 0.5)");
    sync(pipeline("sums")).counted(inserted(1));
    Pipeline back = Pipeline.to(anotherSource().url()).from(destination().url()).tables("sums");
    sync(back.option("cursor", "id")).counted(inserted(1));
    source().execute("update sums set total = 922337203685477.5808");

    sync(pipeline("sums")).failed("\"total\"", "19 digits", "id=1");
  }

  @Test
  void driverReadsOldDatesAndMicrosecondsExactly() {
    source()
        .execute(
            "create table times (id integer primary key, d date, t time, ts timestamp, tz timestamptz)",
            "insert into times values (1, '0001-01-01', '00:00:00.000001', '0001-01-01 00:00:00.000001', '0001-01-01 00:00:00.000001+00'),"
                + " (2, '1582-10-10', '23:59:59.999999', '1582-10-10 01:02:03.4', '1582-10-10 01:02:03.4+00'),"
                + " (3, '2011-12-30', '12:00:00', '2011-12-30 02:30:00', '9999-12-31 23:59:59.999999+00')");
    sync(pipeline("times")).counted(inserted(3));
    source()
        .execute(
            "insert into times values (4, '0044-03-15 (BC)', null, '0044-03-15 (BC) 12:00:00', '0044-03-15 (BC) 12:00:00+00')");
    destination()
        .execute(
            "insert into times values (4, '0044-03-15 BC', null, '0044-03-15 12:00:00 BC', '0044-03-15 12:00:00+00 BC')");
    TestDatabase back = anotherSource();

    sync(Pipeline.to(back.url()).from(destination().url()).tables("times")).counted(inserted(4));

    assertThat(back.rows("select * from times order by id"))
        .isEqualTo(source().rows("select * from times order by id"));
  }

  /** The driver reads a result in a thread of its own, whose failure must not look like the end. */
  @Test
  void readThatFailsAfterSomeRowsLoadsNothing() {
    destination()
        .execute(
            "create view numbers as select n, 1 / (5000 - n) as part from generate_series(1, 9000) n");
    TestDatabase back = anotherSource();

    sync(Pipeline.to(back.url()).from(destination().url()).tables("numbers")).failed("zero");

    assertThat(back.tables()).doesNotContain("numbers");
  }

  @Test
  void planSaysThatTheConnectorHasNotMetRedshift() {
    assertThat(givenOrders().plan().tables().get(0).result().warnings())
        .anyMatch(warning -> warning.contains("never against Redshift"));
  }

  @Test
  void failedSignInShowsNoPassword() {
    String url = destination().url().replaceFirst(":[^:@]*@", ":hunter2@");

    SyncResult result =
        sync(Pipeline.to(url).from(source().url()).tables("orders")).failed("password").result();

    assertThat(result.error()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"redshift:iam://127.0.0.1:1/dev", "redshift://127.0.0.1:1/dev?iam=true"})
  void iamSignInIsRefusedWithTheStepThatWorks(String url) {
    assertWrongUsage(() -> Pipeline.to(url).tables("a").status(), "no IAM", "get-credentials");
  }

  @Test
  void idleRunReadsTheTargetOnlyWithinConstantBoundsOnItsKey() {
    Pipeline orders = givenSyncedOrders();
    List<String> sent = new CopyOnWriteArrayList<>();
    standIn.beforeStatement = sent::add;

    sync(orders).counted(unchanged(1));

    assertThat(sent)
        .filteredOn(sql -> sql.contains("\"public\".\"orders\""))
        .filteredOn(sql -> !sql.startsWith("EXPLAIN") && !sql.endsWith("WHERE 1 = 0"))
        .hasSize(3)
        .allMatch(sql -> sql.matches("(?s).*\"orders\" WHERE \\(*\"id\" BETWEEN CAST\\('4.*"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select concat_ws('|', a)",
        "select substr(a, 1)",
        "select a is distinct from b",
        "select cast(a as text)",
        "delete from t source where source.a = 1"
      })
  void standInRefusesWhatRedshiftLacks(String sql) {
    assertThat(RedshiftSql.translate(sql)).startsWith("\"Redshift lacks");
  }

  @Test
  void standInDoesNotEnforceKeys() {
    destination()
        .execute("create table t (id integer primary key)", "insert into t values (1), (1)");

    assertRows("select id from t", "1", "1");
  }

  @Test
  void updateLeavesTheTablesOwnColumnsUnwritten() {
    destination()
        .execute(
            "create table orders (id integer, status varchar(20), note varchar(20) default 'private')");
    Pipeline orders = givenOrders().option("columns", "id", "status").option("strategy", "replace");
    sync(orders).counted(inserted(3));
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    source().execute("delete from orders where id = 43");
    List<String> sent = new CopyOnWriteArrayList<>();
    standIn.beforeStatement = sent::add;

    sync(orders).counted(updated(1), unchanged(1), Outcome.deleted(1));

    assertRows("select * from orders", "41|paid|private", "42|paid|private");
    assertThat(sent)
        .noneMatch(sql -> sql.startsWith("INSERT INTO \"public\".\"orders\""))
        .anyMatch(sql -> sql.contains("AS target SET \"status\" = source.\"status\" FROM"));
  }
}
