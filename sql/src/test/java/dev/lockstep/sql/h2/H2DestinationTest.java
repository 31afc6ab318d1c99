package dev.lockstep.sql.h2;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.connector.FailurePoints;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.Steps;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a destination without locks or temporary tables must do beyond the contract. */
final class H2DestinationTest {
  @TempDir Path folder;
  private TestDatabase source;
  private final TestDatabase destination = TestDatabase.h2();

  @BeforeEach
  void createSource() {
    source = TestDatabase.duckdb(folder);
    source.execute(
        "create table items (id integer primary key, price integer)",
        "insert into items select i, 1 from generate_series(1, 30) as series(i)");
  }

  @AfterEach
  void close() {
    FailurePoints.install(null);
    destination.close();
  }

  private static Pipeline items(String source, String destination) {
    return Pipeline.to(destination).from(source).tables("items").option("strategy", "merge");
  }

  private Pipeline items() {
    return items(source.url(), destination.url());
  }

  /** Syncs from the first URL to the second, and dies with its rows staged. */
  public static void main(String[] urls) {
    Steps.beforeApplying(items(urls[0], urls[1]), () -> Runtime.getRuntime().halt(9)).sync();
  }

  @Test
  void nextRunDropsTheScratchTablesOfAKilledProcess() throws Exception {
    String url = "h2:" + folder.resolve("shop");
    sync(items(source.url(), url)).counted(inserted(30));
    source.execute("insert into items values (31, 1)");
    Process killed =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName(),
                source.url(),
                url)
            .redirectErrorStream(true)
            .start();
    String output = new String(killed.getInputStream().readAllBytes(), UTF_8);
    assertThat(killed.waitFor()).as(output).isEqualTo(9);
    assertThat(scratchTables(url)).isPositive();

    sync(items(source.url(), url)).counted(inserted(1), Outcome.unchanged(30));

    assertThat(scratchTables(url)).isZero();
  }

  private static int scratchTables(String url) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:" + url + ";DATABASE_TO_LOWER=TRUE");
        Statement statement = connection.createStatement();
        ResultSet result =
            statement.executeQuery(
                "select count(*) from information_schema.tables where table_name like '_lockstep_scratch%'")) {
      result.next();
      return result.getInt(1);
    }
  }

  @Test
  void scratchTableIsMadeWithoutCommittingTheOpenTransaction() {
    destination.execute("create table kept (id integer)");
    try (H2Engine engine = H2Engine.open(destination.url().substring("h2:".length()))) {
      engine.beginTransaction();
      engine.execute("insert into kept values (1)");

      String first = engine.scratch("_lockstep_copy", "select * from kept");
      String second = engine.scratch("_lockstep_copy", "select id + 1 as id from " + first);

      assertThat(engine.texts("select id from " + second)).containsExactly("2");
      assertThat(destination.rows("select * from kept")).isEmpty();
    }
    assertThat(destination.tables()).containsExactly("kept");
  }

  /**
   * Two runs begin from the same state. The slow one makes its hidden table only when the other has
   * committed a chunk, or has committed all rows and not yet renamed their table.
   */
  @ParameterizedTest
  @CsvSource({"chunk, 10, BEGIN", "chunk, 10, RENAME", "delete_when, price < 0, RENAME"})
  void loserOfAFirstLoadLeavesTheWinnersRowsAlone(String option, String value, String afterCommit) {
    Pipeline items = items().option(option, value);
    sync(items().option("destination_table", "other")).counted(inserted(30));
    TakingTurns turns = new TakingTurns();
    FailurePoints.install(turns);

    Supplier<Outcome> slow = turns.syncUntil(items, "BEGIN");
    Supplier<Outcome> winner = turns.syncUntil(items, "COMMIT", afterCommit);
    slow.get().failed(TakingTurns.NO_RETRY);
    winner.get().succeeded();

    assertThat(destination.rows("select count(*), count(distinct id) from items"))
        .containsExactly("30|30");
    assertThat(destination.tables()).noneMatch(name -> name.startsWith("_lockstep_load"));
  }

  @Test
  void runThatFindsCommittedRowsUnderTheirHiddenNamePublishesThem() {
    sync(items().option("destination_table", "other")).counted(inserted(30));
    TakingTurns turns = new TakingTurns();
    FailurePoints.install(turns);

    Supplier<Outcome> first = turns.syncUntil(items(), "RENAME");
    sync(items()).counted(Outcome.unchanged(30));

    first.get().counted(inserted(30));
    assertThat(destination.rows("select count(*) from items")).containsExactly("30");
  }
}
