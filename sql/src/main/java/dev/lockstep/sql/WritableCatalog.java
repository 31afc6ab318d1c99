package dev.lockstep.sql;

import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.List;

/** What a database adds to its {@link Catalog} to be a destination. Not thread-safe. */
public interface WritableCatalog extends Catalog {
  boolean exists(String table);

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

  /** What an INSERT says between its columns and its query. */
  default String insertClause() {
    return "";
  }

  /** Whether deleting and inserting a whole row is faster than updating it, and as harmless. */
  default boolean prefersRewriting(String table) {
    return false;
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
