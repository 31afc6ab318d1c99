package dev.lockstep.sql.postgres;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.FirstLoadTable;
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
import dev.lockstep.types.ForeignKey;
import dev.lockstep.types.SchemaPart;
import dev.lockstep.types.TableIndex;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One schema of a PostgreSQL database. */
record PostgresCatalog(PostgresEngine engine, String schema) implements WritableCatalog {
  /** A subquery, so that a scan does not look the name up for each row. */
  private static final String TABLE_ID = "(SELECT CAST(to_regclass($1) AS oid))";

  /** Asks for a table, for the columns of its indexes, and for its own columns. */
  private static final CatalogQueries DESCRIPTION =
      new CatalogQueries(
          "_lockstep_describe",
          List.of(
              """
              SELECT relkind IN ('r', 'p'), greatest(reltuples, 0)::bigint,
                relkind = 'r' AND relhassubclass
              FROM pg_class WHERE oid = %s"""
                  .formatted(TABLE_ID),
              """
              SELECT indexrelid, attname, indisprimary, indisunique AND indexprs IS NULL,
                position = 1 AND pg_index_column_has_property(indexrelid, 1, 'orderable') IS TRUE
              FROM pg_index, unnest(indkey) WITH ORDINALITY AS part (number, position), pg_attribute
              WHERE indrelid = %s AND indisvalid AND indpred IS NULL AND position <= indnkeyatts
                AND attrelid = indrelid AND attnum = number
              ORDER BY indexrelid, position"""
                  .formatted(TABLE_ID),
              PostgresColumns.queryForTable(TABLE_ID)));

  static PostgresCatalog of(PostgresEngine engine, PostgresAddress address) {
    return new PostgresCatalog(
        engine, address.schema().isEmpty() ? engine.defaultSchema() : address.schema());
  }

  @Override
  public Optional<WritableCatalog> inSchema(String other) {
    return Optional.of(new PostgresCatalog(engine, other));
  }

  @Override
  public List<String> schemas() {
    // An extension's schema, such as TimescaleDB's store of chunks, counts as the system's.
    return engine.texts(
        """
        SELECT nspname FROM pg_namespace
        WHERE left(nspname, 3) <> 'pg_' AND nspname <> 'information_schema' AND NOT EXISTS (
          SELECT FROM pg_depend
          WHERE classid = 'pg_namespace'::regclass AND objid = pg_namespace.oid AND deptype = 'e')
        ORDER BY 1""");
  }

  @Override
  public List<String> schemasWith(String table) {
    return engine.texts(
        """
        SELECT nspname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE relname = %s AND has_schema_privilege(relnamespace, 'USAGE')
          AND has_table_privilege(pg_class.oid, 'SELECT') ORDER BY 1"""
            .formatted(literal(table)));
  }

  @Override
  public List<String> tables() {
    return engine.texts(
        """
        SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE nspname = %s AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY 1"""
            .formatted(literal(schema)));
  }

  @Override
  public String relation(String table) {
    return engine.dialect().quote(schema) + "." + engine.dialect().quote(table);
  }

  private String literal(String text) {
    return engine.dialect().literal(text);
  }

  /** Returns null if there is no such table. Reading pg_class would take several times as long. */
  private @Nullable String id(String table) {
    return engine
        .query("SELECT CAST(to_regclass(" + literal(relation(table)) + ") AS oid)")
        .get(0)
        .textOrNull(0);
  }

  @Override
  public boolean exists(String table) {
    return id(table) != null;
  }

  @Override
  public Optional<Entry> find(String table) {
    List<List<Row>> found = DESCRIPTION.run(engine, relation(table));
    if (found.get(0).isEmpty()) {
      return Optional.empty();
    }
    Row about = found.get(0).get(0);
    List<String> primaryKey = new ArrayList<>();
    Map<String, List<String>> unique = new HashMap<>();
    Set<String> indexed = new HashSet<>();
    for (Row part : found.get(1)) {
      String column = part.text(1);
      if (part.flag(2)) {
        primaryKey.add(column);
      }
      // A unique index does not cover the rows of tables that inherit from this one.
      if (part.flag(3) && !about.flag(2)) {
        unique.computeIfAbsent(part.text(0), index -> new ArrayList<>()).add(column);
      }
      if (part.flag(4)) {
        indexed.add(column);
      }
    }
    TableSchema tableSchema =
        new TableSchema(
            PostgresColumns.parse(found.get(2)),
            primaryKey,
            List.copyOf(unique.values()),
            indexed,
            about.number(1));
    return Optional.of(new Entry(relation(table), tableSchema, about.flag(0)));
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return new PostgresForeignKeys(engine).declaredIn(schema);
  }

  @Override
  public List<ForeignKey> foreignKeysOf(String table) {
    return new PostgresForeignKeys(engine).declaredBy(relation(table));
  }

  @Override
  public List<TableIndex> declaredIndexes(String table) {
    return new PostgresParts(this, table).indexes();
  }

  @Override
  public List<SchemaPart.Comment> comments(String table) {
    return new PostgresParts(this, table).comments();
  }

  @Override
  public List<Column> describe(String query) {
    return new PostgresColumns(engine).ofQuery(query);
  }

  /**
   * Uses the cluster's system identifier, which is the same on a replica and after a change of host
   * name.
   */
  @Override
  public String identity() {
    String cluster;
    try {
      cluster = engine.constant("SELECT system_identifier FROM pg_control_system()");
    } catch (LockstepException e) {
      // Use the host name only if the function is unavailable. Doing so after a transient failure,
      // such as a cancelled statement, would make this look like a different source.
      if (!PostgresFailures.isUnavailable(e)) {
        throw e;
      }
      cluster = engine.address().server();
    }
    return "postgresql " + engine.address().database() + "." + schema + " in cluster " + cluster;
  }

  /** A source may have left the destination's session for one of its own. */
  @Override
  public boolean is(String table, String relation, SourceEngine reader) {
    return reader instanceof PostgresEngine other
        && other.address().sharesSessionWith(engine.address())
        && WritableCatalog.super.is(table, relation, engine);
  }

  @Override
  public void admitArchive(String table) {
    if (engine.exists(
        "pg_class",
        "relpersistence = 'u' AND oid = to_regclass(" + literal(relation(table)) + ")")) {
      throw Errors.refused(
          "The destination table is unlogged, so a crash would empty it after its files were archived. Run ALTER TABLE %s SET LOGGED, or remove archive.",
          relation(table));
    }
  }

  @Override
  public String place(String table) {
    return engine.address() + "/" + relation(table);
  }

  @Override
  public boolean tryLock(String table) {
    return engine.query("SELECT pg_try_advisory_lock(" + lockKey(table) + ")").get(0).flag(0);
  }

  private String lockKey(String table) {
    return literal(Long.toString(HexFormat.fromHexDigitsToLong(Digest.of(relation(table)))));
  }

  @Override
  public void createShared(List<String> statements) {
    engine.transaction(
        () -> {
          engine.query("SELECT pg_advisory_xact_lock(" + lockKey("") + ")");
          // IF NOT EXISTS needs the right to create schemas even when this one is there.
          if (!engine.exists("pg_namespace", "nspname = " + literal(schema))) {
            engine.execute("CREATE SCHEMA IF NOT EXISTS " + engine.dialect().quote(schema));
          }
          statements.forEach(engine::execute);
          return statements;
        });
  }

  @Override
  public String incarnation(String table) {
    return requireNonNull(id(table));
  }

  @Override
  public RowAddress rowAddress(String table, List<Column> columns) {
    return RowAddress.rowId(List.of("ctid", "tableoid"));
  }

  @Override
  public String latestFirst(List<Column> columns) {
    return "age(xmin)";
  }

  @Override
  public long rowsWrittenAfter(String table, String row) {
    return engine.count(
        "SELECT count(*) FROM %s WHERE age(xmin) >= 0 AND age(xmin) < (SELECT age(xmin) %s)"
            .formatted(relation(table), row));
  }

  @Override
  public KeyChecks keyChecks() {
    return KeyChecks.AFTER_STATEMENT;
  }

  @Override
  public List<ForeignKey> enforcedKeys() {
    return new PostgresForeignKeys(engine).touching(schema);
  }

  @Override
  public Optional<SqlSchemaEditor> schemaEditor(String table) {
    return Optional.of(new PostgresParts(this, table));
  }

  @Override
  public Constraints constraints(String table) {
    return new PostgresConstraints(engine, relation(table));
  }

  @Override
  public String insertClause() {
    return "OVERRIDING SYSTEM VALUE";
  }

  @Override
  public void addPrimaryKey(String table, List<String> key) {
    engine.execute(addPrimaryKeySql(table, key));
  }

  @Override
  public boolean loadsDirectly() {
    return true;
  }

  /** Turns autovacuum off, because it would compete with the load and then block the rename. */
  @Override
  public void createHidden(String table, List<Column> columns) {
    engine.executeWithNext(
        "CREATE TABLE %s (%s) WITH (autovacuum_enabled = false)"
            .formatted(relation(table), Sql.list(columns, engine::definition)));
  }

  @Override
  public FirstLoadTable firstLoadTable(
      Supplier<String> name, String table, FirstLoadTable standard) {
    return new PostgresFirstLoadTable(this, name.get(), table, standard);
  }

  /** Renames the table first, so that the primary key's index is named after the final table. */
  @Override
  public void publish(String hidden, String table, List<String> key) {
    rename(hidden, table);
    String reset = "RESET (autovacuum_enabled)";
    engine.execute(
        key.isEmpty()
            ? "ALTER TABLE " + relation(table) + " " + reset
            : addPrimaryKeySql(table, key) + ", " + reset);
  }

  @Override
  public Map<String, String> rejectedRow(
      LockstepException failure, String table, List<Column> columns) {
    return FailingRow.values(failure, table, columns);
  }
}
