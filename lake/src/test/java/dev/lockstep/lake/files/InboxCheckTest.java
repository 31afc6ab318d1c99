package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.duplicates;
import static dev.lockstep.testing.contract.Checked.heal;
import static dev.lockstep.testing.contract.Checked.healed;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Checks of a source of files, and its bad values. */
final class InboxCheckTest extends Inbox {
  @Test
  void archivedInboxHasNoOrphansAndLosesNoRow() throws IOException {
    write("orders/monday.csv", "id,status\n41,paid\n42,pending\n");
    Pipeline orders =
        table("orders")
            .option("key", "id")
            .option("allow_shrink", "true")
            .option("archive", inbox.resolveSibling("archive").toString());
    sync(orders).counted(inserted(2));

    heal(orders).passed();
    repair(orders).counted();

    assertRows("select id from orders", "41", "42");
  }

  @Test
  void unloadedFileIsPendingUntilMaxLagHasPassed() throws IOException {
    write("orders/monday.csv", "id,status\n41,paid\n42,pending\n");
    Pipeline orders = table("orders").option("key", "id");
    sync(orders).counted(inserted(2));
    write("orders/tuesday.csv", "id,status\n42,paid\n43,new\n");

    assertThat(heal(orders).waits(pending(2)).warned("tuesday.csv").result().unloadedFiles())
        .isEqualTo(1);
    check(orders.option("max_lag", "0s")).failed(pending(2)).warned("max_lag");

    sync(orders).succeeded();
    check(orders.option("max_lag", "0s")).passed();
  }

  @Test
  void keyThatIsStoredTwiceFailsWithNoFileToCompare() throws IOException {
    destination.execute("create table orders (id bigint, status varchar)");
    write("orders/monday.csv", "id,status\n41,paid\n42,pending\n");
    Pipeline orders = table("orders").option("key", "id");
    sync(orders).counted(inserted(2));

    destination.execute("insert into orders values (42, 'copy')");

    check(orders).failed(duplicates(1)).sampled("duplicate id=42");
  }

  @Test
  void fileThatHoldsTheWholeTableIsComparedAndHealed() throws IOException {
    write("orders.csv", "id,status\n41,paid\n42,pending\n43,new\n");
    Pipeline orders =
        table("orders").option("key", "id").option("cursor", "id").option("changes", "false");
    sync(orders).counted(inserted(3));

    write("orders.csv", "id,status\n42,paid\n43,new\n");

    heal(orders).failed(healed(1), stale(1));
    assertRows("select id from orders", "42", "43");
  }

  @Test
  void strayWordDoesNotKeepTheOtherValuesOut() throws IOException {
    write("stock/monday.csv", "id,units\n1,5\n");
    Pipeline stock = table("stock").option("key", "id");
    sync(stock).counted(inserted(1));
    write("stock/tuesday.csv", "id,units\n2,1.5\n3,2.75\n4,n/a\n");

    sync(stock).failed("n/a", "id=4");
    sync(stock.option("on_bad_value", "set_null")).counted(inserted(3), Outcome.nulled(1));

    assertRows("select units from stock", "5.00", "1.50", "2.75", "NULL");
  }
}
