package dev.lockstep.sql.sqlserver;

import static dev.lockstep.testing.contract.Checked.heal;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The contract on the {@link StandIn}, and the mishaps that only it can stage. */
final class StandInContractTest extends SqlServerContract {
  private StandIn server;

  @BeforeEach
  void start() throws IOException, SQLException {
    server = new StandIn();
  }

  @AfterEach
  void stop() throws IOException, SQLException {
    server.close();
  }

  @Override
  protected String url() {
    return server.url();
  }

  private long reads() {
    return server.statements().stream().filter(sql -> sql.endsWith(" AS reading")).count();
  }

  @Test
  void rowThatAScanMissesIsLookedUpAndStays() {
    execute(
        "create table docs (code varchar(9), id uniqueidentifier, born date, n int, primary key (code, id, born, n))",
        "insert into docs select code, '6F9619FF-8B86-D011-B42D-00C04FC964FF', '2025-03-01', 1 from (values ('a'), (N'ñ'), ('z')) as v (code)");
    sync(pipeline("docs")).counted(inserted(3));

    server.expect(StandIn.MISSED_ROW);
    sync(pipeline("docs")).counted(unchanged(3));
    server.expect(StandIn.MISSED_ROW);
    heal(pipeline("docs").option("heal", "true")).passed();

    assertThat(server.statements())
        .anyMatch(sql -> sql.contains("[code] IN (CAST(N'ñ' AS varchar(9)))"));
  }

  @Test
  void tableWithoutAKeyIsReadAgainIfItsCountDisagrees() {
    execute("create table notes (n int)", "insert into notes values (1), (2), (3)");
    sync(pipeline("notes")).counted(inserted(3));

    server.expect(StandIn.MISSED_ROW);
    sync(pipeline("notes")).counted(unchanged(3)).didNotWarn();
    server.expect(StandIn.MISSED_ROW, StandIn.MISSED_ROW);
    sync(pipeline("notes")).counted(unchanged(3)).warned("no snapshot", "Set key");
  }

  @Test
  void tableThatASecurityPolicyFiltersIsRefusedUnlessThatIsAccepted() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    execute(
        "insert into sys.security_policies values (7, 1)",
        "insert into sys.security_predicates select 7, object_id, 0 from sys.objects where name = 'orders'");

    sync(orders).failed("row security", "orders", "allowRowSecurity");

    sync(orders.from(url() + (url().contains("?") ? "&" : "?") + "allowRowSecurity=true"))
        .counted(unchanged(3));
  }

  @Test
  void snapshotIsUsedWhereItIsAllowedAndNeedsNoSecondLook() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    assertThat(server.statements())
        .contains("SET DATEFORMAT ymd")
        .anyMatch(sql -> sql.endsWith("ISOLATION LEVEL READ COMMITTED"));
    execute(
        "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON",
        "delete from orders where id = 41");

    sync(orders).counted(unchanged(2), deleted(1));

    assertThat(server.statements()).anyMatch(sql -> sql.endsWith("ISOLATION LEVEL SNAPSHOT"));
    assertThat(reads()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"source_table, recent", "query, select * from [Recent]"})
  void viewMayHaveNolockSoItGetsASecondLookUnderSnapshotsToo(String option, String value) {
    Pipeline orders =
        givenOrders().option("strategy", "replace").option("key", "id").option(option, value);
    execute(
        "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON",
        "create view recent as select * from orders");
    sync(orders).counted(inserted(3));

    server.expect(StandIn.MISSED_ROW);

    sync(orders).counted(unchanged(3));
  }

  @Test
  void viewKeepsTheLoginsDateFormatAndADateThatItWouldMisreadIsRefused() {
    execute(
        "create table t (id int, born date)",
        "insert into t values (1, '2026-03-02')",
        "create view v as select * from t");
    Pipeline dated = pipeline("v").option("where", "born >= '2026-03-01'");
    sync(dated).counted(inserted(1));

    server.readDayFirst();

    sync(dated).failed("'2026-03-01'", "dateFormat");
    sync(dated.option("where", "born >= CAST('2026-03-01' AS date)")).counted(unchanged(1));
    assertThat(server.statements()).noneMatch(sql -> sql.contains("DATEFORMAT"));
    sync(dated.from(url() + "&dateFormat=ymd")).counted(unchanged(1));
    assertThat(server.statements()).contains("SET DATEFORMAT ymd");
  }

  @Test
  void serverBefore2012IsRefusedBeforeAnyQuery() {
    server.claimVersion(10);

    sync(pipeline("orders")).failed("version 10.", "SQL Server 2012 or later");

    assertThat(server.statements()).noneMatch(sql -> sql.contains("SELECT"));
  }

  @Test
  void readThatFailsHalfwayDeletesNothingAndIsTriedAgain() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));

    server.expect(StandIn.error(1205));
    sync(orders).counted(unchanged(3)).warned("Trying again", "1205");
    server.expect(StandIn.LOST_CONNECTION);
    sync(orders).counted(unchanged(3)).warned("Trying again", "Check the connection");
    server.expect(StandIn.error(229));
    sync(orders).failed("Grant SELECT");

    assertRows("select id from orders", "41", "42", "43");
  }

  @Test
  void halfASurrogatePairIsRefusedAndTheReadCancelled() {
    execute(
        "create table names (id int primary key, name nvarchar(4000))",
        "insert into names select x, CASE x WHEN 2 THEN CHAR(55357) ELSE SPACE(4000) END from system_range(1, 300)");

    sync(pipeline("names")).failed("\"name\"", "not valid Unicode", "id=2");

    assertThat(server.cancellations()).isEqualTo(1);
  }

  @Test
  void initAdvisesTheRowversionOfALargeTable() {
    execute(
        "create table items (id int primary key, fecha_modificacion datetime, rv rowversion)",
        "insert into sys.partitions select object_id, 1, 3000000000, 1 from sys.objects");

    assertThat(pipeline().init())
        .contains("About 3,000,000,000 rows", "cursor: rv", "reader:${SOURCE_PASSWORD:-}@");
  }

  @Test
  void loginFailsWithoutItsPasswordAndEncryptionIsTheDefault() {
    Pipeline orders = givenOrders();
    String wrong =
        sync(orders.from(url().replace(StandIn.PASSWORD, "hush")))
            .failed("Login failed", "password")
            .result()
            .error();

    assertThat(wrong).doesNotContain("hush");
    sync(orders.from(url().replace("?encrypt=false", ""))).failed("encrypt");
    sync(orders.from(
            "jdbc:sqlserver://%s;databaseName=erp;user=a@b;password={%s};encrypt=false"
                .formatted(server.server(), StandIn.PASSWORD)))
        .counted(inserted(3));
    assertThat(destination.states())
        .singleElement()
        .asString()
        .contains("sqlserver STANDIN/erp/dbo");
  }
}
