package dev.lockstep.warehouse.snowflake;

import dev.lockstep.engine.Dialect;
import dev.lockstep.types.Column;
import dev.lockstep.types.QualifiedName;
import dev.lockstep.types.TableSchema;
import dev.lockstep.warehouse.Commits;
import dev.lockstep.warehouse.CountedSql;
import dev.lockstep.warehouse.RowSecurity;
import dev.lockstep.warehouse.StateTableCommits;
import dev.lockstep.warehouse.WarehouseCatalog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One schema of a Snowflake database, read with SHOW and DESCRIBE. Not thread-safe. */
final class SnowflakeCatalog implements WarehouseCatalog {
  /** The most rows that SHOW returns. */
  private static final int PAGE = 10_000;

  private static final String OWN = "_lockstep_";

  private final SnowflakeSession session;
  private final Dialect dialect;
  private final String schema;
  private final Map<String, String> storedNames = new HashMap<>();

  SnowflakeCatalog(SnowflakeSession session, String schema) {
    this.session = session;
    this.dialect = session.dialect();
    this.schema = schema;
  }

  @Override
  public SnowflakeSession engine() {
    return session;
  }

  @Override
  public String schema() {
    return schema;
  }

  @Override
  public Optional<SnowflakeCatalog> inSchema(String other) {
    return Optional.of(new SnowflakeCatalog(session, other));
  }

  @Override
  public List<String> schemas() {
    return session.schemas.list();
  }

  @Override
  public void ensureSchema() {
    session.schemas.createIfMissing(schema);
  }

  @Override
  public String identity() {
    return session.address + "/" + Names.folded(schema);
  }

  @Override
  public Commits commits() {
    return new StateTableCommits(this, this::commit);
  }

  /**
   * A statement is only promised to see what was committed before it began. So the conditional
   * UPDATE must not be the one that waits for another writer's lock.
   */
  private void commit(String stateTable, List<CountedSql> statements) {
    List<CountedSql> locked = new ArrayList<>(statements);
    locked.add(
        0, new CountedSql("UPDATE " + stateTable + " SET part = 0 WHERE part = 0", CountedSql.ANY));
    session.commit(locked);
  }

  /** Returns Snowflake's name for a table. Lockstep's own are always in upper case. */
  private String storedName(String table) {
    return storedNames.computeIfAbsent(
        table,
        name ->
            Names.resolved(name, stored -> !name.startsWith(OWN) && object(stored).isPresent()));
  }

  @Override
  public String foldedName(String table) {
    return Names.swapped(storedName(table));
  }

  @Override
  public QualifiedName catalogName(QualifiedName table) {
    return new QualifiedName(session.schemas.storedName(schema), storedName(table.table()));
  }

  @Override
  public String relation(String table) {
    return session.schemas.quoted(schema) + "." + dialect.quote(foldedName(table));
  }

  private List<Map<String, String>> objects(String filter) {
    return session.schemas.has(schema)
        ? session.show("SHOW OBJECTS IN SCHEMA " + session.schemas.quoted(schema) + filter)
        : List.of();
  }

  private static String field(Map<String, String> row, String name) {
    return row.getOrDefault(name, "");
  }

  /** Finds a table or view by Snowflake's name. */
  private Optional<Map<String, String>> object(String stored) {
    return objects(" STARTS WITH " + dialect.literal(stored)).stream()
        .filter(row -> field(row, "name").equals(stored))
        .findFirst();
  }

  private static boolean isTable(Map<String, String> object) {
    return !field(object, "kind").contains("VIEW");
  }

  @Override
  public List<String> tables() {
    List<Map<String, String>> page = objects(" LIMIT " + PAGE);
    List<Map<String, String>> all = new ArrayList<>(page);
    while (page.size() == PAGE) {
      page =
          objects(" LIMIT " + PAGE + " FROM " + dialect.literal(field(page.get(PAGE - 1), "name")));
      all.addAll(page);
    }
    return all.stream()
        .filter(SnowflakeCatalog::isTable)
        .map(row -> field(row, "name"))
        .distinct()
        .map(Names::listed)
        .filter(name -> !name.startsWith(OWN + "scratch_"))
        .sorted()
        .toList();
  }

  @Override
  public boolean exists(String table) {
    return object(storedName(table)).isPresent();
  }

  @Override
  public Optional<Entry> find(String table) {
    return object(storedName(table))
        .map(
            object -> {
              if (!table.startsWith(OWN)) {
                refuseHiddenRows(relation(table));
              }
              List<Column> columns =
                  described(table).stream().map(SnowflakeCatalog::column).toList();
              List<String> key = isTable(object) ? primaryKey(table) : List.of();
              String rows = field(object, "rows");
              return new Entry(
                  relation(table),
                  new TableSchema(
                      columns, key, List.of(), Set.of(), rows.isEmpty() ? 0 : Long.parseLong(rows)),
                  isTable(object));
            });
  }

  /** DESCRIBE TABLE takes a view too. */
  private List<Map<String, String>> described(String table) {
    return session.show("DESCRIBE TABLE " + relation(table));
  }

  private static Column column(Map<String, String> row) {
    String[] typeAndCollation = field(row, "type").split(" COLLATE ", 2);
    Set<Column.Trait> traits = EnumSet.noneOf(Column.Trait.class);
    if (typeAndCollation.length > 1 && !typeAndCollation[1].equals("''")) {
      traits.add(Column.Trait.COLLATED);
    }
    if (field(row, "null?").equals("N")) {
      traits.add(Column.Trait.NOT_NULL);
    }
    if (field(row, "kind").equals("VIRTUAL")) {
      traits.add(Column.Trait.GENERATED);
    }
    return new Column(
        Names.swapped(field(row, "name")), SnowflakeTypes.of(typeAndCollation[0]), traits);
  }

  List<String> primaryKey(String table) {
    return session.show("SHOW PRIMARY KEYS IN TABLE " + relation(table)).stream()
        .sorted(Comparator.comparingInt(row -> Integer.parseInt(field(row, "key_sequence"))))
        .map(row -> Names.swapped(field(row, "column_name")))
        .toList();
  }

  @Override
  public List<Column> describe(String query) {
    refuseHiddenRows(query);
    return session.describe(query);
  }

  /** A query's plan needs no warehouse, and shows a policy even through a view. */
  private void refuseHiddenRows(String relation) {
    if (!session.address.acceptsRowSecurity()
        && session.show("EXPLAIN SELECT * FROM " + relation + " AS source").stream()
            .anyMatch(step -> field(step, "objects").contains("(+ RowAccessPolicy)"))) {
      throw RowSecurity.refusal(
          "A row access policy", relation, "Have the policy show its role all rows.");
    }
  }

  @Override
  public String tableId(String table) {
    return object(storedName(table)).map(row -> field(row, "created_on")).orElse("");
  }

  @Override
  public String comment(String table) {
    return object(storedName(table)).map(row -> field(row, "comment")).orElse("");
  }

  @Override
  public Optional<String> changeStamp(String table) {
    String sql = "SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME(" + dialect.literal(relation(table)) + ")";
    return Optional.ofNullable(session.query(sql).get(0).textOrNull(0));
  }

  /**
   * A masking policy changes what this role reads, and DESCRIBE does not show one that a tag sets.
   */
  @Override
  public boolean updatesInPlace() {
    return true;
  }

  /** A text column would otherwise get the DEFAULT_DDL_COLLATION of its schema. */
  @Override
  public String definition(Column column) {
    boolean isText = column.type().sqlName().startsWith("VARCHAR");
    return WarehouseCatalog.super.definition(column) + (isText ? " COLLATE ''" : "");
  }

  @Override
  public String scratchRelation(String name) {
    return session.schemas.temporary(name);
  }

  @Override
  public void widen(String table, Column column) {
    Map<String, String> stored =
        described(table).stream()
            .filter(row -> column(row).name().equals(column.name()))
            .findFirst()
            .orElseThrow();
    new ColumnChange(this, table, column(stored), stored).widenTo(column);
  }
}
