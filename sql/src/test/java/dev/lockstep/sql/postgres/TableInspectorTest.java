package dev.lockstep.sql.postgres;

import static dev.lockstep.Finding.Check.CURSOR_INDEXED;
import static dev.lockstep.Finding.Check.KEY_UNIQUE;
import static dev.lockstep.Finding.Level.OK;
import static dev.lockstep.Finding.Level.WARNING;
import static dev.lockstep.testing.contract.Planned.plan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.PostgresServer;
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
            "\\(id\\) was found unique.*\n  sound:\n    strategy: merge\n    key: \\[id]\n    cursor: updated_at")
        .containsPattern("150,000 repeats.*\n  repeated:\n    strategy: replace")
        .containsPattern("96%.*\n  sparse:\n    strategy: replace")
        .containsPattern("9 rows.*\n  small:\n    strategy: replace")
        .doesNotContain(PostgresServer.shared().password());
  }
}
