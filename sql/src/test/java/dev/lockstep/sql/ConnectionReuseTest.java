package dev.lockstep.sql;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.RunResult;
import dev.lockstep.SyncListener;
import dev.lockstep.SyncResult;
import dev.lockstep.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables of one run share connections, and nothing else. */
final class ConnectionReuseTest {
  private static TestDatabase database(String engine) {
    return engine.equals("postgres") ? TestDatabase.postgres() : TestDatabase.mariadb();
  }

  private static Pipeline pipeline(TestDatabase source, TestDatabase destination) {
    return Pipeline.to(destination.url()).from(source.url());
  }

  private static SyncListener afterEachTable(Consumer<SyncResult> action) {
    return new SyncListener() {
      @Override
      public void finished(SyncResult result) {
        action.accept(result);
      }
    };
  }

  @ParameterizedTest
  @CsvSource({"postgres, pg_backend_pid()", "mariadb, connection_id()"})
  void tablesUseOneSessionOnEachSide(String engine, String session) {
    try (TestDatabase source = database(engine);
        TestDatabase destination = database(engine)) {
      for (String table : List.of("a", "b")) {
        source.execute("create view %s as select 1 as id, %s as reader".formatted(table, session));
        destination.execute(
            "create table %s (id int primary key, reader bigint, writer bigint default (%s))"
                .formatted(table, session));
      }

      assertThat(pipeline(source, destination).tables("a", "b").option("key", "id").sync().ok())
          .isTrue();

      assertThat(destination.rows("select * from a"))
          .hasSize(1)
          .isEqualTo(destination.rows("select * from b"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "mariadb"})
  void finishedTableIsUnlockedWhileItsConnectionStaysOpen(String engine) {
    try (TestDatabase source = database(engine);
        TestDatabase destination = database(engine)) {
      source.execute("create table a (id int primary key)", "insert into a values (1)");
      Pipeline table = pipeline(source, destination).tables("a");
      List<RunResult> others = new ArrayList<>();

      sync(table.listener(afterEachTable(result -> others.add(table.sync())))).counted(inserted(1));

      assertThat(others).singleElement().satisfies(other -> assertThat(other.ok()).isTrue());
    }
  }

  @Test
  void reusedSessionHasItsSettingsAgainAndNoneThatTheLastTableMade() {
    try (TestDatabase source = TestDatabase.postgres();
        TestDatabase destination = TestDatabase.postgres()) {
      source.execute(
          "create view a as select 1 as id, set_config('DateStyle', 'ISO, DMY', false) as reader",
          "create view b as select 1 as id, concat_ws(' ', current_setting('DateStyle') = 'ISO, DMY', current_setting('row_security')) as reader");
      destination.execute(
          "create table b (id int primary key, reader text, writer text default concat_ws(' ', current_setting('client_connection_check_interval'), current_setting('jit'), current_setting('synchronous_commit') <> 'off'))");

      assertThat(pipeline(source, destination).tables("a", "b").option("key", "id").sync().ok())
          .isTrue();

      assertThat(destination.rows("select reader, writer from b"))
          .containsExactly("f off|1s off t");
    }
  }

  @Test
  void viewsZoneDoesNotReachTheNextTable() {
    try (TestDatabase source = TestDatabase.mariadb();
        TestDatabase destination = TestDatabase.postgres()) {
      source.execute(
          "create table b (id int primary key, at timestamp null)",
          "insert into b values (1, from_unixtime(1700000000))",
          "create view a as select * from b");

      assertThat(pipeline(source, destination).tables("a", "b").sync().ok()).isTrue();

      assertThat(destination.rows("select extract(epoch from at)::bigint from b"))
          .containsExactly("1700000000");
    }
  }

  @Test
  void idleConnectionThatTheServerEndedIsReplacedWithoutARetry() {
    try (TestDatabase source = TestDatabase.postgres();
        TestDatabase destination = TestDatabase.postgres()) {
      source.execute("create table a as select 1 as id", "create table b as select 1 as id");
      List<String> ended = new ArrayList<>();
      String end =
          "select pg_terminate_backend(pid, 10000) from pg_stat_activity where datname = current_database() and application_name = 'lockstep'";

      RunResult run =
          pipeline(source, destination)
              .tables("a", "b")
              .listener(afterEachTable(result -> ended.addAll(destination.rows(end))))
              .sync();

      assertThat(ended).hasSize(2);
      assertThat(run.tables()).allSatisfy(table -> assertThat(table.warnings()).isEmpty());
      sync(pipeline(source, destination).tables("b")).counted(unchanged(1));
    }
  }
}
