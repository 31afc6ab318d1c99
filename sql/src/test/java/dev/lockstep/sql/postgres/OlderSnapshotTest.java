package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.OpenTransaction;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.SmallPieces;
import dev.lockstep.testing.contract.Steps;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A transaction whose snapshot is older than a new table sees all of its rows, or none. */
final class OlderSnapshotTest extends TwoPostgresDatabases {
  private static final String HIDDEN = "select relname from pg_class where relname ~ '_load_'";
  private static final String ROWS = "select count(*) from t";

  private Connection reader;

  @BeforeEach
  void givenTableAndReader() throws SQLException {
    source()
        .execute(
            "create table t (id int primary key, note text, stamp int)",
            "insert into t select i, md5(i::text), i from generate_series(1, 3000) i",
            "analyze t");
    reader = destination().connect();
    reader.setAutoCommit(false);
    reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
  }

  @AfterEach
  void closeReader() throws SQLException {
    reader.close();
  }

  /** Runs a query in the reader's transaction. The first one takes the snapshot. */
  private long read(String query) {
    try (Statement statement = reader.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      result.next();
      return result.getLong(1);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private Pipeline inChunksOf(int rows) {
    return pipeline("t").option("cursor", "stamp").option("chunk", Integer.toString(rows));
  }

  /** Loads the table, and asserts that it is the hidden one under a new name. */
  private void assertLoadsWithoutACopy(Pipeline table) {
    List<String> hidden = new ArrayList<>();
    Runnable note = () -> hidden.addAll(destination().rows(HIDDEN.replaceFirst("relname", "oid")));

    sync(Steps.afterChunk(1, table, note)).counted(inserted(3000));

    assertThat(destination().rows("select 't'::regclass::oid")).isEqualTo(hidden);
  }

  @Test
  void snapshotBetweenTwoChunksSeesNoRow() {
    sync(Steps.afterChunk(1, inChunksOf(1000), () -> read("select 1")))
        .counted(inserted(3000))
        .didNotWarn();

    assertThat(read(ROWS)).isZero();
    assertEqualToSource("t");
    assertThat(destination().primaryKey("t")).containsExactly("id");
    assertRows("select reloptions from pg_class where relname = 't'", "NULL");
    assertRows(HIDDEN);
    sync(inChunksOf(1000)).succeeded().didNotWarn();
  }

  @Test
  void snapshotBeforeALoadOverSeveralConnectionsSeesNoRow() {
    read("select 1");

    SmallPieces.during(8192, () -> sync(inChunksOf(10_000)).counted(inserted(3000)));

    assertThat(read(ROWS)).isZero();
    assertEqualToSource("t");
  }

  @Test
  void snapshotBeforeALoadOfOneCommitSeesEveryRow() {
    read("select 1");

    assertLoadsWithoutACopy(inChunksOf(10_000));

    assertThat(read(ROWS)).isEqualTo(3000);
  }

  @Test
  void chunksAreNotCopiedIfNobodyHasAnOlderSnapshot() {
    assertLoadsWithoutACopy(inChunksOf(1000));
  }

  /** The open writer makes every snapshot look old, and some short query is always running. */
  @Test
  void chunksAreNotCopiedForTheShortQueriesOfABusyServer() throws Exception {
    destination().execute("create table stop ()");
    CompletableFuture<Void> queries =
        CompletableFuture.runAsync(
            () ->
                destination()
                    .execute(
                        "do $$ begin while not exists (table stop) loop perform pg_sleep(0.05); commit; end loop; end $$"));
    try (OpenTransaction writer = new OpenTransaction(destination())) {
      writer.execute("create table written (id int)");
      assertLoadsWithoutACopy(inChunksOf(1000));
    } finally {
      destination().execute("insert into stop default values");
      queries.get();
    }
  }

  @Test
  void roleThatMayNotSeeOtherSessionsOrUsePlPgSqlStillLoads() {
    String role = "r" + System.nanoTime();
    PostgresServer.shared().createRole(role);
    destination()
        .execute(
            "grant all on schema public to " + role,
            "revoke select on pg_stat_activity from public",
            "revoke usage on language plpgsql from public");
    String url = ((PostgresDatabase) destination()).urlAs(role, PostgresServer.shared().password());
    read("select 1");

    sync(Pipeline.to(url)
            .from(source().url())
            .tables("t")
            .option("chunk", "1000")
            .option("cursor", "stamp"))
        .counted(inserted(3000));

    assertThat(read(ROWS)).isZero();
    assertRows(HIDDEN);
  }

  /** A dump locks every table that it finds, until it ends. */
  @Test
  void dumpThatHasLockedTheHiddenTableStopsNoSync() throws SQLException {
    Runnable dump = () -> read("select count(*) from " + destination().rows(HIDDEN).get(0));

    sync(Steps.afterChunk(1, inChunksOf(1000), dump)).counted(inserted(3000)).didNotWarn();
    source().execute("update t set stamp = 3001 where id = 1");
    assertThat(sync(inChunksOf(1000)).didNotWarn().result().updated()).isOne();
    assertThat(read(ROWS)).isZero();

    reader.commit();
    source().execute("update t set stamp = 3002 where id = 1");
    sync(inChunksOf(1000)).succeeded();
    assertEqualToSource("t");
    assertRows(HIDDEN);
  }

  /** The source's table is published as a first load does it, after the group's snapshot began. */
  @Test
  void relatedTablesAreReadAgainIfOneWasRenamedIntoPlaceAfterTheirSnapshot() {
    source()
        .execute(
            "create table u (id int primary key)",
            "create table loading (id int primary key)",
            "insert into loading values (1)");
    destination()
        .execute(
            "create table t (id int primary key, note text, stamp int)",
            "create table u (id int primary key references t)");
    Runnable publish =
        () ->
            source()
                .execute(
                    "insert into loading values (2)",
                    "drop table u",
                    "alter table loading rename to u");

    assertThat(Steps.beforeApplying(pipeline("t", "u"), publish).sync().ok()).isTrue();

    assertRows("select id from u", "1", "2");
  }
}
