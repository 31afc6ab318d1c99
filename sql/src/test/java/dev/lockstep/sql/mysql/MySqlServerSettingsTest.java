package dev.lockstep.sql.mysql;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.MariaDbDatabase;
import dev.lockstep.testing.OpenTransaction;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Steps;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings that hosted and replicated servers often have. */
final class MySqlServerSettingsTest extends TwoDatabases {
  private final List<String> changedSettings = new ArrayList<>();

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.mariadb();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.mariadb();
  }

  @AfterEach
  void restoreSettings() {
    changedSettings.forEach(name -> server().executeOwn("set global " + name + " = default"));
  }

  private MariaDbDatabase server() {
    return (MariaDbDatabase) destination();
  }

  private void setGlobal(String name, String value) {
    server().executeOwn("set global " + name + " = " + value);
    changedSettings.add(name);
  }

  private List<String> primaryKeySettings() {
    return server().isMariaDb()
        ? List.of("innodb_force_primary_key")
        : List.of("sql_require_primary_key", "sql_generate_invisible_primary_key");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "scd2"})
  void keyedTableLoadsWherePrimaryKeysAreRequired(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    for (String setting : primaryKeySettings()) {
      setGlobal(setting, "on");
      Pipeline copy = orders.option("destination_table", setting);
      sync(copy).counted(inserted(3));
      changeOrder(42, setting.substring(0, 12), "2025-05-20 08:00:00");

      sync(copy).counted(updated(1), unchanged(2));

      Checked.check(copy).passed();
      assertThat(destination().primaryKey(setting)).startsWith("id");
      assertThat(destination().columns(setting)).doesNotContain(PrimaryKey.LOAD_ORDER, "my_row_id");
      setGlobal(setting, "off");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "on"})
  void snapshotFromTheMiddleOfAFirstLoadCannotReadTheNewTable(String requiresKeys)
      throws SQLException {
    source().execute("create table t (stamp int)", "insert into t values (1), (2), (3)");
    setGlobal(primaryKeySettings().get(0), requiresKeys);
    Pipeline chunks =
        pipeline("t").option("strategy", "append").option("cursor", "stamp").option("chunk", "1");
    try (OpenTransaction reader = new OpenTransaction(destination())) {
      Runnable begin =
          () ->
              assertThatCode(() -> reader.execute("start transaction with consistent snapshot"))
                  .doesNotThrowAnyException();

      sync(Steps.afterChunk(1, chunks, begin)).counted(inserted(3));

      assertThatCode(() -> reader.execute("select * from t"))
          .hasMessageContaining("Table definition has changed");
    }
  }

  /** With {@code on_bad_value}, the merge creates the table; without, a first load does. */
  @ParameterizedTest
  @ValueSource(strings = {"fail", "quarantine"})
  void keylessTableLoadsWherePrimaryKeysAreRequired(String onBadValue) {
    source().execute("create table t (my_row_id int, v text)");
    for (String setting : primaryKeySettings()) {
      setGlobal(setting, "on");
      refill("t", "(1, 'a'), (1, 'a'), (2, 'b')");
      Pipeline copy =
          pipeline("t").option("destination_table", setting).option("on_bad_value", onBadValue);
      sync(copy).counted(inserted(3));
      refill("t", "(1, 'a'), (2, 'b'), (3, 'c')");

      sync(copy).counted(inserted(1), unchanged(2), deleted(1)).didNotWarn();

      assertRows("select * from " + setting, "1|a", "2|b", "3|c");
      sync(toDestination()
              .from(destination().url())
              .tables(setting)
              .option("destination_table", "again_" + setting))
          .counted(inserted(3));
      setGlobal(setting, "off");
    }
  }

  @Test
  void slowReadOutlastsTheServersStatementTimeout() {
    server().executeOwn("create view slow as select 1 as id, sleep(0.3) as interrupted");
    if (server().isMariaDb()) {
      setGlobal("max_statement_time", "0.2");
    } else {
      setGlobal("max_execution_time", "200");
    }

    sync(toDestination().from(server().url()).tables("slow").option("destination_table", "t"))
        .counted(inserted(1));

    assertRows("select * from t", "1|0");
  }

  @Test
  void writerOutlastsTheServersIdleTimeouts() {
    source().execute("create view slow as select 1 as id, sleep(1.2) as interrupted");
    setGlobal("net_read_timeout", "1");
    setGlobal("wait_timeout", "1");
    if (server().isMariaDb()) {
      setGlobal("idle_transaction_timeout", "1");
    }

    sync(pipeline("slow")).counted(inserted(1)).didNotWarn();
  }
}
