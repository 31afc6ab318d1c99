package dev.lockstep.sql.postgres.capture;

import static dev.lockstep.testing.contract.Outcome.assertWrongUsage;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.Finding;
import dev.lockstep.Pipeline;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.contract.Planned;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rights that capture needs, and the commands that make and remove its objects. */
final class SetupTest extends CapturedPostgres {
  private Pipeline asReader(String role) {
    PostgresServer.shared().createRole(role);
    source()
        .execute(
            "create table orders (id integer primary key, status text, secret text)",
            "insert into orders values (1, 'a'), (2, 'b')",
            "grant select (id, status) on orders to " + role);
    return captured("orders")
        .option("exclude_columns", "secret")
        .from(((PostgresDatabase) source()).urlAs(role, PostgresServer.shared().password()));
  }

  @Test
  void planNamesEachMissingRightAndTheAdministratorsSqlGrantsThem() {
    Pipeline orders = asReader("capture_reader");

    Planned.plan(orders)
        .found(
            Finding.Check.CAPTURE,
            Finding.Level.ERROR,
            3,
            "REPLICATION",
            "CREATE on the database",
            "owner of");
    sync(orders).failed("REPLICATION", "capture setup --sql");
    List<String> sql = orders.captureSetupSql();
    assertThat(source().rows("select pubname from pg_publication")).isEmpty();
    assertThat(slots("slot_name")).isEmpty();

    source().execute(sql.toArray(new String[0]));

    assertThat(orders.captureSetupSql()).isEmpty();
    Planned.plan(orders)
        .found(Finding.Check.CAPTURE, Finding.Level.WARNING, 1, "max_slot_wal_keep_size");
    sync(orders).counted(inserted(2));
    source().execute("delete from orders where id = 1");
    Planned.plan(orders).outcome().counted(deleted(1));
    sync(orders).counted(deleted(1)).didNotWarn();
  }

  @Test
  void roleThatCannotUnpublishSaysHow() {
    Pipeline orders = asReader("capture_guest");
    source().execute(orders.captureSetupSql().toArray(new String[0]));
    sync(orders).counted(inserted(2));
    source().execute("alter table orders drop constraint orders_pkey");

    sync(orders).succeeded().warned("ALTER PUBLICATION", "DROP TABLE");
    assertThatThrownBy(orders::dropCapture).hasMessageContaining("DROP PUBLICATION");
    assertThat(slots("slot_name")).isEmpty();
  }

  @Test
  void dropRemovesOneTableOrEverythingWithoutTheDestination() {
    source()
        .execute(
            "create table orders (id integer primary key)",
            "create table users (id integer primary key)",
            "create table notes (id integer primary key)");
    Path gone = folder().resolve("gone.duckdb");
    Pipeline pipeline = Pipeline.to("duckdb:" + gone).from(source().url());
    assertThat(pipeline.setUpCapture()).containsExactly("notes", "orders", "users");

    assertThat(pipeline.tables("users").dropCapture()).hasSize(1);
    assertThat(pipeline.tables("users").dropCapture()).isEmpty();
    assertThat(published()).containsExactly("notes", "orders");

    assertThat(pipeline.dropCapture()).hasSize(2);
    assertThat(pipeline.dropCapture()).isEmpty();
    assertThat(slots("slot_name")).isEmpty();
    assertThat(source().rows("select pubname from pg_publication")).isEmpty();
    assertThat(gone).doesNotExist();
  }

  @Test
  void tableThatStopsCapturingIsToldToDropItsSlot() {
    givenCaptured("orders");

    sync(pipeline("orders")).warned("capture drop --capture-name " + slots("slot_name").get(0));

    sync(pipeline("orders")).didNotWarn();
  }

  @Test
  void slotOfAnotherProgramIsLeftAlone() {
    source()
        .execute(
            "create table orders (id integer primary key)",
            "select pg_create_logical_replication_slot('theirs', 'test_decoding')");
    Pipeline orders = captured("orders").option("capture_name", "theirs");

    sync(orders).failed("theirs", "capture_name");
    assertThatThrownBy(orders::dropCapture).hasMessageContaining("another program");

    assertThat(slots("slot_name")).containsExactly("theirs");
  }

  @Test
  void optionsThatContradictCaptureAreRefused() {
    Pipeline orders = captured("orders");

    assertWrongUsage(orders.option("cursor", "id")::sync, "capture", "cursor");
    assertWrongUsage(orders.option("query", "select 1")::sync, "capture", "query");
    assertWrongUsage(orders.option("strategy", "append")::sync, "capture", "append");
    assertWrongUsage(() -> orders.option("capture_name", "a'b"), "capture_name");
  }
}
