package dev.lockstep.sql.mysql;

import dev.lockstep.engine.Row;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Adds the primary key to a table that Lockstep created. MySQL limits a key's size, so text and
 * binary key columns may need a length.
 *
 * @param numbered whether the table currently has the key {@link #LOAD_ORDER}
 */
record PrimaryKey(MySqlEngine engine, String table, TableSchema schema, boolean numbered) {
  /**
   * An invisible auto-increment key that records the load order. Staging tables have it, and so do
   * tables without a key on a server that requires one.
   */
  static final String LOAD_ORDER = "_lockstep_loaded";

  static final String LOAD_ORDER_DEFINITION =
      LOAD_ORDER + " bigint NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY";

  static final int MAX_BYTES = 3072;

  /** An upper bound for the size of a number, a time or a UUID. */
  private static final int FIXED_BYTES = 36 * MySqlTypes.BYTES_PER_CHARACTER;

  /**
   * Sets the primary key, which may be empty. It uses a single ALTER, so that a killed run has made
   * either all of the changes or none.
   */
  void changeTo(List<String> key) {
    boolean dropsNumbers = numbered && !(key.isEmpty() && engine.session().requiresPrimaryKeys());
    if (!numbered && schema.primaryKey().equals(key)) {
      return;
    }
    List<String> changes = new ArrayList<>();
    if (dropsNumbers) {
      changes.addAll(List.of("DROP PRIMARY KEY", "DROP COLUMN " + LOAD_ORDER));
    } else if (numbered) {
      // Only a rebuild keeps an older snapshot from reading a first load's earlier chunks alone.
      changes.add("FORCE");
    }
    changes.addAll(
        shortenings(key.stream().map(name -> Columns.get(schema.columns(), name)).toList()));
    if (!key.isEmpty()) {
      changes.add("ADD PRIMARY KEY (" + Sql.list(key, engine.dialect()::quote) + ")");
    }
    engine.execute("ALTER TABLE " + table + " " + String.join(", ", changes));
  }

  /** Returns MODIFY clauses that make the key fit. */
  private List<String> shortenings(List<Column> key) {
    List<String> changes = new ArrayList<>();
    shortLengths(key)
        .forEach(
            (name, length) ->
                changes.add(
                    "MODIFY " + engine.definition(shortened(Columns.get(key, name), length))));
    return changes;
  }

  /**
   * Returns how many characters or bytes an index has room for, of each column that is too long.
   * Short columns keep their size, and long ones share the remaining bytes equally.
   */
  static Map<String, Long> shortLengths(List<Column> key) {
    List<Column> shortestFirst =
        key.stream().sorted(Comparator.comparingLong(PrimaryKey::bytes)).toList();
    Map<String, Long> lengths = new LinkedHashMap<>();
    long left = MAX_BYTES;
    for (int i = 0; i < key.size(); i++) {
      Column column = shortestFirst.get(i);
      long share = Math.min(bytes(column), left / (key.size() - i));
      if (share < bytes(column)) {
        lengths.put(
            column.name(),
            column.type().kind() == Kind.BYTES ? share : share / MySqlTypes.BYTES_PER_CHARACTER);
      }
      left -= share;
    }
    return lengths;
  }

  private static long bytes(Column column) {
    ColumnType type = column.type();
    if (!MySqlSyntax.isLong(type)) {
      return FIXED_BYTES;
    }
    long length = type.precision() == 0 ? Integer.MAX_VALUE : type.precision();
    return type.kind() == Kind.BYTES ? length : length * MySqlTypes.BYTES_PER_CHARACTER;
  }

  /**
   * Returns the column with a length limit, and throws if a value exceeds it. The ALTER itself
   * would silently cut off trailing spaces.
   */
  private Column shortened(Column column, long length) {
    MySqlDialect dialect = engine.dialect();
    boolean binary = column.type().kind() == Kind.BYTES;

    String name = dialect.quote(column);
    for (Row row :
        engine.query(
            "SELECT %s FROM %s WHERE CHAR_LENGTH(%s) > %s LIMIT 1"
                .formatted(dialect.asText(name, column.type()), table, name, length))) {
      throw Errors.refused(
          "The key column \"%s\" holds \"%s\", which is longer than the %s %s that MySQL's primary key has room for. Choose a shorter key, or create the table yourself without a primary key.",
          column.name(), Words.key(row.text(0)), length, binary ? "bytes" : "characters");
    }
    return column.withType(
        dialect.types().parse((binary ? "varbinary(" : "varchar(") + length + ")"));
  }
}
