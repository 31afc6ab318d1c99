package dev.lockstep.lake;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.testing.ReleasedTables;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tables that an earlier release stored go on without a reload, which would show as more rows read,
 * or as a warning. {@code testing/releases} has the pipeline and the rows that the release loaded.
 */
final class StoredByReleaseTest {
  private ReleasedTables tables;

  static List<String> versions() {
    return ReleasedTables.versions();
  }

  static Stream<Arguments> archives() {
    return Stream.of("postgresql", "mariadb", "duckdb", "sqlite", "iceberg", "delta", "parquet")
        .flatMap(scheme -> versions().stream().map(version -> arguments(version, scheme)));
  }

  @AfterEach
  void close() throws IOException {
    if (tables != null) {
      tables.close();
    }
  }

  @ParameterizedTest
  @MethodSource("archives")
  void everyTableGoesOnWhereTheReleaseLeftIt(String version, String scheme) throws IOException {
    tables = ReleasedTables.unpack(version, scheme);
    Pipeline pipeline = tables.pipeline();

    timeCursorAndHistoryGoOn(pipeline.tables("orders"));
    numberCursorGoesOn(pipeline.tables("events"));
    replacedTableGoesOn(pipeline.tables("products"));
    scd2HistoryGoesOn(pipeline.tables("prices"));
    firstLoadResumes(pipeline.tables("movements"));
    deletedKeyStaysDeleted(pipeline.tables("customers"));
    loadedFileIsNotLoadedAgain(pipeline.tables("clicks"));
  }

  @ParameterizedTest
  @MethodSource("versions")
  void tableFromPostgresGoesOn(String version) throws IOException {
    tables = ReleasedTables.unpack(version, "postgresql");
    TestDatabase source = tables.restorePostgresSource();
    Pipeline invoices =
        Pipeline.to(tables.destination().url())
            .from(source.url())
            .tables("invoices")
            .option("cursor", "modified_at");

    sync(invoices).counted(unchanged(1)).didNotWarn();
    source.execute("update invoices set total = 11, modified_at = '2024-05-05' where total = 10.5");
    sync(invoices).counted(updated(1), unchanged(1)).didNotWarn();
    assertRows("select total, tags from invoices", "11.00|{a}", "20.00|{}", "NULL|NULL");
    check(invoices).passed();
  }

  @ParameterizedTest
  @MethodSource("versions")
  void inboxTableWithoutAChecksumPassesOnlyOnceItHasBeenCompared(String version)
      throws IOException {
    tables = ReleasedTables.unpack(version, "duckdb");
    Pipeline customers = tables.pipeline().tables("customers");
    Pipeline clicks = tables.pipeline().tables("clicks");
    check(customers).waits().warned("without a checksum");
    tables.destination().execute("update customers set name = 'edited' where id = 1");
    tables.destination().execute("insert into clicks values ('added', 1)");

    sync(customers).succeeded();
    check(customers).waits();
    repair(customers).counted(updated(1), unchanged(1));
    check(customers).passed().didNotWarn();

    repair(clicks).failed("without a checksum", "state reset");
    check(clicks).waits();
    clicks.resetState();
    sync(clicks).succeeded();
    check(clicks).passed();
    assertRows("select page from clicks", "home", "home", "added");
  }

  private void timeCursorAndHistoryGoOn(Pipeline orders) {
    List<SyncResult> runs = orders.history(10);
    assertThat(runs)
        .extracting(SyncResult::inserted, SyncResult::updated, SyncResult::cursor)
        .containsExactly(
            tuple(0L, 1L, "2024-05-04T10:00:00.25"), tuple(3L, 0L, "2024-05-03T10:00:00"));
    List<TableCheck> checks = orders.pastChecks(10);
    assertThat(checks)
        .extracting(TableCheck::verdict, TableCheck::sourceRows)
        .containsExactly(tuple(TableCheck.Verdict.PASS, 3L));

    sync(orders).counted(unchanged(1)).didNotWarn();
    change("update orders set status = 'sent', modified_at = '2024-05-05 10:00:00' where id = 1");
    sync(orders).counted(updated(1), unchanged(1)).savedCursor("2024-05-05T10:00:00").didNotWarn();
    assertRows(
        "select id, status, total from orders", "1|sent|10.50", "2|paid|20.00", "3|año|NULL");
    check(orders).passed();

    assertThat(orders.history(10)).hasSize(4).containsAll(runs);
    assertThat(orders.pastChecks(10)).hasSize(2).containsAll(checks);
  }

  private void numberCursorGoesOn(Pipeline events) {
    change("insert into events values (4, 'login')");
    sync(events).counted(inserted(1), unchanged(1)).savedCursor("4").didNotWarn();
    assertRows("select id from events", "1", "2", "3", "4");
  }

  private void replacedTableGoesOn(Pipeline products) {
    sync(products).counted(unchanged(2)).didNotWarn();
    change("delete from products where code = 'b'");
    sync(products).counted(unchanged(1), deleted(1)).didNotWarn();
    assertRows("select code, weight, since from products", "a|0.1|2024-02-29");
  }

  private void scd2HistoryGoesOn(Pipeline prices) {
    change("update prices set cents = 120 where code = 'a'");
    sync(prices).counted(updated(1), unchanged(1)).didNotWarn();
    assertRows("select code, cents from prices where valid_to is null", "a|120", "b|200");
    assertRows("select code, cents from prices where valid_to is not null", "a|100", "a|110");
  }

  private void firstLoadResumes(Pipeline movements) {
    assertThat(movements.status().get(0).loadedRows()).isEqualTo(6);
    assertThat(movements.history(10))
        .extracting(SyncResult::status)
        .containsExactly(SyncResult.Status.FAILED);

    // The release counted no rows behind the cursor, so a second pass starts at the last row.
    sync(movements).counted(inserted(4), unchanged(1)).warnedOnly("resumed", "6 rows");
    assertRows("select count(*), count(distinct id) from movements", "10|10");
    check(movements).passed();
  }

  /** A marker with version 5 deleted customer 2. */
  private void deletedKeyStaysDeleted(Pipeline customers) {
    sync(customers).counted().didNotWarn();
    tables.deliver("customers", "3.csv", "id,name,seq,op\n2,Late,4,u\n4,Centro,1,u\n");
    sync(customers).counted(inserted(1), skipped(1)).didNotWarn();
    assertRows("select id, name from customers", "1|Norte", "3|Oeste", "4|Centro");
    check(customers).passed().warned("Run repair");
    repair(customers).counted(unchanged(3));
    check(customers).passed().didNotWarn();
  }

  /** With no key, a file that loaded again would double its rows. */
  private void loadedFileIsNotLoadedAgain(Pipeline clicks) {
    tables.deliver("clicks", "2.csv", "page,seconds\ncart,7\n");
    sync(clicks).counted(inserted(1)).didNotWarn();
    sync(clicks).counted().didNotWarn();
    tables.deliver("clicks", "1.csv", "page,seconds\nhome,3\nhome,3\nhelp,1\n");
    sync(clicks).counted(inserted(1)).didNotWarn();
    assertRows("select page, seconds from clicks", "home|3", "home|3", "cart|7", "help|1");
  }

  private void change(String sql) {
    tables.source().execute(sql);
  }

  private void assertRows(String query, String... expected) {
    assertThat(tables.destination().rows(query)).as(query).containsExactlyInAnyOrder(expected);
  }
}
