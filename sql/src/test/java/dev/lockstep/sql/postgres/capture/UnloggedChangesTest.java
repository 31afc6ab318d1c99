package dev.lockstep.sql.postgres.capture;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that the log does not name by key, each of which must lead to a complete read. */
final class UnloggedChangesTest extends CapturedPostgres {
  @Test
  void truncateNeedsAllowShrink() {
    Pipeline orders = givenCaptured("orders");
    source().execute("truncate orders");

    sync(orders).failed("allow_shrink");
    sync(orders.option("allow_shrink", "true")).counted(deleted(3)).warned(WHOLE, "truncated");
    sync(orders).counted().didNotWarn();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alter table orders alter status type text using upper(status)",
        "alter table orders drop status; alter table orders add status text default 'new'",
        "create table next (like orders including all); insert into next select id, 'new' from orders; drop table orders; alter table next rename to orders",
        "alter publication feed drop table orders; update orders set status = 'new'; alter publication feed add table orders",
        "alter publication feed set (publish = 'insert'); update orders set status = 'new'; alter publication feed set (publish = 'insert, update, delete, truncate')",
        "drop publication feed; update orders set status = 'new'",
        "drop publication feed; update orders set status = 'new'; create publication feed for table orders with (publish_via_partition_root)"
      })
  void changeThatLogsNoRowIsFound(String change) {
    source()
        .execute(
            "create table orders (id integer primary key, status text)",
            "insert into orders values (1, 'a'), (2, 'b')");
    Pipeline orders = captured("orders").option("capture_name", "feed");
    sync(orders).counted(inserted(2));
    source().execute(change.split("; "));

    sync(orders).counted(updated(2)).warned(WHOLE);

    assertEqualToSource("orders");
    source().execute("delete from orders where id = 1");
    sync(orders).counted(deleted(1)).didNotWarn();
  }

  @Test
  void renamedEnumLabelIsFound() {
    source()
        .execute(
            "create type mood as enum ('sad', 'ok')",
            "create table people (id integer primary key, mood mood)",
            "insert into people values (1, 'sad'), (2, 'ok')");
    sync(captured("people")).counted(inserted(2));
    source().execute("alter type mood rename value 'ok' to 'fine'");

    sync(captured("people")).counted(updated(1), unchanged(1)).warned(WHOLE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "create table high (like events including all); insert into high values (25, 1); alter table events attach partition high for values from (20) to (30)",
        "alter table events detach partition middle",
        "truncate middle",
        "drop table middle",
        "alter table events detach partition middle; update middle set n = 9; alter table events attach partition middle for values from (10) to (20)"
      })
  void changeOfPartitionsIsFound(String change) {
    source()
        .execute(
            "create table events (id integer primary key, n integer) partition by range (id)",
            "create table low partition of events for values from (0) to (10)",
            "create table middle partition of events for values from (10) to (20)",
            "insert into events values (1, 1), (2, 1), (15, 1)");
    sync(captured("events")).counted(inserted(3));
    source().execute(change.split("; "));

    sync(captured("events")).succeeded().warned(WHOLE);

    assertEqualToSource("events");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          create table t (id integer, n integer)                                                       | no key
          create table t (id integer, n integer, k integer generated always as (id) stored primary key) | generated
          create table t (id integer primary key deferrable, n integer)                                | replica identity
          create table t (id integer primary key, n integer); alter table t replica identity nothing   | replica identity
          create unlogged table t (id integer primary key, n integer)                                  | unlogged
          create table t (id integer primary key, n integer); create table child () inherits (t)       | inherit
          """)
  void tableThatTheLogCannotNameIsReadWholeAndNeverPublished(String ddl, String cause) {
    givenCaptured("orders");
    source().execute(ddl.split("; "));
    source().execute("insert into t values (1, 1), (2, 2), (3, 3)");
    sync(captured("t")).counted(inserted(3)).warned(WHOLE, cause);

    source().execute("update t set n = 9 where id = 1", "delete from t where id = 2");
    sync(captured("t")).succeeded().warned(WHOLE, cause);

    assertEqualToSource("t");
    assertThat(published()).containsExactly("orders");
    assertThat(statusOf(captured("t")).capture()).isNull();
  }

  @Test
  void keyOutsideTheReplicaIdentityIsNotPublished() {
    source()
        .execute(
            "create table users (id integer primary key, email text)",
            "insert into users values (1, 'a')");

    sync(captured("users").option("key", "email"))
        .counted(inserted(1))
        .warned(WHOLE, "email", "replica identity");

    assertThat(published()).isEmpty();
    assertThat(slots("slot_name")).isEmpty();
  }

  @Test
  void tableThatLosesItsPrimaryKeyIsUnpublishedEvenIfAnotherTableIsSynced() {
    Pipeline orders = givenCaptured("orders");
    Pipeline users = givenCaptured("users");
    source().execute("alter table orders drop constraint orders_pkey");

    sync(users).counted().warned("orders", "taken out of the publication");

    source().execute("update orders set status = 'new' where id = 1");
    sync(orders).counted(updated(1), unchanged(2)).warned(WHOLE);
    assertThat(published()).containsExactly("users");
  }

  @Test
  void changeUnderAnotherReplicaIdentityIsFound() {
    source()
        .execute(
            "create table users (id integer primary key, email text not null unique)",
            "insert into users values (1, 'a'), (2, 'b'), (3, 'c')");
    sync(captured("users")).counted(inserted(3));
    source()
        .execute(
            "alter table users replica identity using index users_email_key",
            "update users set id = 9 where id = 1",
            "alter table users replica identity default");

    sync(captured("users"))
        .counted(inserted(1), deleted(1), unchanged(2))
        .warned(WHOLE, "without a whole key");
  }

  @Test
  void viewIsRefused() {
    source().execute("create table t (id integer primary key)", "create view v as select * from t");

    sync(captured("v").option("key", "id")).failed("capture needs a table", "view");
  }
}
