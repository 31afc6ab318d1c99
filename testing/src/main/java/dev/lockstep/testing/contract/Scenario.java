package dev.lockstep.testing.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.TableStatus;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One test's source and destination, with the tables and assertions that tests share. */
public interface Scenario {
  TestDatabase source();

  TestDatabase destination();

  /** Another empty database of the source's kind, closed after the test. */
  TestDatabase anotherSource();

  /** The test's temporary folder. */
  Path folder();

  default Pipeline pipeline(String... tables) {
    return toDestination().from(source().url()).tables(tables);
  }

  default Pipeline toDestination() {
    return configure(Pipeline.to(destination().url()));
  }

  default Pipeline load(Path file) {
    return configure(Pipeline.load(file));
  }

  /**
   * Adds the settings that every pipeline of the test needs. Without those for storage, an SDK
   * would look for credentials and go to the real service.
   */
  default Pipeline configure(Pipeline pipeline) {
    return destination().reachedBy(source().reachedBy(pipeline));
  }

  /** Creates orders 41 to 43, last changed a day apart; the first two share a customer. */
  default Pipeline givenOrders() {
    source()
        .execute(
            """
            create table orders (
              id integer primary key, customer_id integer, status varchar(20),
              created_at timestamp, modified_at timestamp)
            """,
            """
            insert into orders values
              (41, 7001, 'paid',    '2025-05-01 09:00:00', '2025-05-17 10:00:00'),
              (42, 7001, 'pending', '2025-05-02 09:00:00', '2025-05-18 12:00:00'),
              (43, 7002, 'shipped', '2025-05-03 09:00:00', '2025-05-19 14:00:00')
            """);
    return pipeline("orders");
  }

  /** The orders, merged by their cursor, which stands at 2025-05-19 14:00. */
  default Pipeline givenSyncedOrders() {
    Pipeline orders = givenOrders().option("cursor", "modified_at");
    Outcome.sync(orders).counted(Outcome.inserted(3)).savedCursor("2025-05-19T14:00:00");
    return orders;
  }

  default void addOrder(int id, String modifiedAt) {
    source()
        .execute(
            "insert into orders values (%s, 7003, 'new', '2025-05-04 09:00:00', '%s')"
                .formatted(id, modifiedAt));
  }

  default void changeOrder(int id, String status, String modifiedAt) {
    source()
        .execute(
            "update orders set status = '%s', modified_at = '%s' where id = %s"
                .formatted(status, modifiedAt, id));
  }

  /** Creates movements 1 to {@code rows}, a day apart from 2022-01-02 for the first thousand. */
  default Pipeline givenMovements(int rows) {
    source()
        .execute(
            "create table movements (id integer primary key, amount integer, modified_at timestamp)",
            """
            insert into movements
            select i, i * 10, timestamp '2022-01-01' + least(i, 1000) * interval '1 day'
            from generate_series(1, %s) as series(i)
            """
                .formatted(rows));
    return pipeline("movements");
  }

  /** Leaves a source table with only these rows, written as after VALUES. */
  default void refill(String table, String values) {
    source().execute("delete from " + table, "insert into " + table + " values " + values);
  }

  /**
   * A Parquet folder keeps no old version, so a run that meets a write to it starts again. In an
   * object store the run goes on with its local copies of the files.
   */
  default boolean writeRestartsARead() {
    return source().url().startsWith("parquet:") && !source().url().contains("://");
  }

  /** False on Spark, which refuses to rename or mask the columns that a table has. */
  default boolean reshapesStoredColumns() {
    return true;
  }

  /**
   * Runs a sync that changes a stored column's type. A destination that lacks the ability must
   * refuse it by name, and the type is then changed by hand first.
   */
  default Outcome changingType(Ability change, String table, String column, Supplier<Outcome> run) {
    if (destination().lacks(change)) {
      String error = run.get().failed('"' + column + '"').result().error();
      destination().changeTypeByHand(table, column, requireNonNull(error));
    }
    return run.get();
  }

  default TableStatus statusOf(Pipeline pipeline) {
    List<TableStatus> tables = pipeline.status();
    assertThat(tables).hasSize(1);
    return tables.get(0);
  }

  /** Asserts what a query finds in the destination, in any order. */
  default void assertRows(String query, String... expected) {
    assertThat(destination().rows(query)).as(query).containsExactlyInAnyOrder(expected);
  }

  /** Asserts the destination's orders, each as {@code id|status}. */
  default void assertOrders(String... expected) {
    assertRows("select id, status from orders", expected);
  }

  /** Asserts that both sides hold the same rows, in all the source's columns. */
  default void assertEqualToSource(String table) {
    String query =
        source().columns(table).stream()
            .map(column -> '"' + column.replace("\"", "\"\"") + '"')
            .collect(Collectors.joining(", ", "select ", " from \"" + table + '"'));
    assertThat(destination().rows(query).stream().sorted().toList())
        .as("rows of %s", table)
        .isEqualTo(source().rows(query).stream().sorted().toList());
  }

  /** Asserts the destination's tables besides Lockstep's own, and that no load is left over. */
  default void assertTables(String... expected) {
    assertThat(destination().tables())
        .noneMatch(table -> table.startsWith("_lockstep_load_"))
        .filteredOn(table -> !table.startsWith("_lockstep_"))
        .containsExactlyInAnyOrder(expected);
  }

  /** Whether a run searches the table for the first late row, rather than read a range again. */
  default boolean searchesForLateRows() {
    return true;
  }
}
