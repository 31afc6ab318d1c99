package dev.lockstep.sql.mysql;

import dev.lockstep.connector.Row;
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
import java.util.List;

/**
 * Gives a table that Lockstep made its primary key, whose texts and bytes need a length.
 *
 * @param numbered whether the table has the key {@link #LOADED} now
 */
record PrimaryKey(MySqlEngine engine, String table, TableSchema schema, boolean numbered) {
  /**
   * An invisible key that numbers rows as they arrive. Hidden tables have it, and so does every
   * table without a key of its own on a server that requires one.
   */
  static final String LOADED = "_lockstep_loaded";

  static final String LOADED_DEFINITION =
      LOADED + " bigint NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY";

  static final int MOST_BYTES = 3072;

  /** No number or time takes more, nor a UUID. */
  private static final int FIXED_BYTES = 36 * MySqlTypes.BYTES_PER_CHARACTER;

  /** One statement, which a killed run has either done or not. The key may be empty. */
  void become(List<String> key) {
    boolean dropsNumbers = numbered && !(key.isEmpty() && engine.session().requiresPrimaryKeys());
    if (!dropsNumbers && schema.primaryKey().equals(key)) {
      return;
    }
    List<String> changes = new ArrayList<>();
    if (dropsNumbers) {
      changes.addAll(List.of("DROP PRIMARY KEY", "DROP COLUMN " + LOADED));
    }
    changes.addAll(
        shortenings(key.stream().map(name -> Columns.get(schema.columns(), name)).toList()));
    if (!key.isEmpty()) {
      changes.add("ADD PRIMARY KEY (" + Sql.list(key, engine.dialect()::quote) + ")");
    }
    engine.execute("ALTER TABLE " + table + " " + String.join(", ", changes));
  }

  /** The short columns take what they need, and the long ones share the rest. */
  private List<String> shortenings(List<Column> key) {
    List<Column> shortestFirst =
        key.stream().sorted(Comparator.comparingLong(PrimaryKey::bytes)).toList();
    List<String> changes = new ArrayList<>();
    long left = MOST_BYTES;
    for (int i = 0; i < key.size(); i++) {
      Column column = shortestFirst.get(i);
      long share = Math.min(bytes(column), left / (key.size() - i));
      if (share < bytes(column)) {
        changes.add("MODIFY " + engine.definition(shortened(column, share)));
      }
      left -= share;
    }
    return changes;
  }

  private static long bytes(Column column) {
    ColumnType type = column.type();
    if (!MySqlSyntax.isLong(type)) {
      return FIXED_BYTES;
    }
    long length = type.precision() == 0 ? Integer.MAX_VALUE : type.precision();
    return type.kind() == Kind.BYTES ? length : length * MySqlTypes.BYTES_PER_CHARACTER;
  }

  /** The ALTER would cut trailing spaces off without an error. */
  private Column shortened(Column column, long bytes) {
    MySqlDialect dialect = engine.dialect();
    boolean binary = column.type().kind() == Kind.BYTES;
    long length = binary ? bytes : bytes / MySqlTypes.BYTES_PER_CHARACTER;
    String name = dialect.quote(column);
    for (Row row :
        engine.query(
            "SELECT %s FROM %s WHERE CHAR_LENGTH(%s) > %s LIMIT 1"
                .formatted(dialect.asText(name, column.type()), table, name, length))) {
      throw Errors.refused(
          "The key column \"%s\" holds \"%s\", which is longer than the %s %s that MySQL's primary key has room for. Choose a shorter key, or make the table yourself, without one.",
          column.name(), Words.key(row.text(0)), length, binary ? "bytes" : "characters");
    }
    return column.withType(
        dialect.types().parse((binary ? "varbinary(" : "varchar(") + length + ")"));
  }
}
