package dev.lockstep.warehouse.redshift;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import dev.lockstep.warehouse.Commits;
import dev.lockstep.warehouse.KeyFilter;
import dev.lockstep.warehouse.RowSecurity;
import dev.lockstep.warehouse.Session;
import dev.lockstep.warehouse.StateTableCommits;
import dev.lockstep.warehouse.WarehouseCatalog;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One schema of Redshift. Its catalog tables are on the leader node, and cannot be joined with
 * others.
 */
final class RedshiftCatalog implements WarehouseCatalog {
  private final RedshiftSession session;
  private final RedshiftDialect dialect;
  private final String schema;

  RedshiftCatalog(RedshiftSession session, String schema) {
    this.session = session;
    this.dialect = session.dialect();
    this.schema = schema;
  }

  @Override
  public Session engine() {
    return session;
  }

  @Override
  public String schema() {
    return schema;
  }

  @Override
  public String identity() {
    return session.address() + "/" + schema;
  }

  @Override
  public Optional<RedshiftCatalog> inSchema(String other) {
    return Optional.of(other)
        .filter(name -> !name.isEmpty())
        .map(name -> new RedshiftCatalog(session, dialect.foldedName(name)));
  }

  /** The catalog lists every schema, but reading a state table in a closed one would fail. */
  @Override
  public List<String> schemas() {
    return session.texts(
        """
        SELECT nspname FROM pg_namespace
        WHERE nspname !~ '^(pg_|information_schema$|catalog_history$)'
          AND has_schema_privilege(oid, 'USAGE') ORDER BY 1""");
  }

  @Override
  public void ensureSchema() {
    if (!schemas().contains(schema)) {
      session.execute("CREATE SCHEMA IF NOT EXISTS " + dialect.quote(schema));
    }
  }

  @Override
  public String relation(String table) {
    return dialect.quote(schema) + "." + dialect.quote(dialect.foldedName(table));
  }

  private List<Row> relations(String list, String condition) {
    return session.query(
        "SELECT %s FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = %s AND %s ORDER BY c.relname"
            .formatted(list, dialect.literal(schema), condition));
  }

  private Optional<Row> about(String table, String list) {
    String name = dialect.literal(dialect.foldedName(table));
    return relations(list, "c.relkind IN ('r', 'v') AND c.relname = " + name).stream().findFirst();
  }

  /** A materialized view keeps its rows in a table whose name starts with mv_tbl__. */
  @Override
  public List<String> tables() {
    return Sql.each(
        relations("c.relname", "c.relkind = 'r' AND c.relname !~ '^mv_tbl__'"), row -> row.text(0));
  }

  @Override
  public boolean exists(String table) {
    return about(table, "1").isPresent();
  }

  @Override
  public String tableId(String table) {
    return about(table, "c.oid").map(row -> row.text(0)).orElse("");
  }

  @Override
  public String comment(String table) {
    return about(table, "obj_description(c.oid, 'pg_class')")
        .map(row -> row.textOrNull(0))
        .orElse("");
  }

  /** What the catalog says of a column besides its type. */
  private record Attribute(String number, String name, boolean isRequired, String defaultValue) {}

  private List<Attribute> attributes(String oid) {
    return session
        .query(
            """
            SELECT a.attnum, a.attname, a.attnotnull, COALESCE(pg_get_expr(d.adbin, d.adrelid), '')
            FROM pg_attribute a LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
            WHERE a.attrelid = %s AND a.attnum > 0 AND NOT a.attisdropped"""
                .formatted(oid))
        .stream()
        .map(row -> new Attribute(row.text(0), row.text(1), row.flag(2), row.text(3)))
        .toList();
  }

  @Override
  public Optional<Entry> find(String table) {
    return about(table, "c.oid, c.relkind")
        .map(
            row ->
                new Entry(relation(table), schemaOf(table, row.text(0)), row.text(1).equals("r")));
  }

  private TableSchema schemaOf(String table, String oid) {
    List<Attribute> attributes = attributes(oid);
    Set<String> required =
        attributes.stream().filter(Attribute::isRequired).map(Attribute::name).collect(toSet());
    List<Column> columns =
        describe(relation(table)).stream()
            .map(
                column ->
                    required.contains(column.name()) ? column.with(Column.Trait.NOT_NULL) : column)
            .toList();
    List<String> key =
        session
            .texts(
                "SELECT array_to_string(conkey, ',') FROM pg_constraint WHERE contype = 'p' AND conrelid = "
                    + oid)
            .stream()
            .flatMap(numbers -> Stream.of(numbers.split(",")))
            .flatMap(number -> attributes.stream().filter(part -> part.number.equals(number)))
            .map(Attribute::name)
            .toList();
    return new TableSchema(columns, key, List.of(), Set.of(), 0);
  }

  @Override
  public List<Column> describe(String query) {
    refuseHiddenRows(query);
    return session.describe(query).stream()
        .map(
            column ->
                column.type().sqlName().startsWith("CHAR(")
                    ? column.with(Column.Trait.PADDED)
                    : column)
        .toList();
  }

  /** Only administrators can list the policies, but any user's plan shows where one applies. */
  private void refuseHiddenRows(String relation) {
    if (!session.address().acceptsRowSecurity()
        && session.texts("EXPLAIN SELECT * FROM " + relation + " AS source").stream()
            .anyMatch(step -> step.contains(" SecureScan "))) {
      throw RowSecurity.refusal(
          "Row-level security", relation, "Grant the user's role IGNORE RLS.");
    }
  }

  @Override
  public Optional<String> mayMatch(
      SourceEngine reader, String table, String others, List<Column> columns) {
    return KeyFilter.within(reader, others, columns);
  }

  @Override
  public Commits commits() {
    return new StateTableCommits(this, session::commit);
  }

  /** SYSDATE has microseconds and runs on any node. */
  @Override
  public String now() {
    return "SYSDATE";
  }

  /** A masking policy can change what this user reads, and the catalog does not say so. */
  @Override
  public boolean updatesInPlace() {
    return true;
  }

  /** ALTER can only lengthen a VARCHAR. Any other column is replaced by a new one, at the end. */
  @Override
  public void widen(String table, Column column) {
    TableSchema stored = find(table).orElseThrow().schema();
    ColumnType before = Columns.get(stored.columns(), column.name()).type();
    String alter = "ALTER TABLE " + relation(table);
    String name = dialect.quote(column);
    Attribute old =
        attributes(tableId(table)).stream()
            .filter(attribute -> attribute.name.equals(column.name()))
            .findFirst()
            .orElseThrow();
    boolean isFixed = !old.defaultValue.isEmpty() || stored.primaryKey().contains(old.name);
    if (!isFixed && before.sqlName().startsWith("VARCHAR") && column.type().kind() == Kind.TEXT) {
      session.execute(alter + " ALTER COLUMN " + name + " TYPE " + column.type());
      return;
    }
    if (isFixed || old.isRequired) {
      throw Errors.refused(
          "The column \"%s\" must become %s, and Redshift cannot change its type and keep its key, NOT NULL or default. Create the table again with that type, and copy its rows.",
          column.name(), column.type());
    }
    String text = dialect.asText(name, before);
    String value =
        column.is(Column.Trait.RETYPED)
            ? dialect.fromText("NULLIF(" + text + ", '')", column.type())
            : column.type().cast(column.type().kind() == Kind.TEXT ? text : name);
    session.transaction(() -> replacement(table, column, value).forEach(session::execute));
  }
}
