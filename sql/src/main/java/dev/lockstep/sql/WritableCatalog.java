package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.FirstLoadTable;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.RowAddress;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.ForeignKey;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The operations that a database must support, beyond a {@link Catalog}, to be a destination. Not
 * thread-safe.
 */
public interface WritableCatalog extends Catalog {
  @Override
  JdbcEngine engine();

  @Override
  default Optional<WritableCatalog> inSchema(String other) {
    return Optional.empty();
  }

  /** Returns the schemas that may have a table of this name which the user can read. */
  default List<String> schemasWith(String table) {
    return schemas();
  }

  boolean exists(String table);

  /** Normalizes a table name, so that two names for the same table are equal. */
  default String foldedName(String table) {
    return engine().dialect().foldedName(table);
  }

  /** Implements {@link DestinationTable#isSameTable}. */
  default boolean is(String table, String relation, SourceEngine reader) {
    Dialect dialect = engine().dialect();
    return reader.equals(engine())
        && dialect.foldedName(relation).equals(dialect.foldedName(relation(table)));
  }

  /** Throws if the table exists and a run could not write to it safely. */
  default void admit(String table, TableLayout wanted) {}

  /**
   * Throws if a crash could lose the table's committed rows. Called when {@code archive} is set,
   * because the source files are moved away after the commit.
   */
  default void admitArchive(String table) {}

  /** Implements {@link DestinationTable#awaitDurable}. */
  default void awaitDurable() {}

  /** Implements {@link DestinationTable#eraseFreedSpace}. */
  default boolean eraseFreedSpace() {
    return false;
  }

  /** Implements {@link DestinationTable#location}. */
  String place(String table);

  /** Names the user, if the database shows each user only a part of its catalog. */
  default String viewer() {
    return "";
  }

  /**
   * Tries to take the table's writer lock, which must last until the session ends. Returns false if
   * another session holds it. Called only if the engine declares such locks.
   */
  default boolean tryLock(String table) {
    throw new UnsupportedOperationException("The engine declares locks, and its catalog has none");
  }

  /**
   * Creates the schema if it is missing, then runs the DDL statements. Must tolerate other writers
   * that run the same statements at the same time.
   */
  void createShared(List<String> statements);

  /**
   * Returns the SQL type of a text or timestamp column in the state tables.
   *
   * @param length the maximum length of a text in the key, and otherwise 0
   */
  default String stateType(Kind kind, int length) {
    return kind == Kind.TEXT ? "text" : "timestamptz";
  }

  /**
   * Creates a table. An implementation may add the primary key here, or wait for {@link
   * #addPrimaryKey}, which is called after the table is filled.
   */
  default void create(String table, List<Column> columns, List<String> key) {
    engine().createTable(relation(table), columns);
  }

  /**
   * Creates an append-only staging table. It must support {@link #rowAddress} and {@link
   * #latestFirst}.
   */
  default void createHidden(String table, List<Column> columns) {
    engine().createTable(relation(table), columns);
  }

  /** Returns the hidden table of a table's first load. Override this to fill it in a faster way. */
  default FirstLoadTable firstLoadTable(
      Supplier<String> name, String table, FirstLoadTable standard) {
    return standard;
  }

  /** Implements {@link DestinationTable#loadsDirectly}. */
  default boolean loadsDirectly() {
    return false;
  }

  /** Implements {@link DestinationTable#tableId}. */
  String incarnation(String table);

  /**
   * Implements {@link DestinationTable#rowAddress}. The address has no parts if the table's own
   * columns shadow the row id, and the database has no other way to locate a row.
   */
  RowAddress rowAddress(String table, List<Column> columns);

  /** Returns an ORDER BY term that sorts an append-only table's latest commits first. */
  String latestFirst(List<Column> columns);

  /**
   * Returns the user column, if any, that shadows the row id which {@link #latestFirst} needs. The
   * caller renames it temporarily.
   */
  default Optional<Column> columnShadowingRowId(List<Column> columns) {
    return Optional.empty();
  }

  /**
   * Counts the rows of a table that were written by a later transaction than a given row. Returns 0
   * if the database cannot tell.
   *
   * @param row the FROM and WHERE clauses that select the given row
   */
  default long rowsWrittenAfter(String table, String row) {
    return 0;
  }

  /** Returns an SQL expression for the time of the current transaction. */
  default String now() {
    return "now()";
  }

  /**
   * Returns a DELETE of the rows that join to a row of {@code source} on the condition.
   *
   * @param address the columns that uniquely identify a row of the table
   */
  default String deleteSql(
      String table, String alias, List<String> address, String source, String condition) {
    return "DELETE FROM %s AS %s USING %s AS source WHERE %s"
        .formatted(table, alias, source, condition);
  }

  /**
   * Returns an UPDATE of the rows, aliased {@code target}, that join to a row of {@code source} on
   * the condition.
   *
   * @param assignments SQL expressions by quoted column name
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

  /**
   * Returns a statement that inserts rows, or updates the value columns of those whose key exists.
   *
   * @param rows what follows VALUES: the key columns and then the value columns
   */
  default String upsertSql(String table, List<String> key, List<String> values, String rows) {
    return "INSERT INTO %1$s (%2$s, %3$s) VALUES %4$s ON CONFLICT (%2$s) DO UPDATE SET %5$s"
        .formatted(
            table,
            String.join(", ", key),
            String.join(", ", values),
            rows,
            Sql.list(values, column -> column + " = excluded." + column));
  }

  /** Returns any keywords that an INSERT needs between its column list and its SELECT. */
  default String insertClause() {
    return "";
  }

  /** Called before rows of this table are inserted, updated or deleted. */
  default void prepareToChange(String table, TableSchema stored) {}

  /**
   * Extracts the row that violated a constraint from a failure, as text by column name. Leave out
   * any column whose value is uncertain. Must not query the server, because the transaction has
   * failed.
   */
  default Map<String, String> rejectedRow(
      LockstepException failure, String table, List<Column> columns) {
    return Map.of();
  }

  Constraints constraints(String table);

  /** When a database checks a foreign key that is not declared as deferred. */
  enum KeyChecks {
    AFTER_ROW,
    /** After all the statements of one {@link JdbcEngine#write}. Rules act only then, too. */
    AFTER_STATEMENT,
    /** At the commit, though rules such as ON DELETE CASCADE act after each row. */
    AT_COMMIT
  }

  default KeyChecks keyChecks() {
    return KeyChecks.AFTER_ROW;
  }

  /**
   * Returns the foreign keys that a write to this schema has to respect. Where that is cheap, they
   * include those by which other schemas refer to it.
   */
  default List<ForeignKey> enforcedKeys() {
    return foreignKeys();
  }

  /** Returns the schema of a table that a foreign key names. */
  default WritableCatalog schemaOf(ForeignKey.End end) {
    return inSchema(end.schema()).orElse(this);
  }

  default String place(ForeignKey.End end) {
    return schemaOf(end).place(end.table());
  }

  default String relation(ForeignKey.End end) {
    return schemaOf(end).relation(end.table());
  }

  /** Implements {@link DestinationTable#schemaEditor}. */
  default Optional<SqlSchemaEditor> schemaEditor(String table) {
    return Optional.empty();
  }

  /** Adapts a DELETE of rows that will be reinserted, so that no foreign key action fires. */
  default String withoutForeignKeyActions(String delete) {
    return delete;
  }

  /**
   * Returns SQL that adds {@code steps} days to a date, or as many seconds to a time or timestamp.
   */
  default String plusDaysOrSeconds(String value, ColumnType type, String steps) {
    return "%s + %s * INTERVAL '1' %s"
        .formatted(value, steps, type.kind() == Kind.DATE ? "DAY" : "SECOND");
  }

  /**
   * Returns true if deleting and reinserting whole rows is faster than updating them, and has no
   * other effects.
   */
  default boolean prefersRewriting(String table) {
    return false;
  }

  /**
   * Returns a value to assign before the real one, if this database skips an update when its {@code
   * =} treats the old and new values as equal although they differ.
   */
  default Optional<String> intermediateValue(String value, ColumnType type) {
    return Optional.empty();
  }

  default void addColumn(String table, Column column) {
    engine()
        .execute("ALTER TABLE " + relation(table) + " ADD COLUMN " + engine().definition(column));
  }

  default void dropIfExists(String table) {
    engine().executeWithNext("DROP TABLE IF EXISTS " + relation(table));
  }

  /** Changes a column to a wider type, which can hold all of its current values. */
  default void widen(String table, Column column) {
    Dialect dialect = engine().dialect();
    String name = dialect.quote(column);
    // A column whose type was inferred from files may hold empty strings, or numbers that convert
    // to a decimal exactly only through their text.
    String using =
        column.is(Column.Trait.RETYPED)
            ? " USING " + column.type().cast("nullif(" + dialect.asText(name) + ", '')")
            : "";
    engine()
        .execute(
            "ALTER TABLE %s ALTER COLUMN %s TYPE %s%s"
                .formatted(relation(table), name, column.type(), using));
  }

  /** Adds the primary key to a table that Lockstep has just created and filled. */
  void addPrimaryKey(String table, List<String> key);

  /**
   * Renames a staging table to its final name, and adds the primary key unless it is empty. The key
   * comes first, because DuckDB does not check one that is added after a rename until the commit.
   */
  default void publish(String hidden, String table, List<String> key) {
    if (!key.isEmpty()) {
      addPrimaryKey(hidden, key);
    }
    rename(hidden, table);
  }

  default void rename(String table, String name) {
    engine()
        .executeWithNext(
            "ALTER TABLE " + relation(table) + " RENAME TO " + engine().dialect().quote(name));
  }

  default String addPrimaryKeySql(String table, List<String> key) {
    return "ALTER TABLE %s ADD PRIMARY KEY (%s)"
        .formatted(relation(table), Sql.list(key, engine().dialect()::quote));
  }
}
