package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Arrangement;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a database adds to its {@link Catalog} to be a destination. Not thread-safe. */
public interface WritableCatalog extends Catalog {
  boolean exists(String table);

  /** A form in which two names are equal if they mean one table. */
  default String foldedName(String table) {
    return engine().dialect().foldedName(table);
  }

  /** As {@link DestinationTable#is}. */
  default boolean is(String table, String relation, Engine reader) {
    Dialect dialect = engine().dialect();
    return reader.equals(engine())
        && dialect.foldedName(relation).equals(dialect.foldedName(relation(table)));
  }

  /** False if DDL commits by itself, and with it what was written before. */
  default boolean rollsBackDdl() {
    return true;
  }

  /** Refuses a table that exists, if a run could not write it safely. */
  default void admit(String table, Arrangement wanted) {}

  /** Refuses a table whose rows a crash would lose, if their files are to be archived. */
  default void admitArchive(String table) {}

  /** As {@link DestinationTable#awaitDurable}. */
  default void awaitDurable() {}

  /** As {@link DestinationTable#place}. */
  String place(String table);

  /** Takes a lock that lasts until the session ends, if it is free. */
  boolean tryLock(String table);

  /** Creates the schema if it is missing, then runs DDL that other writers may be running too. */
  void createShared(List<String> statements);

  /** The type of a state table's text, which is part of its key if it has a length. */
  default String stateText(int length) {
    return "text";
  }

  /** The type of a state table's times. */
  default String stateTime() {
    return "timestamptz";
  }

  /** Makes a table, which gets this key now or else through {@link #addPrimaryKey}. */
  default void create(String table, List<Column> columns, List<String> key) {
    engine().createTable(relation(table), columns);
  }

  /**
   * Makes a table that is only appended to, whose rows have an address and {@link #latestFirst}.
   */
  default void createHidden(String table, List<Column> columns) {
    engine().createTable(relation(table), columns);
  }

  /** As {@link DestinationTable#incarnation}. */
  String incarnation(String table);

  /** The columns by which the engine addresses a row of this table; empty if they are hidden. */
  List<String> rowAddress(List<Column> columns);

  /**
   * The same, in an engine where it depends on the table; as {@link DestinationTable#rowAddress}.
   */
  default List<String> rowAddress(String table, List<Column> columns) {
    return rowAddress(columns);
  }

  /** An ORDER BY term that puts the rows of later commits first, in a table only appended to. */
  String latestFirst(List<Column> columns);

  /** The column that hides the row numbers of {@link #latestFirst} until it is renamed. */
  default Optional<Column> hidingRowNumber(List<Column> columns) {
    return Optional.empty();
  }

  /**
   * How many rows of a table were written by a later transaction than another row; 0 if the engine
   * cannot tell.
   *
   * @param row the end of a query for that row, from FROM on
   */
  default long rowsWrittenAfter(String table, String row) {
    return 0;
  }

  /** The time of the current transaction. */
  default String now() {
    return "now()";
  }

  /**
   * Deletes the rows for which a row {@code source} of another relation meets a condition.
   *
   * @param address the columns that tell the table's rows apart
   */
  default String deleteSql(
      String table, String alias, List<String> address, String source, String condition) {
    return "DELETE FROM %s AS %s USING %s AS source WHERE %s"
        .formatted(table, alias, source, condition);
  }

  /**
   * Sets quoted columns of each row {@code target} for which a row {@code source} meets a
   * condition.
   */
  default String updateSql(
      String table, Map<String, String> assignments, String source, String condition) {
    return "UPDATE %s AS target SET %s FROM %s AS source WHERE %s"
        .formatted(
            table,
            Sql.list(
                List.copyOf(assignments.entrySet()), set -> set.getKey() + " = " + set.getValue()),
            source,
            condition);
  }

  /** What ends an INSERT that sets these values in the rows whose key is there already. */
  default String overwriting(List<String> key, List<String> values) {
    return "ON CONFLICT (%s) DO UPDATE SET %s"
        .formatted(
            String.join(", ", key), Sql.list(values, column -> column + " = excluded." + column));
  }

  /** What an INSERT says between its columns and its query. */
  default String insertClause() {
    return "";
  }

  /** Called before rows of this table are inserted, updated or deleted. */
  default void prepareToChange(String table, TableSchema stored) {}

  /**
   * What a failed write shows of the row that broke a constraint: a text for each of the table's
   * columns that it shows for certain. Asks the server nothing, since the transaction has failed.
   */
  default Map<String, String> refusedRow(
      LockstepException failure, String table, List<Column> columns) {
    return Map.of();
  }

  Constraints constraints(String table);

  default boolean hasSavepoints() {
    return true;
  }

  /** A DELETE of rows that are about to be inserted again, which no foreign key may act on. */
  default String withoutCascades(String delete) {
    return delete;
  }

  /** A date that is some days later, or a time that is as many seconds later. */
  default String later(String value, ColumnType type, String steps) {
    return "%s + %s * INTERVAL '1' %s"
        .formatted(value, steps, type.kind() == Kind.DATE ? "DAY" : "SECOND");
  }

  /** Whether deleting and inserting a whole row is faster than updating it, and as harmless. */
  default boolean prefersRewriting(String table) {
    return false;
  }

  /**
   * A value to pass through on the way to a new one, if the engine's UPDATE would leave an old
   * value that its loose {@code =} calls the same.
   */
  default Optional<String> detour(String value, ColumnType type) {
    return Optional.empty();
  }

  default void addColumn(String table, Column column) {
    engine()
        .execute("ALTER TABLE " + relation(table) + " ADD COLUMN " + engine().definition(column));
  }

  default void dropIfExists(String table) {
    engine().execute("DROP TABLE IF EXISTS " + relation(table));
  }

  /** Gives a column a type that holds all its values. */
  default void widen(String table, Column column) {
    Dialect dialect = engine().dialect();
    String name = dialect.quote(column);
    // A retyped column may hold empty strings, or decimals that only their text converts exactly.
    String using =
        column.is(Column.Trait.RETYPED)
            ? " USING " + column.type().cast("nullif(" + dialect.asText(name) + ", '')")
            : "";
    engine()
        .execute(
            "ALTER TABLE %s ALTER COLUMN %s TYPE %s%s"
                .formatted(relation(table), name, column.type(), using));
  }

  /**
   * Whether it may put the present into a time that an update leaves out, and the present or a
   * serial number in place of a NULL.
   */
  default boolean makesUpValues() {
    return false;
  }

  /** Gives a table that Lockstep has just made and filled its key. */
  void addPrimaryKey(String table, List<String> key);

  /** Gives a table another name and a primary key, unless the key is empty. */
  void publish(String hidden, String table, List<String> key);

  default void rename(String table, String name) {
    engine()
        .execute("ALTER TABLE " + relation(table) + " RENAME TO " + engine().dialect().quote(name));
  }

  default String addPrimaryKeySql(String table, List<String> key) {
    return "ALTER TABLE %s ADD PRIMARY KEY (%s)"
        .formatted(relation(table), Sql.list(key, engine().dialect()::quote));
  }
}
