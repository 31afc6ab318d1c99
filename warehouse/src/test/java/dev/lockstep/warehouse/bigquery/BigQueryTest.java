package dev.lockstep.warehouse.bigquery;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.engine.Rows;
import dev.lockstep.run.BilledBytes;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.Proxies;
import dev.lockstep.testing.TakesTurns;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to BigQuery: jobs, costs, and the tables that it refuses. */
@TakesTurns
final class BigQueryTest extends TwoDatabases {
  private final FakeBigQuery service = new FakeBigQuery();

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return BigQueryDatabase.on(service, "shop");
  }

  private void patch(String table, String option, Object value) {
    service.tables.compute(
        "shop." + table, (name, stored) -> stored.patched(Collections.singletonMap(option, value)));
  }

  private List<String> jobsOf(Runnable work) {
    service.started.clear();
    work.run();
    return List.copyOf(service.started);
  }

  @Test
  void syncThatHasNothingToDoStartsNoJobUntilTheTableMayHaveChanged() {
    Pipeline orders = givenSyncedOrders();
    Runnable idle = () -> sync(orders).counted(unchanged(1));
    long billed = BilledBytes.total().orElseThrow();
    assertThat(jobsOf(idle)).isNotEmpty();
    assertThat(BilledBytes.total().orElseThrow())
        .isGreaterThanOrEqualTo(billed + FakeBigQuery.LEAST_BILLED);

    assertThat(jobsOf(idle)).isEmpty();

    destination().execute("update orders set status = 'lost' where id = 43");
    sync(orders).succeeded();
    assertOrders("41|paid", "42|pending", "43|shipped");
    patch("orders", "streamingBuffer", Map.of("estimatedRows", "1"));
    idle.run();
    assertThat(jobsOf(idle)).isNotEmpty();
  }

  @Test
  void changeReadsOnlyTheRangeOfItsKeysAndLeavesNoScratchTable() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    List<String> jobs = jobsOf(() -> sync(orders).counted(updated(1), unchanged(1)));

    assertThat(service.tables.get("shop.orders").options())
        .containsEntry("clustering", Map.of("fields", List.of("id")));
    assertThat(jobs).anyMatch(sql -> sql.contains("`id` BETWEEN 42 AND 43"));
    assertThat(jobs.get(jobs.size() - 1))
        .containsPattern("DELETE FROM \\S+orders` WHERE \\(+`id` BETWEEN 42 AND 42");
    assertThat(jobs)
        .filteredOn(sql -> sql.startsWith("CREATE"))
        .isNotEmpty()
        .allMatch(sql -> sql.contains("expiration_timestamp"));
    assertThat(destination().tables()).noneMatch(table -> table.contains("scratch"));
  }

  @Test
  void boundsOfAPartitionColumnKeepItsNulls() {
    String visits = "create table visits (seen timestamp, n integer)";
    source().execute(visits, "insert into visits values (null, 1), ('2025-05-01 09:00:00.5', 2)");
    destination()
        .execute(visits, "insert into visits values (null, 1), ('2025-05-01 09:00:00.5', 2)");
    patch("visits", "timePartitioning", Map.of("type", "DAY", "field", "seen"));
    Pipeline appended = pipeline("visits").option("strategy", "append").option("cursor", "seen");
    sync(appended).counted(unchanged(2));

    List<String> jobs = jobsOf(() -> sync(appended).counted(unchanged(2)));

    assertThat(jobs)
        .anyMatch(sql -> sql.contains("`seen` BETWEEN DATETIME '2025-05-01 09:00:00.5' AND"));
  }

  @ParameterizedTest
  @CsvSource({
    "timestamptz, TIMESTAMP '2025-05-02 00:00:00' AND TIMESTAMP '2025-05-03 23:59:59.999999'",
    "date, DATE '2025-05-02' AND DATE '2025-05-03'"
  })
  void largePartitionedTableIsComparedAndChangedOnlyWhereItsKeysLie(String type, String days) {
    String[] visits = {
      "create table visits (code text, n integer, seen " + type + ")",
      "insert into visits values ('a', 1, '2025-05-01'), ('b', 2, '2025-05-02'), ('c', 3, '2025-05-03'), ('d', 4, null)"
    };
    source().execute(visits);
    destination().execute(visits);
    patch("visits", "timePartitioning", Map.of("type", "DAY", "field", "seen"));
    patch("visits", "numBytes", "900000000");
    Pipeline merged = pipeline("visits").option("key", "code").option("cursor", "n");
    sync(merged).counted(unchanged(4));
    source().execute("update visits set n = n + 10, seen = '2025-06-01' where code <> 'a'");

    List<String> jobs = jobsOf(() -> sync(merged).counted(updated(3)));

    assertThat(jobs)
        .filteredOn(sql -> sql.contains("AS classified\nWHERE") || sql.contains("DELETE FROM"))
        .hasSize(2)
        .allMatch(sql -> sql.contains("`seen` BETWEEN " + days + " OR `seen` IS NULL"));
    source().execute("insert into visits values ('e', 20, '2025-05-01')");
    sync(merged).counted(inserted(1), unchanged(1));
    assertRows("select code, n from visits", "a|1", "b|12", "c|13", "d|14", "e|20");
  }

  @Test
  void rowThatMovesToAnotherPartitionDuringASyncIsNotInsertedAgain() {
    String[] visits = {
      "create table visits (code text, n integer, seen date)",
      "insert into visits values ('a', 1, '2025-05-01'), ('b', 2, '2025-05-02')"
    };
    source().execute(visits);
    destination().execute(visits);
    patch("visits", "timePartitioning", Map.of("type", "DAY", "field", "seen"));
    patch("visits", "numBytes", "900000000");
    Pipeline merged = pipeline("visits").option("key", "code").option("cursor", "n");
    sync(merged).counted(unchanged(2));
    source().execute("update visits set n = 3 where code = 'b'");
    service.beforeStatement =
        statement -> {
          if (statement.contains("AS classified\nWHERE")) {
            service.beforeStatement = later -> {};
            destination().execute("update visits set seen = '2025-07-01' where code = 'b'");
          }
        };

    Outcome outcome = sync(merged);

    assertRows("select * from visits", "a|1|2025-05-01", "b|3|2025-05-02");
    outcome.counted(updated(1)).warned("Another writer");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "customer_id"})
  void typeThatCannotChangeInPlaceIsChangedByTheStatementInTheError(String column) {
    Pipeline masked = givenSyncedOrders().option("mask", column + "=hash").option("mask_key", "k");
    Map<String, Object> layout = service.tables.get("shop.orders").options();

    changingType(Ability.CHANGE_TO_TEXT, "orders", column, () -> sync(masked)).succeeded();

    assertThat(service.tables.get("shop.orders").options()).containsAllEntriesOf(layout);
    Checked.check(masked).passed();
  }

  @ParameterizedTest
  @ValueSource(strings = {"(?s)POST .*COMMIT TRANSACTION.*", "(?s)PUT .*"})
  void jobWhoseReplyIsLostRunsOnce(String request) {
    Pipeline orders = givenSyncedOrders();
    addOrder(44, "2025-05-20 09:00:00");
    AtomicBoolean wasLost = new AtomicBoolean();
    service.losesReply = sent -> sent.matches(request) && !wasLost.getAndSet(true);

    List<String> jobs = jobsOf(() -> sync(orders).counted(inserted(1), unchanged(1)).didNotWarn());

    assertThat(wasLost).isTrue();
    assertThat(jobs).containsOnlyOnce("LOAD").filteredOn(sql -> sql.startsWith("BEGIN")).hasSize(1);
    assertEqualToSource("orders");
  }

  @Test
  void ofTwoCommitsThatOverlapOneIsAborted() {
    Pipeline orders = givenSyncedOrders();
    addOrder(44, "2025-05-20 09:00:00");
    List<Outcome> rival = new CopyOnWriteArrayList<>();
    service.beforeStatement =
        statement -> {
          if (statement.equals("COMMIT TRANSACTION")) {
            service.beforeStatement = later -> {};
            rival.add(sync(orders));
          }
        };

    sync(orders).counted(unchanged(1)).warned("Another writer");

    rival.get(0).counted(inserted(1), unchanged(1));
    assertEqualToSource("orders");
  }

  @Test
  void statementThatMeetsTheRateLimitIsRunAgain() {
    Pipeline orders = givenSyncedOrders();
    source().execute("alter table orders add column points integer default 5");
    AtomicBoolean wasLimited = new AtomicBoolean();
    service.beforeStatement =
        statement -> {
          if (statement.startsWith("ALTER") && !wasLimited.getAndSet(true)) {
            throw new Rejection("rateLimitExceeded", "too many table update operations");
          }
        };

    List<String> jobs = jobsOf(() -> sync(orders).counted(updated(3)));

    assertThat(jobs).filteredOn(sql -> sql.startsWith("ALTER")).hasSize(2);
  }

  @Test
  void rowsThatFillSeveralPiecesGoUpInOneJob() {
    destination().execute("create table texts (body text)");
    List<String> texts =
        IntStream.range(0, 3)
            .mapToObj(number -> ("añ" + number).repeat(LoadJob.PIECE_BYTES / 8))
            .toList();
    Iterator<String> unsent = texts.iterator();
    Rows rows =
        Proxies.standIn(
            Rows.class,
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "next" -> unsent.hasNext();
                  case "asBytes" -> unsent.next().getBytes(UTF_8);
                  default -> false;
                });
    BigQueryCatalog shop = ((BigQueryDatabase) destination()).catalog();
    List<Column> columns = shop.find("texts").orElseThrow().schema().columns();

    List<String> jobs =
        jobsOf(
            () ->
                assertThat(shop.engine().upload(shop.relation("texts"), columns, rows))
                    .isEqualTo(3));

    assertThat(jobs).containsExactly("LOAD");
    assertThat(
            Sql.each(service.tables.get("shop.texts").rows(), row -> row.get(0).getStringValue())
                .equals(texts))
        .isTrue();
  }

  @Test
  void numericWidensForATenthPlaceAndBytesAndFloatsArriveExactly() {
    source()
        .execute(
            "create table rates (id integer primary key, rate decimal(20,10), raw blob, f double)",
            "insert into rates values (1, 0.1234567891, '\\x00\\xFF', 0.1::double + 0.2::double), (2, -1, '', 5e-324)");
    destination().execute("create table rates (id integer, rate numeric)");

    sync(pipeline("rates")).counted(inserted(2)).warned("rate", "widened");

    assertThat(destination().types("rates")).contains("BIGNUMERIC(39,10)");
    assertRows(
        "select * from rates",
        "1|0.1234567891|AP8=|0.30000000000000004",
        "2|-1.0000000000||4.9E-324");
    Checked.check(pipeline("rates")).passed();
  }

  @Test
  void typesOfPostgresArriveExactlyOrAreRefused() {
    try (TestDatabase postgres = TestDatabase.postgres()) {
      postgres.execute(
          "create table kinds (id smallint primary key, n integer, f real, any_size numeric, part numeric(2,2), doc jsonb, span interval, list integer[])",
          "insert into kinds values (-1, 7, 1.5, 1 / 3.0, 0.25, '[1.10]', '1 month', '{1,null}')");
      Pipeline kinds = toDestination().from(postgres.url()).tables("kinds");
      sync(kinds).counted(inserted(1));
      Checked.check(kinds).passed();
      postgres.execute("update kinds set any_size = 1e-39");

      sync(kinds).failed("any_size", "38 digits", "id=-1");
    }

    assertRows("select * from kinds", "-1|7|1.5|0.33333333333333333333|0.25|[1.10]|1 mon|[1,null]");
  }

  @Test
  void arraysStructsAndJsonStayInAModelAndAreTextElsewhere() {
    destination()
        .execute(
            "create table raw as select 1 as id, [1, 2] as list, struct('x' as a, 2.5 as b) as part, json '[1]' as doc");
    Pipeline model =
        toDestination().tables("model").option("query", "select * from raw").option("key", "id");
    sync(model).counted(inserted(1));
    destination().execute("update raw set list = [3]");
    sync(model).counted(updated(1));

    sync(Pipeline.to(source().url()).from(destination().url()).tables("model"))
        .counted(inserted(1));

    assertThat(destination().types("model"))
        .containsExactly("INT64", "ARRAY<INT64>", "STRUCT<`a` STRING, `b` FLOAT64>", "JSON");
    assertThat(source().rows("select * from model"))
        .containsExactly("1|[3]|{\"a\":\"x\",\"b\":2.5}|[1]");
  }

  @ParameterizedTest
  @CsvSource({"timestamptz, 2025-05-01 09:00:00+00", "integer, 7"})
  void nullCursorOfAModelGetsTheTypeThatItsQueryNeeds(String type, String value) {
    destination()
        .execute(
            "create table raw (id integer, seen " + type + ")",
            "insert into raw values (1, '" + value + "')");
    Pipeline model = toDestination().tables("model").option("key", "id").option("cursor", "seen");
    String rows = " from raw where :cursor is null or seen >= :cursor";

    sync(model.option("query", "select typo" + rows)).failed("typo");
    sync(model.option("query", "select *" + rows)).counted(inserted(1));
    sync(model.option("query", "select *" + rows)).counted(unchanged(1));
  }

  @Test
  void columnsThatAreNamedLikeTheirTableOrAnAliasAreCopiedBothWays() {
    source()
        .execute(
            "create table link (link integer primary key, source text, target text, wanted text, loaded text)",
            "insert into link values (1, 'a', 'b', 'c', 'd'), (2, 'a', null, 'c', 'd'), (3, 'x', 'b', 'c', 'd')");
    Pipeline links =
        pipeline("link").option("update_when", "target.source <> 'y'").option("strategy", "merge");
    sync(links).counted(inserted(3));
    source().execute("update link set target = 'e' where link = 2");
    sync(links).counted(updated(1), unchanged(2));
    Checked.check(links).passed();

    Pipeline back =
        Pipeline.to(source().url())
            .from(destination().url())
            .tables("link")
            .option("destination_table", "back")
            .option("where", "source = 'a'");
    sync(back).counted(inserted(2));

    assertThat(source().rows("select * from back order by 1"))
        .containsExactly("1|a|b|c|d", "2|a|e|c|d");
  }

  @Test
  void usersConditionsMeanTheColumnThatIsNamedLikeAnAlias() {
    source()
        .execute(
            "create table link (source integer primary key, target text)",
            "insert into link values (1, 'a'), (2, null), (3, 'b')");
    Pipeline links = pipeline("link").option("strategy", "replace");
    sync(links).counted(inserted(3));
    source().execute("delete from link where source < 3", "insert into link values (4, 'c')");
    sync(links.option("scope", "target is not null")).succeeded();
    assertRows("select source from link", "2", "3", "4");
    destination().execute("create table plain as select source as id from link");
    Pipeline back = Pipeline.to(source().url()).from(destination().url());

    sync(back.tables("plain").option("where", "source.id > 2")).counted(inserted(2));
    sync(back.tables("link").option("destination_table", "back").option("where", "source > 3"))
        .counted(inserted(1));
  }

  @Test
  void largeSourceIsReadByOneQueryAndOneWithARowPolicyOnlyIfAllowed() {
    destination()
        .execute("create table big as select i as id from generate_series(1, 30) as series(i)");
    patch("big", "numBytes", "900000000");
    patch("big", "hasRowAccessPolicy", true);
    Function<String, Pipeline> copy =
        url ->
            Pipeline.to(source().url())
                .from(url)
                .tables("big")
                .option("key", "id")
                .option("cursor", "id")
                .option("chunk", "10");
    sync(copy.apply(destination().url())).failed("row access policy", "allowRowSecurity");

    List<String> jobs =
        jobsOf(
            () ->
                sync(copy.apply(destination().url() + "&allowRowSecurity=true"))
                    .counted(inserted(30)));

    assertThat(jobs).noneMatch(sql -> sql.contains("OFFSET"));
  }

  @Test
  void tablesAndQueriesThatWouldGoWrongOrCostTooMuchAreRefused() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    sync(Pipeline.to(destination().url() + "&maximum_bytes_billed=1m")
            .from(source().url())
            .tables("orders"))
        .failed("maximum_bytes_billed");
    patch("orders", "requirePartitionFilter", true);
    sync(orders).failed("require_partition_filter");
    patch("orders", "defaultCollation", "und:ci");
    sync(orders).failed("collation");
    service.datasets.get("shop").put("defaultCollation", "und:ci");
    sync(orders.option("destination_table", "others")).failed("collation");

    assertOrders("41|paid", "42|pending", "43|shipped");
    assertTables("orders");
  }

  @Test
  void tableAndItsStateOutliveTheDatasetsDefaultExpiration() {
    Pipeline orders = givenOrders();
    service.datasets.get("shop").put("defaultTableExpirationMs", "3600000");

    List<String> jobs = jobsOf(() -> sync(orders).counted(inserted(3)));

    assertThat(jobs)
        .filteredOn(sql -> sql.matches("(?s)CREATE TABLE (?!\\S*scratch).*"))
        .anyMatch(sql -> sql.contains("shop.orders`"))
        .anyMatch(sql -> sql.contains("shop._lockstep_state_"))
        .allMatch(sql -> sql.contains("INTERVAL 36500 DAY"));
  }

  @Test
  void maskedSourceIsRefusedHoweverOftenItIsRead() {
    destination().execute("create table people as select 1 as id");
    patch("people", "hasMaskingRule", true);
    Pipeline copy = Pipeline.to(source().url()).from(destination().url()).tables("people");

    for (int run = 0; run < 3; run++) {
      sync(copy).failed("masking rule");
    }
  }

  @Test
  void maskedValuesAreNeverWrittenBack() {
    givenSyncedOrders();
    destination().execute("alter table orders add column card text");
    patch("orders", "hasMaskingRule", true);
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(Pipeline.to(destination().url() + "&allowRowSecurity=true")
            .from(source().url())
            .tables("orders"))
        .failed("Fine-Grained Reader");

    patch("orders", "hasMaskingRule", null);
    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @Test
  void rowsInTheStreamingBufferAreNotBlamedOnTheSql() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    service.beforeStatement =
        statement ->
            Rejection.unless(
                !statement.matches("(?s)DELETE FROM \\S+orders`.*"),
                "UPDATE or DELETE statement over table orders would affect rows in the streaming buffer, which is not supported");

    sync(orders).failed("streamed", "30 minutes");
  }

  @Test
  void datasetIsCreatedOnlyInALocationThatTheUrlNames() {
    givenOrders();
    Function<String, Pipeline> to = url -> Pipeline.to(url).from(source().url()).tables("orders");
    sync(to.apply(service.url("fresh").replace("location=EU&", ""))).failed("location=EU");
    assertThat(service.datasets).containsOnlyKeys("shop");

    sync(to.apply(service.url("fresh"))).counted(inserted(3));

    assertThat(service.datasets.get("fresh").text("location")).isEqualTo("EU");
    sync(to.apply(service.url("fresh").replace("location=EU&", ""))).counted(unchanged(3));
  }
}
