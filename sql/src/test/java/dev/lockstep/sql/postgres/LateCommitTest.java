package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.missing;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.OpenTransaction;
import dev.lockstep.testing.contract.Steps;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that PostgreSQL commits below the saved cursor. */
final class LateCommitTest extends TwoPostgresDatabases {
  @Test
  void idThatCommitsLateArrives() throws SQLException {
    source()
        .execute(
            "create table t (id int generated always as identity primary key, v text)",
            "insert into t (v) values ('first')");
    Pipeline t = pipeline("t").option("cursor", "id");

    try (OpenTransaction slow =
        new OpenTransaction(source(), "insert into t (v) values ('slow')")) {
      source().execute("insert into t (v) values ('quick')");
      sync(t).counted(inserted(2)).savedCursor("3");
      slow.commit();
    }

    check(t).failed(missing(1));
    sync(t).counted(inserted(1), unchanged(1)).savedCursor("3");
    assertEqualToSource("t");
  }

  @Test
  void idFromAnotherSessionsCacheArrives() throws SQLException {
    source().execute("create table t (id int generated always as identity (cache 20) primary key)");
    Pipeline t = pipeline("t").option("cursor", "id");

    try (OpenTransaction session = new OpenTransaction(source(), "insert into t default values")) {
      session.commit();
      source().execute("insert into t default values");
      sync(t).counted(inserted(2)).savedCursor("21");
      session.execute("insert into t default values");
      session.commit();
    }

    sync(t).counted(inserted(1), unchanged(1));
    assertRows("select id from t", "1", "2", "21");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "insert into t values (9, '2025-01-02')",
        "update t set at = '2025-01-02' where id = 1"
      })
  void transactionThatOutlastsSeveralRunsArrives(String change) throws SQLException {
    source()
        .execute(
            "create table t (id int primary key, at timestamptz)",
            "insert into t values (1, '2024-01-01'), (2, '2025-01-01')");
    Pipeline t = pipeline("t").option("cursor", "at");
    sync(t).counted(inserted(2));

    // It writes only after the runs, so they can know no more of it than that it is open.
    try (OpenTransaction slow = new OpenTransaction(source(), "select 1")) {
      for (int month = 3; month <= 5; month++) {
        source().execute("insert into t values (%1$s, '2025-0%1$s-01')".formatted(month));
        sync(t).counted(inserted(1), unchanged(1));
      }
      slow.execute(change);
      slow.commit();
    }

    sync(t).succeeded();
    assertEqualToSource("t");
    sync(t).counted(unchanged(1));
    assertThat(destination().rows("select state from _lockstep_state").get(0))
        .doesNotContain("counts");
  }

  @Test
  void transactionThatIsOpenDuringAnInterruptedFirstLoadArrives() throws SQLException {
    Pipeline movements = givenMovements(30).option("cursor", "modified_at").option("chunk", "10");

    try (OpenTransaction slow =
        new OpenTransaction(source(), "insert into movements values (0, 0, '2022-01-05')")) {
      sync(Steps.afterChunk(1, movements, Steps.INTERRUPT)).failed("interrupted");
      slow.commit();
    }

    sync(movements).warned("resumed");
    assertEqualToSource("movements");
  }

  /** Nothing tells Lockstep that these times are those of Los Angeles. */
  @Test
  void zonelessTimeAheadOfTheWritersClockHidesNoEdit() {
    String now = "(now() at time zone 'America/Los_Angeles')";
    source()
        .execute(
            "create table t (id int primary key, v text, at timestamp)",
            "insert into t values (1, 'old', %1$s - interval '3 days'), (2, 'ahead', %1$s + interval '5 hours')"
                .formatted(now));
    Pipeline t = pipeline("t").option("cursor", "at");
    sync(t).counted(inserted(2));

    source().execute("update t set v = 'new', at = " + now + " where id = 1");

    sync(t).counted(updated(1), unchanged(1));
    assertEqualToSource("t");
  }
}
