package dev.lockstep.warehouse.snowflake;

import static dev.lockstep.testing.contract.Outcome.assertWrongUsage;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.TwoDatabases;
import dev.lockstep.warehouse.CountedSql;
import dev.lockstep.warehouse.snowflake.StandInSession.Moment;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** The statements that reach Snowflake, and what happens when a commit goes wrong. */
final class SnowflakeCommitTest extends TwoDatabases {
  private static final String COMMIT = "EXECUTE IMMEDIATE";

  private final List<String> sent = new CopyOnWriteArrayList<>();

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return SnowflakeDatabase.standIn();
  }

  private interface Action {
    void run() throws SQLException;
  }

  /** Notes all statements from now on, and acts once, at the first that starts with a text. */
  private void at(Moment wanted, String start, Action action) {
    AtomicBoolean hasActed = new AtomicBoolean();
    ((SnowflakeDatabase) destination())
        .watch(
            (moment, sql) -> {
              if (moment == Moment.BEFORE) {
                sent.add(sql);
              }
              if (moment == wanted && sql.startsWith(start) && !hasActed.getAndSet(true)) {
                action.run();
              }
            });
  }

  private void noteStatements() {
    at(Moment.BEFORE, "", () -> {});
  }

  private static Action failing(String message, String state, int code) {
    return () -> {
      throw new SQLException(message, state, code);
    };
  }

  private SnowflakeSession open() {
    return SnowflakeSession.open(
        SnowflakeAddress.of(Endpoint.parse(destination().url(), folder())));
  }

  private List<String> commits() {
    return sent.stream().filter(sql -> sql.startsWith(COMMIT)).toList();
  }

  private Pipeline givenChangedOrders() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");
    return orders;
  }

  @Test
  void commitIsOneBlockInWhichTextStaysText() {
    destination().execute("create table notes (body text)");
    noteStatements();

    try (SnowflakeSession session = open()) {
      String insert = "INSERT INTO notes VALUES (" + session.dialect().literal("$$; it's \\") + ")";
      session.commit(
          List.of(
              new CountedSql(insert, 1),
              new CountedSql("DELETE FROM notes WHERE 1 = 0", CountedSql.ANY)));
    }

    assertThat(commits())
        .containsExactly(
            """
            EXECUTE IMMEDIATE 'DECLARE
              lockstep_conflict EXCEPTION (-20001, ''Lockstep expected another number of rows'');
            BEGIN
              BEGIN TRANSACTION;
              INSERT INTO notes VALUES (''$$; it''''s \\\\\\\\'');
              IF (COALESCE(SQLROWCOUNT, -1) <> 1) THEN RAISE lockstep_conflict; END IF;
              DELETE FROM notes WHERE 1 = 0;
              COMMIT;
            EXCEPTION
              WHEN OTHER THEN
                ROLLBACK;
                RAISE;
            END;'""");
    assertRows("select body from notes", "$$; it's \\");
  }

  @Test
  void rowsGoThroughATemporaryStageAndLeaveNoFile() {
    noteStatements();

    sync(givenOrders()).counted(inserted(3));

    List<String> upload = sent.stream().filter(sql -> sql.contains("_LOCKSTEP_STAGE")).toList();
    assertThat(Path.of(upload.get(1).split("'")[1].substring("file://".length()))).doesNotExist();
    assertThat(
            String.join(";\n", upload)
                .replaceAll(
                    "\"DB\"\\.\"TEST\\d+\"\\.|[\\w-]{36}(?=/)|(?<=file://)[^']*|(?<=_LOAD)\\w*",
                    ""))
        .isEqualTo(
            """
            CREATE TEMPORARY STAGE "_LOCKSTEP_STAGE";
            PUT 'file://' '@"_LOCKSTEP_STAGE"//' AUTO_COMPRESS = FALSE SOURCE_COMPRESSION = GZIP OVERWRITE = TRUE;
            COPY INTO "_LOCKSTEP_LOAD" FROM '@"_LOCKSTEP_STAGE"//'
            FILE_FORMAT = (TYPE = CSV COMPRESSION = GZIP FIELD_OPTIONALLY_ENCLOSED_BY = '"' ESCAPE = NONE
              ESCAPE_UNENCLOSED_FIELD = NONE NULL_IF = () EMPTY_FIELD_AS_NULL = TRUE BINARY_FORMAT = HEX)
            ON_ERROR = ABORT_STATEMENT TRUNCATECOLUMNS = FALSE PURGE = TRUE""");
  }

  @Test
  void commitWhoseReplyIsLostIsNotSentAgain() {
    Pipeline orders = givenChangedOrders();
    at(
        Moment.AFTER,
        COMMIT,
        failing("JDBC driver encountered communication error", "58030", 200015));

    sync(orders).counted(inserted(1), updated(1), unchanged(1));

    assertThat(commits()).hasSize(1);
    assertEqualToSource("orders");
    assertThat(orders.history(9)).hasSize(2);
  }

  @Test
  void laterOfTwoRacingCommitsChangesNothing() {
    Pipeline orders = givenChangedOrders();
    at(
        Moment.BEFORE,
        COMMIT,
        () ->
            CompletableFuture.supplyAsync(() -> sync(orders))
                .join()
                .counted(inserted(1), updated(1), unchanged(1)));

    sync(orders).counted(unchanged(2));

    assertThat(commits()).hasSize(2);
    assertThat(commits().get(0))
        .as("takes the lock before it compares the head")
        .containsPattern(
            "TRANSACTION;\\s+UPDATE (\\S+) SET part = 0 WHERE part = 0;\\s+UPDATE \\1 SET commit_id");
    assertEqualToSource("orders");
  }

  @Test
  void commitThatWaitsTooLongForALockIsTriedAgain() {
    Pipeline orders = givenChangedOrders();
    at(
        Moment.BEFORE,
        COMMIT,
        failing("Uncaught exception: another statement has locked table", "57014", 625));

    sync(orders).counted(inserted(1), updated(1), unchanged(1));

    assertThat(commits()).hasSize(2);
    assertEqualToSource("orders");
  }

  /** The session's next DDL would commit the DELETE without its INSERT. */
  @Test
  void sessionWhoseBlockWasCancelledHalfwayIsClosed() {
    givenSyncedOrders();
    at(Moment.INSIDE, "INSERT", failing("SQL execution canceled", "57014", 604));
    List<CountedSql> statements =
        List.of(
            new CountedSql("DELETE FROM orders", 3),
            new CountedSql("INSERT INTO orders (id) VALUES (1)", 1));

    try (SnowflakeSession session = open()) {
      assertThatThrownBy(() -> session.commit(statements)).hasMessageContaining("canceled");
      assertThatThrownBy(() -> session.execute("DROP TABLE IF EXISTS other"))
          .hasMessageContaining("closed");
    }

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @Test
  void syncWithNothingToDoSendsOnlyWhatNeedsNoWarehouse() {
    Pipeline orders = givenSyncedOrders();
    sync(orders).counted(unchanged(1));
    noteStatements();

    sync(orders).counted(unchanged(1));

    assertThat(sent)
        .filteredOn(sql -> !SnowflakeDatabase.needsNoWarehouse(sql))
        .singleElement()
        .asString()
        .matches(
            "SELECT table_name, commit_id, format_version, part, state FROM \\S*_LOCKSTEP_STATE_\\w+\"");

    destination().execute("update orders set status = 'edited' where id = 43");
    sync(orders).counted(updated(1));
  }

  @Test
  void refusedLoginIsNotTriedAgain() {
    at(
        Moment.BEFORE,
        "ALTER SESSION",
        failing("Incorrect username or password was specified.", "08001", 390100));

    String error =
        sync(givenOrders()).failed("Incorrect username", "key or token").result().error();

    assertThat(sent).hasSize(1);
    assertThat(error).doesNotContain("dummy");
  }

  @Test
  void planCreatesNoSchemaAndTheFirstSyncDoes() {
    givenOrders();
    Pipeline orders =
        Pipeline.to(destination().url() + "_new").from(source().url()).tables("orders");
    assertThat(orders.plan().tables().get(0).result().error()).isNull();
    String schema = ((SnowflakeDatabase) destination()).schema() + "_new";
    assertThat(destination().rows("show terse schemas in database db"))
        .noneMatch(schema::equalsIgnoreCase);

    sync(orders).counted(inserted(3));

    assertRows("select count(*) from " + schema + ".orders", "3");
  }

  /** The catalog does not show a policy that a tag sets, so any column may be masked. */
  @Test
  void valueUnderAMaskingPolicyIsNeverWrittenBack() {
    destination()
        .execute(
            "create table orders (id integer, status text, email text)",
            "insert into orders values (42, 'new', 'a@example.com')");
    Pipeline orders = givenOrders().option("columns", "id", "status").option("strategy", "replace");
    noteStatements();
    sync(orders).counted(inserted(2), updated(1));
    assertThat(commits().get(0))
        .contains("SET \"STATUS\" = source.\"STATUS\" FROM")
        .doesNotContain("\"EMAIL\" =");

    destination().execute("insert into orders select * from orders where id = 42");

    sync(orders).failed("\"email\"", "masking policy", "id=42");

    assertRows("select email from orders where id = 42", "a@example.com", "a@example.com");
  }

  @Test
  void rowAccessPolicyIsRefusedOnEitherSideUnlessTheUrlAllowsIt() {
    destination().execute("create table secured (id integer)");
    String url = destination().url();
    Pipeline out = Pipeline.to(source().url()).from(url).tables("secured");
    sync(out).failed("row access policy", "allowRowSecurity");
    sync(out.option("query", "select * from secured")).failed("row access policy", "the query");
    sync(givenOrders().option("destination_table", "secured")).failed("row access policy");

    destination().execute("insert into secured values (1)");

    sync(out.from(url + "&allowRowSecurity=true")).counted(inserted(1));
  }

  @Test
  void misspelledUrlIsRefusedBeforeConnecting() {
    assertWrongUsage(
        () -> Pipeline.to(destination().url() + "&wharehouse=w").tables("a").status(),
        "\"wharehouse\"",
        "warehouse, role");
    assertWrongUsage(
        () -> Pipeline.to("snowflake://tester@127.0.0.1:1").tables("a").status(),
        "org-account/database");
  }
}
