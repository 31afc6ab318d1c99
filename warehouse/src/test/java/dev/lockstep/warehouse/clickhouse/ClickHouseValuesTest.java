package dev.lockstep.warehouse.clickhouse;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.nulled;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.testing.ClickHouseServer;
import dev.lockstep.testing.TakesTurns;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Planned;
import dev.lockstep.testing.contract.TwoDatabases;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values on their way into and out of ClickHouse, and its URLs. */
@TakesTurns
final class ClickHouseValuesTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return ClickHouseDatabase.own();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          integer       | 300                 | UInt8
          integer       | -1                  | UInt64
          decimal(9,3)  | 1.239               | Int8
          varchar       | 1.239               | UInt8
          varchar       | 2025-02-30          | Date32
          date          | 9999-12-31          | Date32
          date          | 1950-01-01          | Date
          timestamp     | 2200-01-01 00:00:00 | DateTime
          varchar       | 2025-01-01 25:00:00 | DateTime64(6)
          double        | 0.5                 | Int32
          integer       | 2                   | Bool
          varchar       | abc                 | FixedString(2)
          varchar       | abc                 | UUID
          integer       |                     | Int32
          varchar[]     |                     | Array(String)
          varchar       |                     | Point
          """)
  void valueThatClickHouseWouldChangeIsRefused(String from, String value, String into) {
    source()
        .execute(
            "create table cells (id integer primary key, cell " + from + ")",
            "insert into cells values (1, " + (value == null ? "null" : "'" + value + "'") + ")");
    destination()
        .execute("CREATE TABLE cells (id Int32, cell " + into + ") ENGINE = MergeTree ORDER BY id");

    sync(pipeline("cells")).failed("cell");

    assertRows("select * from cells");
  }

  @Test
  void textThatAnEnumLacksIsABadValue() {
    source()
        .execute(
            "create table cells (id integer primary key, cell varchar)",
            "insert into cells values (1, 'it''s, = 1'), (2, 'other'), (3, null)");
    destination()
        .execute(
            "CREATE TABLE cells (id Int32, cell Nullable(Enum8('a' = 1, 'it''s, = 1' = 2))) ENGINE = MergeTree ORDER BY id");

    sync(pipeline("cells")).failed("\"cell\"", "\"other\"", "id=2");
    sync(pipeline("cells").option("on_bad_value", "set_null")).counted(inserted(3), nulled(1));

    assertRows("select id, cell from cells where cell is not null", "1|it's, = 1");
  }

  @Test
  void deleteNeedsNoValueForAnArray() {
    source()
        .execute(
            "create table cells (id integer primary key, tags varchar[], gone boolean)",
            "insert into cells values (1, ['a'], false), (2, null, true)");
    destination()
        .execute(
            "CREATE TABLE cells (id Int32, tags Array(String)) ENGINE = MergeTree ORDER BY id");

    sync(pipeline("cells").option("strategy", "merge").option("delete_when", "gone")).succeeded();

    assertRows("select id, tags[1] from cells", "1|a");
  }

  @Test
  void recordThatLeavesOutAnArrayKeepsIt() throws IOException {
    destination()
        .execute(
            "CREATE TABLE cells (id Int64, n Int64, tags Array(String)) ENGINE = MergeTree ORDER BY id",
            "INSERT INTO cells VALUES (1, 1, ['a'])");
    Path file =
        Files.writeString(
            folder().resolve("cells.jsonl"),
            """
            {"id": 1, "n": 2}
            {"id": 2, "n": 3, "tags": ["b"]}
            """);
    Pipeline cells = toDestination().from(file.toString()).tables("cells").option("key", "id");

    sync(cells.option("absent_fields", "keep")).counted(inserted(1), updated(1));

    assertRows("select id, n, tags[1] from cells", "1|2|a", "2|3|b");
  }

  @Test
  void dateOutsideItsYearsArrivesAsTheErrorAdvises() {
    source()
        .execute(
            "create table people (id integer primary key, born date)",
            "insert into people values (1, '1850-01-01')");

    sync(pipeline("people")).failed("1900 to 2299", "types can make the column text");
    sync(pipeline("people").option("types", "born=text")).counted(inserted(1));

    assertRows("select born from people", "1850-01-01");
  }

  @Test
  void shapesAndVariantsReachAnotherClickHouse() {
    try (TestDatabase other = ClickHouseDatabase.own()) {
      other.execute(
          "CREATE TABLE places (id Int32, at Point, area Polygon, mark Variant(Int8, String)) ENGINE = MergeTree PRIMARY KEY id",
          "INSERT INTO places VALUES (1, (0.1, -2), [[(0, 0), (1, 0.5), (0, 1)]], 3)");
      Pipeline places = toDestination().from(other.url()).tables("places");

      sync(places).counted(inserted(1)).warned("\"mark\" is stored as text");
      sync(places).counted(unchanged(1));

      String all = "select toString(at), toString(area), toString(mark) from places";
      assertThat(destination().rows(all)).isEqualTo(other.rows(all));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MATERIALIZED VIEW latest TO versions AS SELECT * FROM feed",
        "TABLE latest AS versions ENGINE = Merge(currentDatabase(), '^versions$')"
      })
  void supersededRowsDoNotArriveThroughAnotherTable(String latest) {
    destination()
        .execute(
            "CREATE TABLE versions (id Int32, status String) ENGINE = ReplacingMergeTree ORDER BY id",
            "CREATE TABLE feed AS versions ENGINE = Null",
            "CREATE " + latest,
            "SYSTEM STOP MERGES versions",
            "INSERT INTO versions VALUES (1, 'old')",
            "INSERT INTO versions VALUES (1, 'new')");

    sync(Pipeline.to(source().url()).from(destination().url()).tables("latest")).succeeded();

    assertThat(source().rows("select * from latest")).containsExactly("1|new");
  }

  @Test
  void firstLoadFillsMoreThanAHundredPartitions() {
    source().execute("create table days as select range::integer as id from range(101)");
    destination()
        .execute("CREATE TABLE days (id Int32) ENGINE = MergeTree PARTITION BY id ORDER BY id");

    sync(pipeline("days")).counted(inserted(101));

    assertRows("select uniqExact(_partition_id) from days", "101");
  }

  @Test
  void tlsOnOnlyOneSideIsExplained() {
    givenOrders();
    ClickHouseAddress plain =
        ClickHouseAddress.parse(Endpoint.parse("clickhouse://127.0.0.1:8443/db", folder()));

    sync(Pipeline.to(destination().url() + "?secure=1").from(source().url()).tables("orders"))
        .failed("usually 8123, or 8443 with ?secure=1");

    assertThat(ServerError.translate(plain, new IOException("Connection reset")))
        .hasMessageContaining("8443 with ?secure=1");
  }

  @Test
  void decimalColumnWidensRatherThanRounds() {
    source()
        .execute(
            "create table prices (id integer primary key, price decimal(9,3))",
            "insert into prices values (1, 1.239)");
    destination().execute("create table prices (id integer primary key, price decimal(10,2))");

    sync(pipeline("prices")).counted(inserted(1));

    assertRows("select price from prices", "1.239");
  }

  @Test
  void extremeValuesComeBackUnchanged() {
    source()
        .execute(
            """
            create table cells (id bigint primary key, b boolean, s smallint, small decimal(9,2), big decimal(38,10),
              r real, d double, t varchar, raw blob, day date, at_noon timestamp, zoned timestamptz, u uuid)""",
            """
            insert into cells values
              (-9223372036854775808, true, -32768, -9999999.99, -9999999999999999999999999999.9999999999, 'NaN', '-inf',
                'a\\b' || chr(9) || chr(10) || chr(0) || '''ñ😀', '\\x00\\xFF', '1900-01-01', '0001-01-01 00:00:00', '1969-12-31 23:59:59.5+00',
                'ffffffff-0000-4000-8000-000000000001'),
              (9223372036854775807, false, 32767, 0.01, 0.0000000001, 0.1, 5e-324, repeat('x', 100000), '', '2299-12-31',
                '9999-12-31 23:59:59.999999', '2025-03-30 01:30:00+02', null),
              (0, null, null, null, null, null, 'NaN', '', null, null, null, null, null)""");
    sync(pipeline("cells")).counted(inserted(3));
    sync(pipeline("cells")).counted(unchanged(3));
    TestDatabase back = anotherSource();

    sync(Pipeline.to(back.url()).from(destination().url()).tables("cells")).counted(inserted(3));

    String all = "select * from cells order by id";
    assertThat(back.rows(all)).isEqualTo(source().rows(all));
    assertThat(back.types("cells")).isEqualTo(source().types("cells"));
    assertRows(
        "select hex(raw), at_noon, u from cells where id < 0",
        "00FF|0001-01-01 00:00:00|ffffffff-0000-4000-8000-000000000001");
  }

  @Test
  void itsOwnTypesReachAnotherDatabaseAndSupersededRowsDoNot() {
    try (TestDatabase other = ClickHouseDatabase.own()) {
      other.execute(
          """
          CREATE TABLE events (id UInt64, kind Enum8('a' = 1, 'b' = 2), tags Array(String), sizes Map(String, UInt8), ip IPv4,
            name LowCardinality(String), day Date, seen DateTime('Asia/Tokyo'), fine DateTime64(9, 'UTC'), huge Int128)
          ENGINE = ReplacingMergeTree PRIMARY KEY id""",
          "SYSTEM STOP MERGES events",
          "INSERT INTO events (id) VALUES (18446744073709551615)",
          """
          INSERT INTO events VALUES (18446744073709551615, 'b', ['x', 'y"'], {'k': 1}, '10.0.0.1', 'n', '2025-01-01',
            '2025-01-01 09:00:00', '2025-01-01 00:00:00.123456789', -170141183460469231731687303715884105728)""");
      Pipeline events = toDestination().from(other.url()).tables("events").option("cursor", "seen");

      sync(events).counted(inserted(1)).savedCursor("2025-01-01T00:00:00Z");
      other.execute(
          "INSERT INTO events SELECT * REPLACE (['z'] AS tags, seen + 1 AS seen) FROM events FINAL");
      sync(events).counted(updated(1));

      assertThat(destination().rows("select * from events"))
          .isEqualTo(other.rows("select * from events final"));
      Checked.check(events).passed();
      sync(Pipeline.to(source().url()).from(other.url()).tables("events")).counted(inserted(1));
      assertThat(source().rows("select id, kind, tags, sizes, seen from events"))
          .containsExactly("18446744073709551615|b|[\"z\"]|{\"k\":1}|2025-01-01 00:00:01+00");
    }
  }

  @Test
  void queryModelRunsInsideClickHouseAndMeansWhatItDoesThere() {
    destination()
        .execute(
            "CREATE TABLE a (id UInt32, seq UInt32) ENGINE = MergeTree ORDER BY id",
            "CREATE TABLE b (id UInt32, n UInt32) ENGINE = MergeTree ORDER BY id",
            "insert into a values (1, 1), (2, 2)",
            "insert into b values (1, 5)");
    Pipeline model =
        toDestination()
            .from(destination().url())
            .tables("model")
            .option(
                "query", "SELECT id, seq, n + 1 AS n, n * 2 AS twice FROM a LEFT JOIN b USING id")
            .option("key", "id")
            .option("cursor", "seq");
    Interception.Hook noRowTravels =
        (sql, send) -> {
          assertThat(sql).doesNotContain("RowBinary");
          return send.run();
        };

    Interception.during(noRowTravels, () -> sync(model)).counted(inserted(2));
    destination().execute("insert into a values (3, 3)");
    Interception.during(noRowTravels, () -> sync(model)).counted(inserted(1), unchanged(1));

    assertRows("select id, n, twice from model", "1|6|12", "2|1|2", "3|1|2");
    Checked.check(model).passed();
  }

  /** The tests' server has a policy on this one table. */
  @Test
  void tableWithARowPolicyIsRefusedUnlessASourceAcceptsIt() {
    destination().execute("CREATE DATABASE policed");
    try {
      destination()
          .execute(
              "create table policed.orders (id integer)",
              "insert into policed.orders values (41), (42)");
      String policed = ClickHouseServer.url() + "/policed";
      Pipeline from = toDestination().from(policed).tables("orders");

      sync(from).failed("row policy", "allowRowSecurity");
      sync(from.option("query", "select id from orders")).failed("row policy", "the query");
      sync(from.from(policed + "?allowRowSecurity=true")).counted(inserted(1));
      sync(Pipeline.to(policed + "?allowRowSecurity=true")
              .from(destination().url())
              .tables("orders")
              .option("strategy", "replace"))
          .failed("row policy");
    } finally {
      destination().execute("DROP DATABASE policed SYNC");
    }
  }

  @Test
  void answerThatEndsBetweenTwoRowsDeletesNothing() {
    destination()
        .execute("create table pings (n bigint)", "insert into pings values (1), (2), (3)");
    Pipeline pings = Pipeline.to(source().url()).from(destination().url()).tables("pings");
    sync(pings).counted(inserted(3));
    Interception.Hook cut =
        (sql, send) -> {
          Transport.Reply reply = send.run();
          return sql.contains("Nullable(Int64)")
              ? new Transport.Reply(
                  new ByteArrayInputStream(reply.body().readAllBytes(), 0, 18),
                  0,
                  reply.resultRows())
              : reply;
        };

    Interception.during(cut, () -> sync(pings)).failed("ended after 2 of 3 rows");

    assertThat(source().rows("select n from pings")).hasSize(3);
  }

  @Test
  void statementWithoutAnAnswerIsSentOnlyOnce() throws IOException {
    AtomicInteger received = new AtomicInteger();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          received.incrementAndGet();
          exchange.close();
        });
    server.start();
    try {
      String url = "clickhouse://127.0.0.1:" + server.getAddress().getPort();
      Transport transport =
          new HttpTransport(ClickHouseAddress.parse(Endpoint.parse(url, folder())));

      assertThatThrownBy(() -> transport.send("EXCHANGE TABLES a AND b", new byte[0], Map.of()))
          .isInstanceOf(IOException.class);

      assertThat(received).hasValue(1);
    } finally {
      server.stop(0);
    }
  }

  @Test
  void errorAfterTheStatus200IsAnError() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          exchange.getResponseHeaders().add("X-ClickHouse-Summary", "{}");
          exchange.getResponseHeaders().add("X-ClickHouse-Exception-Code", "241");
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    server.start();
    try {
      String url = "clickhouse://127.0.0.1:" + server.getAddress().getPort();
      Transport transport =
          new HttpTransport(ClickHouseAddress.parse(Endpoint.parse(url, folder())));

      assertThatThrownBy(() -> transport.send("SELECT 1", new byte[0], Map.of()))
          .isInstanceOf(ServerError.class);
    } finally {
      server.stop(0);
    }
  }

  @Test
  void wrongPasswordOrParameterIsExplainedWithoutThePassword() {
    givenOrders();
    Pipeline orders =
        Pipeline.to(destination().url().replace("dummy", "wr0ng"))
            .from(source().url())
            .tables("orders");

    assertThat(orders.sync().tables().get(0).error())
        .contains("Check the user and the password")
        .doesNotContain("wr0ng");
    assertThatThrownBy(
            () ->
                ClickHouseAddress.parse(
                    Endpoint.parse("clickhouse://u:wr0ng@h/db?http_port=1", folder())))
        .hasMessageContaining("It takes allowRowSecurity, secure")
        .hasMessageNotContaining("wr0ng");
  }

  @Test
  void missingDatabaseIsCreatedByASyncButNotByAPlan() {
    String name = ((ClickHouseDatabase) destination()).name() + "_backup";
    givenOrders();
    Pipeline orders =
        Pipeline.to(destination().url() + "_backup").from(source().url()).tables("orders");

    Planned.plan(orders);
    assertRows("EXISTS DATABASE " + name, "0");

    sync(orders).counted(inserted(3));
    assertRows("select count() from " + name + ".orders", "3");
  }
}
