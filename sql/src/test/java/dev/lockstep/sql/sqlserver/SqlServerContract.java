package dev.lockstep.sql.sqlserver;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Finding;
import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.jdbc.SourceContract;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.Planned;
import dev.lockstep.testing.contract.Steps;
import dev.lockstep.text.IsoTime;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What holds for SQL Server, in statements that a real one and the {@link StandIn} both take. */
abstract class SqlServerContract extends SourceContract {
  @Override
  protected final String timestamp() {
    return "datetime";
  }

  @Override
  protected final Connection connect() throws SQLException {
    return connect(url());
  }

  static Connection connect(String url) throws SQLException {
    return SqlServerConnections.open(
        SqlServerAddress.parse(
            Endpoint.parse(
                url + (url.contains("?") ? "&" : "?") + "applicationName=test", Path.of("."))));
  }

  /** A type, a value in Transact-SQL, and the type and the text that it has in DuckDB. */
  private static final List<String> SAMPLES =
      """
      bit | 1 | BOOLEAN | true
      tinyint | 255 | SMALLINT | 255
      smallint | -32768 | SMALLINT | -32768
      int | 2147483647 | INTEGER | 2147483647
      bigint | -9223372036854775808 | BIGINT | -9223372036854775808
      decimal(38,10) | -9999999999999999999999999999.9999999999 | DECIMAL(38,10) | -9999999999999999999999999999.9999999999
      numeric(6,2) | 12.5 | DECIMAL(6,2) | 12.50
      money | -922337203685477.5807 | DECIMAL(19,4) | -922337203685477.5807
      smallmoney | 214748.3647 | DECIMAL(10,4) | 214748.3647
      real | 0.1 | FLOAT | 0.1
      float | 0.30000000000000004 | DOUBLE | 0.30000000000000004
      char(4) | 'ab' | VARCHAR | ab\s\s
      varchar(9) | N'Año€' | VARCHAR | Año€
      varchar(max) | '' | VARCHAR |\s
      nvarchar(9) | N'日本😀\uFFFD' | VARCHAR | 日本😀\uFFFD
      nvarchar(max) | N'a\uFFFD''b' | VARCHAR | a\uFFFD'b
      code | 'alias' | VARCHAR | alias
      text | 'old' | VARCHAR | old
      ntext | N'viejo' | VARCHAR | viejo
      xml | N'<a b="1">ñ</a>' | VARCHAR | <a b="1">ñ</a>
      varbinary(4) | 0x00FF | BLOB | \\x00\\xFF
      varbinary(max) | 0x41 | BLOB | A
      image | 0x0001 | BLOB | \\x00\\x01
      uniqueidentifier | '6F9619FF-8B86-D011-B42D-00C04FC964FF' | UUID | 6f9619ff-8b86-d011-b42d-00c04fc964ff
      date | '0001-01-01' | DATE | 0001-01-01
      date | '1582-10-10' | DATE | 1582-10-10
      time(7) | '23:59:59.9999999' | TIME | 23:59:59.999999
      time(0) | '01:02:03' | TIME | 01:02:03
      smalldatetime | '2079-06-06T23:59:00' | TIMESTAMP | 2079-06-06 23:59:00
      datetime | CAST('1753-01-01T00:00:00.007' AS datetime) | TIMESTAMP | 1753-01-01 00:00:00.007
      datetime | '2026-03-29T02:30:00' | TIMESTAMP | 2026-03-29 02:30:00
      datetime2(7) | '9999-12-31T23:59:59.9999999' | TIMESTAMP | 9999-12-31 23:59:59.999999
      datetime2(7) | '1500-03-01T00:00:00.0000019' | TIMESTAMP | 1500-03-01 00:00:00.000001
      datetimeoffset(7) | '2026-03-29T02:30:00.1234567+05:30' | TIMESTAMP WITH TIME ZONE | 2026-03-28 21:00:00.123456+00
      datetimeoffset(0) | '0001-01-01T00:00:00+00:00' | TIMESTAMP WITH TIME ZONE | 0001-01-01 00:00:00+00
      datetimeoffset(3) | '1582-10-10T23:30:00.5-08:00' | TIMESTAMP WITH TIME ZONE | 1582-10-11 07:30:00.5+00
      datetimeoffset(0) | '1500-03-01T00:10:00+05:00' | TIMESTAMP WITH TIME ZONE | 1500-02-28 19:10:00+00
      hierarchyid | '/1/3.5/' | VARCHAR | /1/3.5/
      geography | 'POINT (-3.5 40.25 7)' | VARCHAR | SRID=4326;POINT (-3.5 40.25 7)
      sql_variant | N'any' | VARCHAR | any
      """
          .lines()
          .toList();

  @Test
  void everyTypeArrivesExactlyInAnyTimeZone() {
    execute("CREATE TYPE code FROM varchar(10)");

    assertArrives(SAMPLES)
        .warned("datetime2(7)", "cut to microseconds")
        .warned("geography", "stored as text");
  }

  /** Every tick of a datetime's second, and seeded times from all years. */
  @Test
  void timesArriveAsTheServerShowsThem() {
    Random random = new Random(Long.getLong("lockstep.seed", 1));
    DateTimeFormatter millis =
        DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);
    List<String> values = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int tick = 0; tick < 300; tick++) {
      LocalDateTime time =
          LocalDateTime.of(1, 1, 2, 0, 0).plusSeconds(random.nextLong(315_000_000_000L));
      LocalDateTime legacy =
          time.withYear(Math.max(1753, time.getYear()))
              .withNano((int) Math.round(tick * 10 / 3.0) * 1_000_000);
      OffsetDateTime zoned =
          time.withNano(random.nextInt(10_000_000) * 100)
              .atOffset(ZoneOffset.ofHours(random.nextInt(-14, 15)));
      values.add(
          "(CAST('%s' AS datetime), '%s', '%s', '%s')"
              .formatted(
                  millis.format(legacy),
                  IsoTime.format(zoned.toLocalDateTime()),
                  DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(zoned),
                  time.toLocalDate()));
      expected.add(
          micros(legacy.atOffset(ZoneOffset.UTC))
              + "|"
              + micros(zoned.withOffsetSameLocal(ZoneOffset.UTC))
              + "|"
              + micros(zoned)
              + "|"
              + time.toLocalDate());
    }
    execute(
        "create table times (a datetime, b datetime2(7), c datetimeoffset(7), d date)",
        "insert into times values " + String.join(", ", values));

    sync(pipeline("times")).counted(inserted(300));

    assertRows(
        "select epoch_us(a), epoch_us(b), epoch_us(c), d from times",
        expected.toArray(String[]::new));
  }

  private static long micros(OffsetDateTime time) {
    return time.toEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }

  @Test
  void checkOfAPostgresTableComparesInMicroseconds() {
    destination = TestDatabase.postgres();
    execute(
        "create table [Año]] \"x\"] ([order] int primary key, [a]]; drop table b] datetime2(7), total money, paid bit)",
        "insert into [Año]] \"x\"] values (1, '2025-01-01T00:00:00.1234567', 1.2345, 0)");
    Pipeline table = pipeline("Año] \"x\"");

    sync(table).counted(inserted(1));

    check(table).passed();
    assertRows("select * from \"Año] \"\"x\"\"\"", "1|2025-01-01 00:00:00.123456|1.2345|false");
  }

  @Test
  void datetimeCursorFindsARowAtExactlyItsValue() {
    String tick = "CAST('2025-05-19T14:00:00.007' AS datetime)";
    execute(
        "create table ticks (id int primary key, stamp datetime)",
        "insert into ticks values (1, " + tick + ")");
    Pipeline table =
        pipeline("ticks")
            .option("cursor", "stamp")
            .option("lookback", "0")
            .option("initial_value", "0001-01-01");
    Pipeline query =
        pipeline("bound")
            .option("cursor", "stamp")
            .option("lookback", "0")
            .option("key", "id")
            .option("query", "select * from ticks where :cursor is null or stamp >= :cursor");
    sync(table).savedCursor("2025-05-19T14:00:00.007");
    sync(query).savedCursor("2025-05-19T14:00:00.007");
    execute("insert into ticks values (2, " + tick + ")");

    sync(table).counted(inserted(1), unchanged(1));
    sync(query).counted(inserted(1), unchanged(1));
  }

  @Test
  void rowsOfOneMicrosecondAllArrive() {
    execute(
        "create table events (stamp datetime2(7))",
        "insert into events values ('2025-05-19T14:00:00.0000001'), ('2025-05-19T14:00:00.0000002')");
    Pipeline events =
        pipeline("events")
            .option("strategy", "append")
            .option("cursor", "stamp")
            .option("lookback", "0");
    sync(events).savedCursor("2025-05-19T14:00:00.0000002");
    execute("insert into events values ('2025-05-19T14:00:00.0000003')");

    sync(events).counted(inserted(1), unchanged(2)).savedCursor("2025-05-19T14:00:00.0000003");
  }

  @Test
  void keysThatDifferBelowAMicrosecondAreRefusedAcrossRuns() {
    execute(
        "create table readings (sensor int, stamp datetime2(7), seq int, primary key (sensor, stamp))",
        "insert into readings values (1, '2025-05-19T14:00:00.0000001', 1), (2, '2025-05-19T14:00:00.0000002', 2)");
    Pipeline readings = pipeline("readings").option("cursor", "seq");
    sync(readings).counted(inserted(2));
    execute("insert into readings values (1, '2025-05-19T14:00:00.0000009', 3)");

    sync(readings).failed("sensor=1 stamp=2025-05-19 14:00:00 (2 rows)", "below a microsecond");

    assertRows("select sensor, seq from readings", "1|1", "2|2");
  }

  @Test
  void rowversionCursorWaitsForAnOpenTransaction() throws SQLException {
    execute(
        "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON",
        "create table items (id int primary key, n int, rv rowversion)",
        "insert into items (id, n) values (1, 0), (2, 0)");
    Pipeline items =
        pipeline("items").option("cursor", "rv").option("initial_value", "0x0000000000000001");
    String first = sync(items).counted(inserted(2)).result().cursor();
    assertRows("select max(rv) from items", first);

    try (Connection slow = connect();
        Statement statement = slow.createStatement()) {
      statement.execute("BEGIN TRANSACTION");
      statement.execute("insert into items (id, n) values (3, 0)");
      execute("update items set n = 1 where id = 2");
      sync(items).counted(updated(1)).savedCursor(first).didNotWarn();
      statement.execute("COMMIT");
    }

    sync(items)
        .counted(inserted(1), unchanged(1))
        .savedCursor(Long.toString(Long.parseLong(first) + 2));
  }

  @Test
  void changeTrackingBringsEveryKindOfChangeOnceItCommits() throws SQLException {
    Pipeline orders = givenOrders().option("capture", "log");
    execute(
        "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON",
        "ALTER DATABASE CURRENT SET CHANGE_TRACKING = ON",
        "insert into orders values (40, 7, 'old', null)");
    sync(orders).counted(inserted(4)).warned("turned on", "DISABLE CHANGE_TRACKING");
    sync(orders).counted().didNotWarn();

    try (Connection slow = connect();
        Statement statement = slow.createStatement()) {
      statement.execute("BEGIN TRANSACTION");
      statement.execute("insert into orders values (45, 9, 'slow', null)");
      execute(
          "update orders set status = 'PAID' where id = 41",
          "delete from orders where id = 42",
          "update orders set id = 44 where id = 43");
      check(orders).waits(Checked.pending(4));
      Planned.plan(orders).outcome().counted(inserted(1), updated(1), Outcome.deleted(2));
      sync(orders).counted(inserted(1), updated(1), Outcome.deleted(2)).didNotWarn();
      statement.execute("COMMIT");
    }
    sync(orders).counted(inserted(1));
    assertRows("select id, status from orders", "40|old", "41|PAID", "44|sent", "45|slow");
  }

  @Test
  void cursorsOfOtherTypesAndTheServersClock() {
    execute(
        "create table t (id int primary key, small smalldatetime, zoned datetimeoffset(7), born date, spelled varchar(40), fresh datetime2(7))",
        "insert into t values (1, null, '2025-05-19T14:00:00.0000001+02:00', '2025-01-02', '2025-05-19T14:00:00+02:00', SYSDATETIME())",
        "insert into t values (2, '2025-05-19T14:01:00', null, '2025-01-01', '', null)");
    Map.of(
            "small,born", "2025-05-19T14:01:00",
            "zoned", "2025-05-19T12:00:00.0000001Z",
            "spelled", "2025-05-19T12:00:00")
        .forEach(
            (cursor, saved) -> {
              Pipeline table =
                  pipeline("t")
                      .option("destination_table", "by_" + cursor.charAt(1))
                      .option("cursor", cursor.split(","))
                      .option("initial_value", "1000-01-01");
              sync(table).counted(inserted(2)).savedCursor(saved);
            });

    assertThat(sync(pipeline("t").option("cursor", "fresh")).succeeded().result().cursor())
        .isNotNull();
  }

  @Test
  void chunksFollowTheServersOwnOrderOfKeys() {
    execute(
        "create table docs (code varchar(9) primary key, id uniqueidentifier not null unique)",
        """
        insert into docs values ('a', 'FFFFFFFF-0000-0000-0000-000000000001'),
          ('B', '00000000-0000-0000-0000-000000000002'), (N'ñ''', '80000000-0000-0000-0000-000000000003')""");
    for (String key : List.of("code", "id")) {
      Pipeline docs =
          pipeline("docs")
              .option("destination_table", "by_" + key)
              .option("key", key)
              .option("chunk", "1");
      AtomicBoolean third = new AtomicBoolean();

      sync(Steps.afterChunk(3, docs, () -> third.set(true))).counted(inserted(3));

      assertThat(third).isTrue();
    }
  }

  @Test
  void queryMayStartWithWithButNotEndInOrderBy() {
    givenOrders();
    Pipeline model = pipeline("model").option("key", "id").option("cursor", "modified_at");
    Pipeline with =
        model.option(
            "query",
            """
            -- (with
            WITH a (id, modified_at) AS (select id, modified_at from orders where status <> ')'),
              [b c] AS (select * from a) /* ) */ select * from [b c]""");

    sync(with).counted(inserted(3));
    sync(with).counted(unchanged(1));
    sync(model.option("query", "select * from orders order by id")).failed("Remove ORDER BY");
    sync(model.option("query", "select id + 1 from orders")).failed("a name of its own");
    sync(model.option("query", "select * from orders with (nolock)"))
        .failed("NOLOCK", "Remove the hint");
  }

  @Test
  void schemaIsChosenAndAFilteredIndexProvesNoKey() {
    execute(
        "create schema ventas",
        "create table ventas.lines (id int not null, live bit)",
        "create unique index filtered on ventas.lines (id) where live = 1",
        "insert into ventas.lines values (1, 1)");
    String url = url() + (url().contains("?") ? "&" : "?") + "schema=";
    Pipeline lines = pipeline("lines").option("key", "id");

    Planned.plan(lines.from(url + "ventas"))
        .found(Finding.Check.KEY_UNIQUE, Finding.Level.OK, 0, "No row repeats")
        .found(Finding.Check.KEY_NOT_NULL, Finding.Level.OK, 0, "A constraint");
    sync(lines.option("source_table", "ventas.lines")).counted(inserted(1));
    sync(lines.from(url + "ventas")).failed("different source", "/dbo", "/ventas");
    sync(lines.from(url + "venta")).failed("no schema", "Did you mean \"ventas\"");
  }
}
