package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.heal;
import static dev.lockstep.testing.contract.Checked.healed;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.PgBouncer;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers, roles and poolers whose settings are not the defaults. */
final class PostgresSessionTest extends TwoPostgresDatabases {
  private static void alter(TestDatabase database, String setting) {
    database.execute(
        "alter database " + database.rows("select current_database()").get(0) + " set " + setting);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void viewIsReadInTheDatabasesZone(boolean sameDatabase) {
    alter(source(), "timezone = 'America/New_York'");
    source()
        .execute(
            "create table t as select 1 as id, timestamptz '2026-03-01 22:00-05' as at",
            "create view days as select id, at, at::date as day from t");
    TestDatabase to = sameDatabase ? source() : destination();
    Pipeline days =
        Pipeline.to(to.url())
            .from(source().url())
            .tables("days")
            .option("destination_table", "copy")
            .option("key", "id")
            .option("cursor", "at");

    sync(days).counted(inserted(1)).savedCursor("2026-03-02T03:00:00Z");

    assertThat(to.rows("select day, at from copy"))
        .containsExactly("2026-03-01|2026-03-02 03:00:00+00");
    sync(days).counted(unchanged(1)).didNotWarn();
    check(days).passed();
    sync(days.option("query", "select * from days")).counted(unchanged(1));
  }

  @Test
  void timeLimitsOfEitherEndAreLifted() {
    source().execute("create view slow as select 1 as id from pg_sleep(0.6)");
    alter(source(), "statement_timeout = '300ms'");
    alter(destination(), "idle_in_transaction_session_timeout = '300ms'");

    sync(pipeline("slow")).counted(inserted(1)).didNotWarn();

    sync(toDestination()
            .from(source().url() + "?options=-c%20statement_timeout=300")
            .tables("slow"))
        .failed("statement timeout");
  }

  @Test
  void commitSurvivesACrashOfAServerThatDoesNotWaitForItsLog() throws IOException {
    PostgresServer server = PostgresServer.startAnother("wal_writer_delay = '10s'");
    try {
      PostgresDatabase warehouse = TestDatabase.postgres(server);
      assertThat(warehouse.rows("show synchronous_commit")).containsExactly("off");
      givenOrders();

      sync(Pipeline.to(warehouse.url()).from(source().url()).tables("orders")).counted(inserted(3));
      server.crash();

      assertThat(warehouse.rows("select count(*) from orders")).containsExactly("3");
    } finally {
      server.stopAndRemove();
    }
  }

  @Test
  void poolerInTransactionModeServesASourceAndIsRefusedAsADestination()
      throws IOException, SQLException {
    PgBouncer pooler = PgBouncer.start("transaction", 1);
    givenOrders();
    Pipeline orders =
        toDestination()
            .from(pooler.url(source()) + "?schema=public")
            .tables("orders")
            .option("cursor", "modified_at");

    sync(orders).counted(inserted(3));
    check(orders).passed();

    try (Connection other = pooler.connect(source());
        Statement statement = other.createStatement()) {
      assertThat(statement.executeUpdate("delete from orders where id = 41")).isOne();
      ResultSet left =
          statement.executeQuery(
              "select string_agg(name, ',') from pg_settings where source = 'session' and name !~* 'zone|style|application'");
      left.next();
      assertThat(left.getString(1)).isNull();
    }
    sync(Pipeline.to(pooler.url(destination())).from(source().url()).tables("orders"))
        .failed("transaction mode", "session mode");
    heal(orders).passed(healed(1));
  }

  @Test
  void poolerInSessionModeServesADestination() throws IOException {
    PgBouncer pooler = PgBouncer.start("session", 2);
    givenOrders();

    sync(Pipeline.to(pooler.url(destination())).from(source().url()).tables("orders"))
        .counted(inserted(3));

    sync(pipeline("orders")).counted(unchanged(3));
  }
}
