package dev.lockstep.testing.contract;

import static dev.lockstep.Finding.Check.CURSOR_POPULATED;
import static dev.lockstep.Finding.Check.FOREIGN_WRITES;
import static dev.lockstep.Finding.Check.KEY_NOT_NULL;
import static dev.lockstep.Finding.Check.KEY_UNIQUE;
import static dev.lockstep.Finding.Check.SCHEMA;
import static dev.lockstep.Finding.Level.ERROR;
import static dev.lockstep.Finding.Level.OK;
import static dev.lockstep.Finding.Level.WARNING;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Planned.plan;
import static dev.lockstep.testing.contract.Steps.afterChunk;
import static dev.lockstep.testing.contract.Steps.beforeApplying;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.TableCheck;
import dev.lockstep.testing.StoredState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pre-flight, {@code plan} and {@code init}, none of which writes. */
interface PlanContract extends Scenario {
  @Test
  default void keyWith31583RepeatsIsStoppedBeforeAnyWrite() {
    source()
        .execute(
            "create table vouchers as select i % 8417 as number, i as revision from generate_series(1, 40000) as series(i)");
    Pipeline vouchers =
        pipeline("vouchers")
            .option("key", "number")
            .option("cursor", "revision")
            .option("chunk", "1000");

    plan(vouchers)
        .found(KEY_UNIQUE, ERROR, 31_583, "number", "31,583")
        .found(KEY_NOT_NULL, OK, 0)
        .outcome()
        .failed("not unique");
    sync(afterChunk(1, vouchers, Steps.INTERRUPT)).failed("31,583", "number=");

    assertTables();
    plan(vouchers.option("version", "revision"))
        .found(KEY_UNIQUE, OK, 31_583, "version")
        .outcome()
        .counted(inserted(8417), skipped(31_583));
  }

  @Test
  default void cursorThatIsNullIn96PercentOfRowsIsAWarning() {
    Pipeline movements = givenMovements(142).option("cursor", "modified_at");
    source().execute("update movements set modified_at = null where id > 6");

    plan(movements)
        .found(CURSOR_POPULATED, WARNING, 136, "modified_at", "96%")
        .advised("replace", "142 rows")
        .outcome()
        .counted(inserted(142));

    assertThat(destination().tables()).isEmpty();
    sync(movements).counted(inserted(142)).warned("modified_at", "136");
  }

  @Test
  default void changedKeyIsLookedAtAgain() {
    Pipeline orders = givenSyncedOrders();
    source().execute("update orders set created_at = null where id = 41");

    plan(orders.option("key", "created_at")).found(KEY_NOT_NULL, ERROR, 1, "created_at");
    sync(beforeApplying(orders.option("key", "customer_id"), Steps.INTERRUPT))
        .failed("customer_id=7001");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "replace", "scd2"})
  default void planHasTheCountsOfTheSyncThatFollows(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    plan(orders).outcome().counted(inserted(3));
    sync(orders).counted(inserted(3));
    source()
        .execute(
            "delete from orders where id = 41",
            "alter table orders add column note varchar(9)",
            "update orders set note = 'gift' where id = 42");
    source().execute("insert into orders (id) values (44)");
    List<StoredState> before = destination().states();
    Outcome.Count[] counts = {
      inserted(1), updated(1), unchanged(1), deleted(strategy.equals("merge") ? 0 : 1)
    };

    plan(orders)
        .found(SCHEMA, WARNING, 1, "note")
        .found(FOREIGN_WRITES, OK, 0)
        .outcome()
        .counted(counts);

    assertThat(destination().states()).isEqualTo(before);
    assertThat(destination().columns("orders")).doesNotContain("note");
    assertThat(orders.history(5)).hasSize(1);
    sync(orders).counted(counts);
  }

  @Test
  default void valueThatDoesNotFitIsASchemaError() {
    Pipeline orders = givenOrders().option("columns", "id", "status").option("key", "id");
    destination()
        .execute(
            "create table orders (id integer, status integer)", "insert into orders values (1, 1)");

    plan(orders)
        .found(SCHEMA, ERROR, 1, "status")
        .found(FOREIGN_WRITES, WARNING, 1, "no sync")
        .outcome()
        .failed("status");
  }

  @Test
  default void rowsThatAnotherProgramDeletedAreNoticed() {
    Pipeline orders = givenSyncedOrders();
    addOrder(44, "2025-05-20 09:00:00");
    sync(orders).counted(inserted(1), unchanged(1));
    destination().execute("delete from orders where id = 42");

    plan(orders)
        .found(FOREIGN_WRITES, WARNING, 1, "another program")
        .outcome()
        .counted(unchanged(1));

    repair(orders).counted(inserted(1), unchanged(3));
    plan(orders).found(FOREIGN_WRITES, OK, 0);
  }

  @Test
  default void initPrintsAFileThatRunsAsItIs() throws IOException {
    givenOrders();
    source()
        .execute(
            "create table \"no: key\" (\"null\" integer)",
            "insert into \"no: key\" values (1), (1)");
    String text = pipeline().init();
    Path file = Files.writeString(folder().resolve("lockstep.yaml"), text);

    assertThat(text)
        .contains("# 3 rows.", "strategy: replace")
        .doesNotContainPattern("//\\w+:[^$]");
    Pipeline pipeline = load(file).from(source().url()).option("destination", destination().url());
    assertThat(pipeline.sync().ok()).isTrue();
    assertThat(pipeline.check().tables())
        .map(TableCheck::verdict)
        .containsExactly(TableCheck.Verdict.PASS, TableCheck.Verdict.PASS);
    assertEqualToSource("no: key");
  }
}
