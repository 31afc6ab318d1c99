package dev.lockstep.warehouse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.RowAddress;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.sql.Catalog;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.QualifiedName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * One schema of a warehouse, which need not exist. Each DDL statement takes effect at once. What
 * only reads the catalog should not wake the warehouse. Not thread-safe.
 *
 * <p>A declared primary key is not enforced, so {@link #find} must report no unique keys.
 */
public interface WarehouseCatalog extends Catalog {
  @Override
  Session engine();

  @Override
  Optional<? extends WarehouseCatalog> inSchema(String other);

  Commits commits();

  default boolean exists(String table) {
    return find(table).isPresent();
  }

  /** Normalizes a table's name, so that two names for the same table are equal. */
  default String foldedName(String table) {
    return engine().dialect().foldedName(table);
  }

  /** Implements {@link Destination#catalogName}. */
  default QualifiedName catalogName(QualifiedName table) {
    return table;
  }

  /** Implements {@link DestinationTable#tableId} for a table that exists. */
  String tableId(String table);

  /**
   * Returns a text that is another one after any change to the rows of a table, which exists. Empty
   * if the catalog cannot tell.
   */
  default Optional<String> changeStamp(String table) {
    return Optional.empty();
  }

  /** Returns a table's comment, or an empty text if it has none or does not exist. */
  String comment(String table);

  default void setComment(String table, String text) {
    engine()
        .execute("COMMENT ON TABLE " + relation(table) + " IS " + engine().dialect().literal(text));
  }

  /** Throws if the table exists and a run could not write to it safely. */
  default void admit(String table) {}

  /**
   * Whether stored rows are changed by {@link InPlaceWrites}. That is needed where {@link
   * #admitReinserting} cannot tell if their values can be read as they are.
   */
  default boolean updatesInPlace() {
    return false;
  }

  /** Throws if a stored row would lose something if it were deleted and inserted again. */
  default void admitReinserting(String table) {}

  /**
   * Returns every row of one of Lockstep's own tables, which has these columns of text and BIGINT.
   */
  default List<Row> rowsOf(String table, List<Column> columns) {
    return engine().query("SELECT " + Sql.list(columns, Column::name) + " FROM " + relation(table));
  }

  /**
   * Returns a condition that is true at least for each stored row that equals a row of {@code
   * others} in these columns, where NULL equals NULL. It names the columns without an alias.
   *
   * @param reader must run any query on {@code others}, whose scratch tables may still be postponed
   */
  default Optional<String> mayMatch(
      SourceEngine reader, String table, String others, List<Column> columns) {
    return KeyFilter.among(engine().dialect(), others, columns);
  }

  /**
   * Throws a conflict if another writer has moved a row out of reach of a condition from {@link
   * #mayMatch}, so that a comparison may have missed it. It is called before the table is changed.
   */
  default void confirmMatches(String table) {}

  /** Returns SQL for a digest that differs for any two rows that differ in these columns. */
  default String rowDigest(List<Column> columns, Function<Column, String> value) {
    return RowAddress.digestOf(engine().dialect(), columns, value);
  }

  /** Returns the relation to read for a user's query, which is in parentheses. */
  default String usersQuery(String query) {
    return query;
  }

  /** Returns SQL for the current instant. */
  default String now() {
    return "CURRENT_TIMESTAMP";
  }

  /** Creates the schema if it is missing. It must need no right to do so if the schema exists. */
  void ensureSchema();

  /** Creates an empty table, and fails if it exists. */
  default void create(String table, List<Column> columns, TableLayout layout) {
    Dialect dialect = engine().dialect();
    List<String> parts =
        Sql.each(
            columns,
            column ->
                definition(column) + (layout.key().contains(column.name()) ? " NOT NULL" : ""));
    if (!layout.key().isEmpty()) {
      parts.add("PRIMARY KEY (" + Sql.list(layout.key(), dialect::quote) + ")");
    }
    engine().execute("CREATE TABLE " + relation(table) + " (" + String.join(", ", parts) + ")");
  }

  /**
   * Like {@link #create}, for a target whose commit follows at once, and returns its {@link
   * #tableId}. A warehouse may leave the creation to that commit.
   */
  default String createTarget(String table, List<Column> columns, TableLayout layout) {
    create(table, columns, layout);
    return tableId(table);
  }

  /** Creates a table with the rows of a query, in one step, and fails if it exists. */
  default void createAs(String table, String query) {
    engine().execute("CREATE TABLE " + relation(table) + " AS " + query);
  }

  /** Runs {@code create} unless the table exists. Another run may be creating it too. */
  default void createIfMissing(String table, Runnable create) {
    if (exists(table)) {
      return;
    }
    try {
      ensureSchema();
      create.run();
    } catch (LockstepException e) {
      if (!exists(table)) {
        throw e;
      }
    }
  }

  default void drop(String table) {
    engine().execute("DROP TABLE IF EXISTS " + relation(table));
  }

  /** Returns a column's definition for CREATE TABLE and ADD COLUMN. */
  default String definition(Column column) {
    return engine().dialect().quote(column) + " " + column.type();
  }

  default void addColumn(String table, Column column) {
    engine().execute("ALTER TABLE " + relation(table) + " ADD COLUMN " + definition(column));
  }

  /**
   * Changes a column to a type that holds all its values, in one step, or else throws. If the
   * column is {@link Column.Trait#RETYPED}, an empty text becomes NULL.
   */
  void widen(String table, Column column);

  /**
   * Returns the statements that replace a stored column by a new last one, of another type.
   *
   * @param value converts the stored value, and ends the UPDATE that copies it
   */
  default List<String> replacement(String table, Column column, String value) {
    Column copy = new Column("_lockstep_widened", column.type());
    String copied = engine().dialect().quote(copy);
    String name = engine().dialect().quote(column);
    String alter = "ALTER TABLE " + relation(table);
    return List.of(
        alter + " ADD COLUMN " + definition(copy),
        "UPDATE " + relation(table) + " SET " + copied + " = " + value,
        alter + " DROP COLUMN " + name,
        alter + " RENAME COLUMN " + copied + " TO " + name);
  }

  default void dropColumn(String table, Column column) {
    engine()
        .execute(
            "ALTER TABLE " + relation(table) + " DROP COLUMN " + engine().dialect().quote(column));
  }

  default void renameColumn(String table, String from, String to) {
    Dialect dialect = engine().dialect();
    engine()
        .execute(
            "ALTER TABLE %s RENAME COLUMN %s TO %s"
                .formatted(relation(table), dialect.quote(from), dialect.quote(to)));
  }

  /** Returns the SQL that refers to a scratch table. No two sessions ask for the same name. */
  default String scratchRelation(String name) {
    return engine().dialect().quote(name);
  }

  /**
   * Creates an empty scratch table. If it is not temporary, something must drop it even after the
   * process was killed.
   */
  default void createScratch(String name, List<Column> columns) {
    engine()
        .execute(
            "CREATE TEMPORARY TABLE %s (%s)"
                .formatted(scratchRelation(name), Sql.list(columns, this::definition)));
  }

  /** Like the other, with the rows of a query. */
  default void createScratch(String name, String query) {
    engine().execute("CREATE TEMPORARY TABLE " + scratchRelation(name) + " AS " + query);
  }

  /** Drops scratch tables as the session closes, unless they are temporary. */
  default void dropScratch(List<String> names) {}
}
