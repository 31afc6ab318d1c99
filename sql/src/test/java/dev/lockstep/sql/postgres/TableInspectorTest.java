package dev.lockstep.sql.postgres;

import static dev.lockstep.Finding.Check.CURSOR_INDEXED;
import static dev.lockstep.Finding.Check.KEY_UNIQUE;
import static dev.lockstep.Finding.Level.OK;
import static dev.lockstep.Finding.Level.WARNING;
import static dev.lockstep.testing.contract.Planned.plan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What {@code plan} and {@code init} learn from a server's catalog and from large tables. */
final class TableInspectorTest extends TwoPostgresDatabases {
  @Test
  void cursorNeedsAnIndexThatStartsWithIt() {
    Pipeline orders = givenOrders().option("cursor", "modified_at");
    source().execute("create index on orders (status, modified_at)");
    plan(orders).found(CURSOR_INDEXED, WARNING, 1, "modified_at");

    source().execute("create index on orders (modified_at, status)");

    plan(orders).found(CURSOR_INDEXED, OK, 0);
  }

  @Test
  void onlyAWholeUniqueIndexSparesTheScan() {
    Pipeline orders = givenOrders().option("key", "status");
    source().execute("create unique index on orders (status) where id > 41");
    plan(orders).found(KEY_UNIQUE, OK, 0, "No row repeats");

    source().execute("create unique index on orders (status)");

    plan(orders).found(KEY_UNIQUE, OK, 0, "constraint");
  }

  @Test
  void initMergesOnlyALargeTableWithAVerifiedKeyAndAPopulatedCursor() {
    source()
        .execute(
            """
        create table sound as select i as id, timestamp '2020-01-01' as updated_at
        from generate_series(1, 300001) as series(i)
        """,
            "create view repeated as select id / 2 as id, updated_at from sound",
            "create view sparse as select id, case when id % 25 = 0 then updated_at end as updated_at from sound",
            "create view small as select * from sound where id < 10");

    String text = pipeline("sound", "repeated", "sparse", "small").init();

    assertThat(text.replaceAll("\n *# ", " "))
        .containsPattern(
            "\\(id\\) was found unique.*\n  sound:\n    strategy: merge\n    key: \\[id]\n    cursor: updated_at\n    deletes: true")
        .containsPattern("150,000 repeats.*\n  repeated:\n    strategy: replace")
        .containsPattern("96%.*\n  sparse:\n    strategy: replace")
        .containsPattern("9 rows.*\n  small:\n    strategy: replace")
        .doesNotContain(PostgresServer.shared().password());
  }

  /** The statistics make the table look large. */
  private static void createLargeTable(TestDatabase database, String name, String key) {
    database.execute(
        "create table %s (id int %s)".formatted(name, key),
        "insert into %s values (1), (2)".formatted(name),
        "analyze " + name,
        "update pg_class set reltuples = 5e6 where relname = '%s'".formatted(name));
  }

  @Test
  void initRecommendsTheBestWayThatTheRoleHasAndWritesNothing() throws IOException {
    PostgresServer server =
        PostgresServer.startAnother("wal_level = logical", "max_wal_senders = 4");
    try {
      PostgresDatabase database = TestDatabase.postgres(server);
      server.createRole("reader");
      createLargeTable(database, "keyed", "primary key");
      createLargeTable(database, "loose", "");
      database.execute(
          "create table small (id int primary key)",
          "grant select on keyed, loose, small to reader");

      String owners = pipeline().from(database.url()).init().replaceAll("\n *# ", " ");
      String readers = pipeline().from(database.urlAs("reader", server.password())).init();

      assertThat(owners)
          .containsPattern(
              "keep its log.*capture drop.*\n  keyed:\n    strategy: merge\n    key: \\[id]\n    capture: log\n About")
          .containsPattern(
              "replica identity.*\n  loose:\n.*\n.*\n    capture: xmin\n    deletes: true")
          .endsWith("  small:\n    strategy: replace\n    key: [id]\n");
      assertThat(readers.replaceAll("\n *# ", " "))
          .containsPattern("REPLICATION.*\n  keyed:\n.*\n.*\n    capture: xmin\n    deletes: true");
      assertThat(
              database.rows(
                  "select slot_name from pg_replication_slots union all select pubname from pg_publication"))
          .isEmpty();
      Path file =
          Files.writeString(
              folder().resolve("lockstep.yaml"),
              readers
                  .replace("${SOURCE_PASSWORD:-}", server.password())
                  .replace("${DESTINATION_PASSWORD:-}", PostgresServer.shared().password()));
      Outcome.sync(load(file).tables("keyed")).counted(Outcome.inserted(2));
    } finally {
      server.stopAndRemove();
    }
  }

  @Test
  void initAdvisesNoDeletesForRowsThatLockstepDidNotWrite() {
    createLargeTable(source(), "t", "primary key, updated_at timestamp default now()");
    destination().execute("create table t as select 7 as id");

    assertThat(pipeline("t").init())
        .contains("cursor: updated_at")
        .doesNotContain("deletes: true", "capture:");
  }

  @Test
  void planAdvisesNoCursorToATableThatCaptures() {
    createLargeTable(source(), "t", "primary key, updated_at timestamp default now()");

    assertThat(
            plan(pipeline("t").option("capture", "xmin"))
                .advised("merge", "xmin")
                .result()
                .reason())
        .doesNotContain("cursor");
  }
}
