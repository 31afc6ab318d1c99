package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.heal;
import static dev.lockstep.testing.contract.Checked.healed;
import static dev.lockstep.testing.contract.Checked.missing;
import static dev.lockstep.testing.contract.Checked.orphans;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.rejected;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** Options that disagree with the last sync's delete nothing. */
interface DeleteGuardContract extends Scenario {
  @Test
  @EveryBuild
  default void healWaitsForASyncUnderItsDefinition() {
    Pipeline orders = givenOrders().option("key", "id");
    sync(orders).counted(inserted(3));
    Pipeline fewer = orders.option("where", "id <= 42");

    heal(fewer).failed(orphans(1)).warned("Not healed", "where");
    repair(fewer).failed("other options", "where");
    assertEqualToSource("orders");

    sync(fewer).counted(unchanged(2));
    heal(fewer).passed(healed(1));
  }

  @Test
  default void healNeedsNoOptionThatOnlyFindsChangesOrSpellsOutTheKey() {
    givenSyncedOrders();
    source().execute("delete from orders where id = 41");

    heal(pipeline("orders").option("key", "id")).passed(healed(1));
  }

  @Test
  @EveryBuild
  default void anotherSourceTableIsRefusedUntilTheStateIsReset() {
    sync(givenOrders()).counted(inserted(3));
    source().execute("create table others as select * from orders where id = 41");
    Pipeline others = pipeline("others").option("destination_table", "orders");

    sync(others).failed("different source table", "state reset");
    repair(others).failed("different source table");
    assertEqualToSource("orders");

    others.resetState();
    sync(others).counted(unchanged(1), deleted(2));
  }

  @Test
  default void replaceIsRememberedBesideAKeyOnlyIfItWasChosen() {
    Pipeline orders = givenOrders();
    sync(orders).usedStrategy("replace");
    source().execute("delete from orders where id = 41");

    sync(orders.option("key", "id")).usedStrategy("merge").counted(unchanged(2));
    sync(orders).usedStrategy("merge").counted(unchanged(2));

    sync(orders.option("strategy", "replace")).counted(unchanged(2), deleted(1));
    sync(orders).usedStrategy("replace");
    sync(orders.option("key", "id")).usedStrategy("replace");
  }

  @Test
  default void keylessReadWithAQuarantinedRowDeletesNothing() {
    source()
        .execute(
            "create table t (id integer, n varchar(9))", "insert into t values (1, '1'), (2, '2')");
    Pipeline t = pipeline("t").option("types", "n=integer").option("on_bad_value", "quarantine");
    sync(t).counted(inserted(2));
    source().execute("update t set n = 'x' where id = 1");

    sync(t).counted(unchanged(1), rejected(1));
    heal(t).failed(missing(1));
    repair(t).succeeded();

    assertRows("select * from t", "1|1", "2|2");
  }
}
