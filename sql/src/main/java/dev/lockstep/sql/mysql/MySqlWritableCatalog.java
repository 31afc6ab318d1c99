package dev.lockstep.sql.mysql;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.connector.Waits;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.RowAddress;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.sql.Constraints;
import dev.lockstep.sql.SqlSchemaEditor;
import dev.lockstep.sql.WritableCatalog;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** A database of a MySQL or MariaDB server as a destination. Not thread-safe. */
final class MySqlWritableCatalog extends MySqlCatalog implements WritableCatalog {
  MySqlWritableCatalog(MySqlEngine engine, String schema) {
    super(engine, schema);
  }

  @Override
  public Optional<WritableCatalog> inSchema(String other) {
    return Optional.of(new MySqlWritableCatalog(engine, other));
  }

  @Override
  public boolean exists(String table) {
    return tableInfo(table, "1").isPresent();
  }

  @Override
  public boolean is(String table, String relation, SourceEngine reader) {
    return reader instanceof MySqlEngine other
        && other.session().server().equals(engine.session().server())
        && foldedName(relation).contains(foldedName(relation(table)))
        && find(table)
            .filter(entry -> foldedName(entry.relation()).equals(foldedName(relation)))
            .isPresent();
  }

  @Override
  public void admit(String table, TableLayout wanted) {
    Optional<String> storage = tableInfo(table, "engine").map(row -> row.textOrNull(0));
    if (storage.isPresent()
        && !storage.get().equals("InnoDB")
        && !engine.exists(
            "information_schema.engines",
            "transactions = 'YES' AND engine = " + dialect.literal(storage.get()))) {
      throw Errors.refused(
          "The destination table is stored by %s, which cannot roll back, so a failed run would leave it half written. Run ALTER TABLE %s ENGINE = InnoDB.",
          storage.get(), relation(table));
    }
  }

  /**
   * Flushes the redo log if the server does not flush at each commit, which a session cannot
   * change. Without the RELOAD privilege, waits for the server's periodic flush instead.
   */
  @Override
  public void awaitDurable() {
    Row flushing =
        engine
            .query("SELECT @@innodb_flush_log_at_trx_commit, @@innodb_flush_log_at_timeout")
            .get(0);
    if (flushing.number(0) != 0 && flushing.number(0) != 2) {
      return;
    }
    try {
      engine.execute("FLUSH NO_WRITE_TO_BINLOG ENGINE LOGS");
    } catch (LockstepException e) {
      if (e.kind() == LockstepException.Kind.TRANSIENT) {
        throw e;
      }
      Waits.pause(Duration.ofSeconds(flushing.number(1) + 1));
      // This fails if the server crashed during the wait, possibly before it flushed.
      engine.query("SELECT 1");
    }
  }

  @Override
  public String place(String table) {
    return engine.session().server() + "/" + foldedName(relation(table));
  }

  @Override
  public String viewer() {
    return engine.address().properties().getOrDefault("user", "");
  }

  @Override
  public boolean tryLock(String table) {
    return engine.count(
            "SELECT GET_LOCK('%s%s', 0)"
                .formatted(MySqlTypes.COMMENT_PREFIX, Digest.of(foldedName(relation(table)))))
        == 1;
  }

  @Override
  public void createShared(List<String> statements) {
    // IF NOT EXISTS needs the right to create databases even when this one is there.
    if (!engine.exists(
        "information_schema.schemata", "schema_name = " + dialect.literal(schema()))) {
      engine.execute("CREATE DATABASE IF NOT EXISTS " + dialect.quote(schema()));
    }
    statements.forEach(sql -> engine.execute(sql + " " + dialect.tableOptions()));
  }

  @Override
  public String stateType(Kind kind, int length) {
    return (kind == Kind.TEXT ? dialect.type(kind, length, 0) : dialect.type(kind)).sqlName();
  }

  @Override
  public void createHidden(String table, List<Column> columns) {
    engine.createTable(relation(table), columns, true);
  }

  /**
   * Reads the id from the table's comment. The server's own table id and creation time change with
   * ALTER and OPTIMIZE.
   */
  @Override
  public String incarnation(String table) {
    return tableInfo(table, "table_comment")
        .map(row -> row.text(0))
        .filter(comment -> comment.startsWith(MySqlTypes.COMMENT_PREFIX))
        .orElse("");
  }

  /** Uses a unique index on NOT NULL columns if there is one, and otherwise a hash of the row. */
  @Override
  public RowAddress rowAddress(String table, List<Column> columns) {
    for (Index index : indexes(table)) {
      List<String> key = index.columns();
      if (index.unique()
          && !key.isEmpty()
          && (index.isPrimary() || Columns.areNeverNull(Columns.named(columns, key, "An index")))) {
        return RowAddress.key(dialect, key);
      }
    }
    return RowAddress.digest(rowDigest(columns));
  }

  /**
   * Returns a hash of the whole row. Its input is unambiguous, because no value's text contains a
   * comma, and only NULL is empty.
   */
  private String rowDigest(List<Column> columns) {
    StringJoiner row = new StringJoiner(", ", "CONCAT_WS(',', ", ")");
    for (Column column : columns) {
      String value = dialect.canonical(dialect.of("target", column), column.type());
      if (!column.is(Column.Trait.GENERATED)) {
        row.add(
            "IFNULL(%s, '')"
                .formatted(
                    MySqlSyntax.isLong(column.type())
                        ? "SHA2(" + value + ", 256)"
                        : dialect.asText(
                            column.type().kind().isFloat() ? value + " * 1e0" : value)));
      }
    }
    return MySqlSyntax.sha256(row.toString());
  }

  @Override
  public String latestFirst(List<Column> columns) {
    return PrimaryKey.LOAD_ORDER + " DESC";
  }

  @Override
  public String now() {
    return "CAST(" + MySqlEngine.NOW + " AS DATETIME(6))";
  }

  @Override
  public String deleteSql(
      String table, String alias, List<String> address, String source, String condition) {
    return "%s %s AS source ON %s"
        .formatted(dialect.deleteFrom(table, alias), join(source), condition);
  }

  /**
   * Forces a subquery to come second in the join. It exists to be looked up through an index, and
   * the optimizer may not choose that order.
   */
  private static String join(String source) {
    return (source.startsWith("(") ? "STRAIGHT_JOIN " : "JOIN ") + source;
  }

  @Override
  public String updateSql(
      String table, Map<String, String> assignments, String source, String condition) {
    StringJoiner set = new StringJoiner(", ");
    assignments.forEach((column, value) -> set.add("target." + column + " = " + value));
    return "UPDATE %s AS target %s AS source ON %s SET %s"
        .formatted(table, join(source), condition, set);
  }

  @Override
  public Optional<SqlSchemaEditor> schemaEditor(String table) {
    return Optional.of(new MySqlSchemaEditor(this, table));
  }

  @Override
  public Constraints constraints(String table) {
    return new MySqlConstraints(this, table);
  }

  /**
   * Turns foreign key checks off for the statement. The user may be unable to see a foreign key in
   * another database, whose cascade would delete rows there.
   */
  @Override
  public String withoutForeignKeyActions(String delete) {
    return dialect.mariadb()
        ? "SET STATEMENT foreign_key_checks = 0 FOR " + delete
        : delete.replaceFirst("^DELETE", "DELETE /*+ SET_VAR(foreign_key_checks = OFF) */");
  }

  @Override
  public String plusDaysOrSeconds(String value, ColumnType type, String steps) {
    return "%s + INTERVAL %s %s"
        .formatted(value, steps, type.kind() == Kind.DATE ? "DAY" : "SECOND");
  }

  @Override
  public String upsertSql(String table, List<String> key, List<String> values, String rows) {
    return "INSERT INTO %s (%s, %s) VALUES %s ON DUPLICATE KEY UPDATE %s"
        .formatted(
            table,
            String.join(", ", key),
            String.join(", ", values),
            rows,
            Sql.list(values, column -> column + " = VALUES(" + column + ")"));
  }

  @Override
  public void widen(String table, Column column) {
    String name = dialect.quote(column);
    ColumnDefinition definition = ColumnDefinition.read(engine, relation(table), column.name());
    String declared = definition.type();
    // A TIMESTAMP stays one, so that other sessions still read it in their own time zones.
    String type =
        declared.startsWith("timestamp")
            ? "timestamp(" + column.type().precision() + ")"
            : column.type().sqlName();
    String rest =
        definition
            .attributes()
            .replaceAll(
                "(?i)(DEFAULT|ON UPDATE) current_timestamp(\\(\\d?\\))?",
                "$1 current_timestamp(" + column.type().precision() + ")");
    if (column.is(Column.Trait.RETYPED) && declared.matches(".*(char|text).*")) {
      // The column was inferred as text because it had no values, so it holds at most empty
      // strings.
      engine.execute(
          "UPDATE %1$s SET %2$s = NULL WHERE %2$s = ''".formatted(relation(table), name));
      rest = rest.replaceAll(" (CHARACTER SET|COLLATE) \\w+", "");
    }
    engine.execute("ALTER TABLE %s MODIFY %s %s%s".formatted(relation(table), name, type, rest));
  }

  @Override
  public void addPrimaryKey(String table, List<String> key) {
    engine.allowDdl();
    boolean numbered = indexes(table).stream().anyMatch(Index::isLoadOrderKey);
    new PrimaryKey(engine, relation(table), find(table).orElseThrow().schema(), numbered)
        .changeTo(key);
  }

  @Override
  public void rename(String table, String name) {
    engine.execute("RENAME TABLE " + relation(table) + " TO " + relation(name));
  }
}
