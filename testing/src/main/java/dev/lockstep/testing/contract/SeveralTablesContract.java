package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lockstep.Pipeline;
import dev.lockstep.RunResult;
import dev.lockstep.SyncResult;
import dev.lockstep.SyncResult.Status;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** Runs of several tables: selection, threads, order, and one table's failure. */
interface SeveralTablesContract extends Scenario {
  private void givenTables(String... names) {
    for (String name : names) {
      source()
          .execute(
              "create table " + name + " (id integer primary key)",
              "insert into " + name + " values (1), (2)");
    }
  }

  private Pipeline givenFile(String tables) throws IOException {
    String endpoints =
        "source: '%s'\ndestination: '%s'\ntables:\n".formatted(source().url(), destination().url());
    return load(Files.writeString(folder().resolve("lockstep.yaml"), endpoints + tables.indent(2)));
  }

  @Test
  default void wildcardTablesLoadAtOnceIntoAFreshDestination() {
    givenTables("dim_a", "dim_b", "dim_c", "dim_d", "dim_old", "fact");
    Pipeline dimensions = pipeline("dim_*").exclude("*_old").threads(4);

    assertThat(dimensions.sync().tables())
        .hasSize(4)
        .allSatisfy(table -> Outcome.of(table).counted(inserted(2)));
    assertThat(dimensions.sync().tables())
        .hasSize(4)
        .allSatisfy(table -> Outcome.of(table).counted(unchanged(2)));

    assertTables("dim_a", "dim_b", "dim_c", "dim_d");
  }

  @Test
  default void failedTableStopsOnlyThoseThatComeAfterIt() throws IOException {
    givenTables("dependent", "unrelated");

    RunResult run =
        givenFile(
                """
                missing:
                dependent: {after: [missing]}
                unrelated:
                """)
            .sync();

    assertThat(run.ok()).isFalse();
    assertThat(run.tables())
        .extracting(SyncResult::table, SyncResult::status)
        .containsExactly(
            tuple("missing", Status.FAILED),
            tuple("dependent", Status.FAILED),
            tuple("unrelated", Status.OK));
    Outcome.of(run.tables().get(1)).failed("missing");
    assertTables("unrelated");
  }

  @Test
  default void tableWaitsForTheOneItComesAfter() throws IOException {
    givenTables("base");
    Pipeline pipeline =
        givenFile(
            """
            total:
              source: '%s'
              query: select count(*) as n from base
              after: [base]
            base:
            """
                .formatted(destination().url()));

    assertThat(pipeline.threads(2).sync().tables())
        .hasSize(2)
        .allSatisfy(table -> Outcome.of(table).succeeded());

    assertRows("select n from total", "2");
  }
}
