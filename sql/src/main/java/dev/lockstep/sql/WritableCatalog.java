package dev.lockstep.sql;

import dev.lockstep.connector.DestinationTable;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.List;
import java.util.Optional;

/** What a database adds to its {@link Catalog} to be a destination. Not thread-safe. */
public interface WritableCatalog extends Catalog {
  boolean exists(String table);

  /** As {@link DestinationTable#place}. */
  String place(String table);

  /** Takes a lock that lasts until the session ends, if it is free. */
  boolean tryLock(String table);

  /** Creates the schema if it is missing, then runs DDL that other writers may be running too. */
  void createShared(List<String> statements);

  /** As {@link DestinationTable#incarnation}. */
  String incarnation(String table);

  /** The columns by which the engine addresses a row of this table; empty if they are hidden. */
  List<String> rowAddress(List<Column> columns);

  /** An ORDER BY term that puts the rows of later commits first, in a table only appended to. */
  String latestFirst();

  /**
   * How many rows of a table were written by a later transaction than another row; 0 if the engine
   * cannot tell.
   *
   * @param row the end of a query for that row, from FROM on
   */
  default long rowsWrittenAfter(String table, String row) {
    return 0;
  }

  /** What an INSERT says between its columns and its query. */
  default String insertClause() {
    return "";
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
