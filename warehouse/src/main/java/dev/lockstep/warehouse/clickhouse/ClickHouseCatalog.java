package dev.lockstep.warehouse.clickhouse;

import static java.util.stream.Collectors.joining;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.engine.Row;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import dev.lockstep.warehouse.UrlParameters;
import dev.lockstep.warehouse.WarehouseCatalog;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** One database of a ClickHouse server. */
final class ClickHouseCatalog implements WarehouseCatalog {
  /** A table of such an engine shows superseded rows unless it is read with FINAL. */
  private static final Pattern MERGES_ROWS =
      Pattern.compile(".*(Replacing|Collapsing|Summing|Aggregating|Coalescing)MergeTree");

  /** These show the rows of other tables. The setting {@code final} finds those that need FINAL. */
  private static final Set<String> SHOWS_OTHER_TABLES =
      Set.of("Alias", "Buffer", "Distributed", "MaterializedView", "Merge");

  private static final Pattern ROW_POLICY =
      Pattern.compile("Row level filter|Row-level security filter");
  private static final Pattern NAME = Pattern.compile("`(?:[^`\\\\]|\\\\.)*+`|\\w+");

  private final ClickHouseSession session;
  private final ClickHouseDialect dialect;
  private final String database;
  private final SwapCommits commits;
  private boolean isKnownToExist;

  /** What {@link #changeStamp} has just read, which spares {@link #admit} a query. */
  private Optional<StoredTable> stamped = Optional.empty();

  private ClickHouseCatalog(ClickHouseSession session, String database) {
    this.session = session;
    this.dialect = session.dialect();
    this.database = database;
    this.commits = new SwapCommits(this);
  }

  /** Opens a session, and returns the URL's database. */
  static ClickHouseCatalog open(ClickHouseAddress address) {
    return new ClickHouseCatalog(ClickHouseSession.open(address), address.database());
  }

  @Override
  public ClickHouseSession engine() {
    return session;
  }

  @Override
  public SwapCommits commits() {
    return commits;
  }

  @Override
  public String schema() {
    return database;
  }

  @Override
  public Optional<ClickHouseCatalog> inSchema(String other) {
    return other.isEmpty() ? Optional.empty() : Optional.of(new ClickHouseCatalog(session, other));
  }

  @Override
  public String identity() {
    return session.address().server() + "/" + database;
  }

  @Override
  public List<String> schemas() {
    return session.texts(
        "SELECT name FROM system.databases WHERE lower(name) NOT IN ('system', 'information_schema') ORDER BY name");
  }

  /** Returns the end of a query for this database's rows in a table such as system.parts. */
  String fromSystem(String table) {
    return " FROM system." + table + " WHERE database = " + dialect.literal(database);
  }

  /** Like the other, for the rows about one table. */
  String fromSystem(String table, String about) {
    return fromSystem(table) + " AND table = " + dialect.literal(about);
  }

  private String fromTables(String table) {
    return fromSystem("tables") + " AND name = " + dialect.literal(table);
  }

  @Override
  public List<String> tables() {
    return session.texts(
        "SELECT name"
            + fromSystem("tables")
            + " AND engine NOT LIKE '%View' AND engine != 'Dictionary' AND name NOT LIKE '.%' ORDER BY name");
  }

  @Override
  public String relation(String table) {
    return dialect.quote(database) + "." + dialect.quote(table);
  }

  /** The inverse of {@link #relation}. */
  String tableOf(String relation) {
    return relation
        .substring(relation("").length() - 1, relation.length() - 1)
        .replaceAll("\\\\(.)", "$1");
  }

  @Override
  public boolean exists(String table) {
    return session.count("EXISTS TABLE " + relation(table)) > 0;
  }

  long count(String table, String condition) {
    return session.count("SELECT count() FROM " + relation(table) + " WHERE " + condition);
  }

  /** Returns a column of system.parts, for a table's parts that meet a condition. */
  List<String> parts(String table, String column, String condition) {
    return session.texts(
        "SELECT "
            + column
            + fromSystem("parts", table)
            + StoredTable.HAS_ROWS
            + " AND "
            + condition);
  }

  /** Moves partitions to a table of this quoted name. Each moves in one step, and so only once. */
  void move(String table, List<String> partitions, String to) {
    for (String partition : partitions) {
      session.execute(
          "ALTER TABLE %s MOVE PARTITION ID %s TO TABLE %s"
              .formatted(relation(table), dialect.literal(partition), to));
    }
  }

  @Override
  public Optional<Entry> find(String table) {
    List<Row> found =
        session.query(
            "SELECT engine, if(engine_full LIKE '%PRIMARY KEY%', primary_key, ''), total_rows"
                + fromTables(table));
    if (found.isEmpty()) {
      return Optional.empty();
    }
    String engine = found.get(0).text(0);
    List<Column> columns =
        session.query("DESCRIBE TABLE " + relation(table)).stream()
            .filter(row -> !row.text(2).equals("EPHEMERAL"))
            .map(this::column)
            .toList();
    String relation = relation(table);
    if (!table.startsWith("_lockstep_") && !session.address().acceptsRowSecurity()) {
      refuseHiddenRows(relation);
    }
    if (MERGES_ROWS.matcher(engine).matches()) {
      relation = "(SELECT * FROM " + relation + " FINAL)";
    } else if (SHOWS_OTHER_TABLES.contains(engine)) {
      relation = "(SELECT * FROM " + relation + " SETTINGS final = 1)";
    } else if (engine.equals("View")) {
      relation = usersQuery(relation);
    }
    List<String> key = key(found.get(0).text(1), columns);
    // Every column has the index that a columnar table needs: a scan reads that column alone.
    TableSchema schema =
        new TableSchema(
            columns, key, List.of(), Set.copyOf(Columns.names(columns)), found.get(0).number(2));
    return Optional.of(new Entry(relation, schema, !engine.endsWith("View")));
  }

  /** Returns the columns of a PRIMARY KEY clause, or none if it has an expression. */
  private static List<String> key(String clause, List<Column> columns) {
    List<String> names =
        NAME.matcher(clause)
            .results()
            .map(name -> name.group().replaceAll("^`|`$|\\\\(.)", "$1"))
            .toList();
    boolean isPlain = NAME.matcher(clause).replaceAll("").matches("\\(?(, )*\\)?");
    return isPlain && Columns.names(columns).containsAll(names) ? names : List.of();
  }

  private Column column(Row described) {
    String spelling = described.text(1);
    ColumnType type = ClickHouseTypes.parse(spelling);
    if (type.kind() == Kind.TEXT && described.text(4).equals(ClickHouseTypes.BYTES_COMMENT)) {
      type = ClickHouseTypes.BYTES;
    }
    Set<Column.Trait> traits = EnumSet.noneOf(Column.Trait.class);
    if (!spelling.matches("(?s)(LowCardinality\\()?Nullable\\(.*|Variant.*|Dynamic.*|Simple.*")) {
      traits.add(Column.Trait.NOT_NULL);
    }
    if (described.text(2).matches("MATERIALIZED|ALIAS")) {
      traits.add(Column.Trait.GENERATED);
    }
    // A user has chosen a type such as UInt64, so it is kept as long as the values fit.
    if (!type.sameAs(dialect.type(type.kind(), type.precision(), type.scale()))) {
      traits.add(Column.Trait.DOMAIN);
    }
    return new Column(described.text(0), type, traits);
  }

  @Override
  public List<Column> describe(String query) {
    if (!session.address().acceptsRowSecurity()) {
      refuseHiddenRows(query);
    }
    return session.describe(query);
  }

  /** A plan shows a policy to any user, whereas system.row_policies needs a grant. */
  private void refuseHiddenRows(String relation) {
    if (session.texts("EXPLAIN actions = 1 SELECT * FROM " + relation).stream()
        .anyMatch(ROW_POLICY.asPredicate())) {
      throw Errors.refused(
          "A row policy may hide rows of %s from this user. A source's would look deleted, and a destination's would be inserted again. Exempt the user from the policy. If the rows that this user sees are all that you want of a source, add %s=true to its URL.",
          relation.startsWith("(") ? "the query" : relation, UrlParameters.ALLOW_ROW_SECURITY);
    }
  }

  /** A user's SQL means what it does under ClickHouse's defaults. */
  @Override
  public String usersQuery(String query) {
    return "(SELECT * FROM %s SETTINGS %s)"
        .formatted(query, Sql.list(Settings.STANDARD_SQL, setting -> setting + " = 0"));
  }

  @Override
  public String tableId(String table) {
    return commits.tableId(table);
  }

  @Override
  public Optional<String> changeStamp(String table) {
    stamped = StoredTable.read(this, table);
    return stamped.filter(StoredTable::isSettled).map(StoredTable::stamp);
  }

  @Override
  public String comment(String table) {
    return session.texts("SELECT comment" + fromTables(table)).stream().collect(joining());
  }

  @Override
  public void setComment(String table, String text) {
    session.execute("ALTER TABLE " + relation(table) + " MODIFY COMMENT " + dialect.literal(text));
  }

  @Override
  public void admit(String table) {
    if (session.address().acceptsRowSecurity()) {
      refuseHiddenRows(relation(table));
    }
    stamped
        .filter(stored -> stored.name().equals(table))
        .or(() -> StoredTable.read(this, table))
        .ifPresent(StoredTable::requireSwappable);
    stamped = Optional.empty();
  }

  @Override
  public String rowDigest(List<Column> columns, Function<Column, String> value) {
    // Within a tuple, a NULL has a hash of its own.
    return "hex(sipHash128(tuple(" + Sql.list(columns, value) + ")))";
  }

  @Override
  public String now() {
    return "now64(6, 'UTC')";
  }

  @Override
  public void ensureSchema() {
    if (isKnownToExist) {
      return;
    }
    String query = "SELECT engine FROM system.databases WHERE name = " + dialect.literal(database);
    List<String> engine = session.texts(query);
    if (engine.isEmpty()) {
      session.execute(
          "CREATE DATABASE IF NOT EXISTS " + dialect.quote(database) + " ENGINE = Atomic");
      // A hosted server may put its own engine in the place of the one that was asked for.
      engine = session.texts(query);
    }
    if (!engine.equals(List.of("Atomic"))) {
      throw Errors.refused(
          "The database \"%s\" has the engine %s. Lockstep writes only to an Atomic database, on one server. Choose another database.",
          database, String.join("", engine));
    }
    session.found(database);
    isKnownToExist = true;
  }

  @Override
  public void create(String table, List<Column> columns, TableLayout layout) {
    session.execute("CREATE TABLE " + relation(table) + definition(columns, layout.key()));
  }

  @Override
  public String createTarget(String table, List<Column> columns, TableLayout layout) {
    return commits.createWithNextCommit(table, definition(columns, layout.key()));
  }

  private String definition(List<Column> columns, List<String> key) {
    String list =
        Sql.list(
            columns,
            column ->
                key.contains(column.name())
                    ? dialect.definition(column, false)
                    : definition(column));
    String order = "(" + Sql.list(key, dialect::quote) + ")";
    return " (%s) ENGINE = MergeTree %s SETTINGS %s"
        .formatted(
            list,
            key.isEmpty() ? "ORDER BY tuple()" : "PRIMARY KEY " + order + " ORDER BY " + order,
            Settings.turnedOn(Settings.DURABLE));
  }

  @Override
  public String definition(Column column) {
    return dialect.definition(column);
  }

  /** Takes two steps, which is enough: only a later commit refers to such a table. */
  @Override
  public void createAs(String table, String query) {
    create(table, session.describe("(" + query + ")"), TableLayout.NONE);
    session.execute("INSERT INTO " + relation(table) + " " + query);
  }

  @Override
  public void widen(String table, Column column) {
    new TableRebuild(this, table).widen(column);
  }

  @Override
  public void renameColumn(String table, String from, String to) {
    try {
      WarehouseCatalog.super.renameColumn(table, from, to);
    } catch (LockstepException e) {
      if (!ServerError.caused(e, ServerError.ALTER_OF_COLUMN_IS_FORBIDDEN)) {
        throw e;
      }
      new TableRebuild(this, table).rename(from, to);
    }
  }

  @Override
  public void createScratch(String name, List<Column> columns) {
    session.createTemporary(scratchRelation(name), columns);
  }

  /** CREATE TABLE AS would make columns that turn a later NULL into zero. */
  @Override
  public void createScratch(String name, String query) {
    createScratch(name, session.describe("(" + query + ")"));
    session.execute("INSERT INTO " + scratchRelation(name) + " " + query);
  }
}
