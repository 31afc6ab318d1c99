package dev.lockstep.warehouse.motherduck;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.TwoDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is particular to MotherDuck, on its stand-in. */
final class MotherDuckTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return MotherDuckDatabase.standIn(folder);
  }

  @Test
  void urlWithoutATokenIsRefusedBeforeAnyConnection() {
    assumeTrue(
        System.getenv("motherduck_token") == null && System.getenv("MOTHERDUCK_TOKEN") == null);
    givenOrders();

    assertThat(
            Pipeline.to("localmd:nowhere")
                .from(source().url())
                .tables("orders")
                .sync()
                .tables()
                .get(0)
                .error())
        .contains("md:nowhere needs an access token");
  }

  @ParameterizedTest
  @CsvSource({
    "timestamp, -infinity, infinity",
    "timestamp_ns, 2025-05-20 08:00:00.000000001, 2025-05-20 08:00:00.000000002",
    "date, 0044-03-15 (BC), 12000-01-01",
    "hugeint, -99999999999999999999, 99999999999999999999"
  })
  void rowsAtTheBoundsOfAKeyAreFoundAgain(String type, String lowest, String highest) {
    source()
        .execute(
            "create table ends (id " + type + " primary key, n integer)",
            "insert into ends values ('%s', 1), ('%s', 1)".formatted(lowest, highest));
    Pipeline ends = pipeline("ends").option("cursor", "n");
    sync(ends).counted(inserted(2));

    sync(ends).counted(unchanged(2));
  }

  @Test
  void wrongUrlIsShownWithoutItsToken() {
    assertThatThrownBy(
            () ->
                MotherDuckAddress.of(
                    Endpoint.parse("md:shop?motherduck_token=hunter2&scheme=raw", folder())))
        .hasMessageContaining("md:DATABASE")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void eachTokenHasItsOwnSessionAndIsNotInThePath() {
    UnaryOperator<String> path = token -> new MotherDuckAddress("shop", "", token).driverPath();

    assertThat(path.apply("hunter2"))
        .contains("session_name=", "dbinstance_inactivity_ttl=0s")
        .doesNotContain("hunter2")
        .isEqualTo(path.apply("hunter2"))
        .isNotEqualTo(path.apply("hunter3"));
  }

  @Test
  void failedSignInBlamesNoRowAndShowsNoToken() throws IOException {
    givenOrders();
    LocalMotherDuck.FILES.put("broken", Files.writeString(folder().resolve("hunter2"), "no"));
    Pipeline orders =
        Pipeline.to("localmd:broken?motherduck_token=hunter2")
            .from(source().url())
            .tables("orders");

    String error = sync(orders).failed("md:broken", "Check the access token").result().error();

    assertThat(error).doesNotContain("hunter2");
  }

  @Test
  void resetRecoversFromAMissingListOfFiles() throws IOException {
    Path inbox = Files.createDirectories(folder().resolve("inbox/stock"));
    Files.writeString(inbox.resolve("1.csv"), "sku,seq,op\n1,1,I\n2,1,D\n");
    Pipeline stock =
        toDestination()
            .from(inbox.getParent().toString())
            .tables("stock")
            .option("strategy", "merge")
            .option("key", "sku")
            .option("version", "seq")
            .option("delete_when", "op = 'D'");
    sync(stock).succeeded();
    destination().tables().stream()
        .filter(name -> name.matches("_lockstep_(files|deleted)_.*"))
        .forEach(name -> destination().execute("drop table " + name));
    sync(stock).failed("state reset");

    stock.resetState();

    sync(stock).succeeded();
    assertRows("select sku from stock", "1");
  }

  @Test
  void valuesThatParquetLacksArriveAndComeBackUnchanged() {
    source()
        .execute(
            "create table odd (id integer primary key, span interval, big hugeint, due timestamp, cell struct(a interval, b double[]), tag uuid)",
            "insert into odd values (1, '1 month 0.000001 seconds', 170141183460469231731687303715884105727, 'infinity', {a: '0.000007 seconds', b: ['NaN', '0.1']}, '00000000-0000-0000-0000-00000000000a')");
    TestDatabase back = anotherSource();

    sync(pipeline("odd")).counted(inserted(1));
    sync(pipeline("odd")).counted(unchanged(1));
    sync(Pipeline.to(back.url()).from(destination().url()).tables("odd")).counted(inserted(1));

    assertEqualToSource("odd");
    assertThat(back.rows("from odd")).isEqualTo(source().rows("from odd"));
  }

  @Test
  void queryModelRunsInsideTheDatabase() {
    destination()
        .execute(
            "create table lines (id integer, n integer)",
            "insert into lines values (1, 5), (1, 6)");
    Pipeline totals =
        toDestination()
            .from(destination().url())
            .tables("totals")
            .option("key", "id")
            .option("query", "select id, max(n) as n from lines group by id");

    sync(totals).counted(inserted(1));

    assertRows("select * from totals", "1|6");
    Checked.check(totals).passed();
  }

  @Test
  void onlyScratchTablesFromOverADayAgoAreDropped() {
    String recent =
        "_lockstep_scratch_" + Instant.now().minusSeconds(3600).toEpochMilli() + "_ab_0";
    Pipeline orders = givenSyncedOrders();
    destination()
        .execute(
            "create table _lockstep_scratch_1700000000000_ab_0 (n integer)",
            "create table " + recent + " (n integer)");

    sync(orders).succeeded();

    assertThat(destination().tables())
        .filteredOn(name -> name.contains("scratch"))
        .containsExactly(recent);
    destination().execute("drop table " + recent);
  }
}
