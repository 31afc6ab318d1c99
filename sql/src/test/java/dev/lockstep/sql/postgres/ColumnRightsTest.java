package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.contract.Checked;
import org.junit.jupiter.api.Test;

/** A reader who has been granted some of a table's columns. */
final class ColumnRightsTest extends TwoPostgresDatabases {
  @Test
  void planSyncAndCheckReadOnlyTheCursorAndTheChosenColumns() {
    source()
        .execute(
            "create table t (id int, v text, ssn text unique, updated_by_hr timestamp, at timestamp)",
            "insert into t values (1, 'a', 'x', null, '2025-05-01'), (2, 'b', 'y', null, '2025-05-02')",
            "create role some_columns",
            "grant select (id, v, at) on t to some_columns");
    Pipeline whole =
        pipeline("t")
            .from(source().url() + "?options=-c%20role=some_columns")
            .option("columns", "id", "v");
    Pipeline merged = whole.option("key", "id").option("cursor", "at");

    assertThat(whole.plan().tables().get(0).result().inserted()).isEqualTo(2);
    assertThat(merged.plan().tables().get(0).result().inserted()).isEqualTo(2);
    sync(merged).counted(inserted(2));
    Checked.check(merged).passed();
    sync(merged.option("columns", "id", "ssn")).failed("permission denied");
  }
}
