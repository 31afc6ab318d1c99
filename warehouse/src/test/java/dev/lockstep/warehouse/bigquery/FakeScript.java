package dev.lockstep.warehouse.bigquery;

import com.google.zetasql.ResolvedColumnDefinitionProto;
import com.google.zetasql.ResolvedCreateTableStmtBaseProto;
import com.google.zetasql.Value;
import dev.lockstep.text.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs one job's SQL on the stand-in's tables. ZetaSQL runs queries and DML; DDL and transactions
 * are imitated here. A transaction reads a snapshot, and is aborted if a table that it updates or
 * deletes from has changed since.
 */
final class FakeScript {
  private static final String NAME = "((?:`[^`]+`|\\w+|\\.)+)";
  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();
  private static final int LONGEST_SQL = 1024 * 1024;

  private final Map<String, FakeTable> shared;
  private final Function<String, String> qualify;
  private final Consumer<String> beforeStatement;
  private final Map<String, List<List<Value>>> appended = new HashMap<>();
  private final Set<String> mutated = new HashSet<>();
  private Map<String, FakeTable> tables;
  private Map<String, FakeTable> snapshot = Map.of();
  private Matcher found;

  FakeTable result = FakeTable.of(List.of(), List.of());
  long rowCount;
  final List<FakeTable> tablesRead = new ArrayList<>();

  /** {@code qualify} gives a name's key in {@code shared}, and throws if its dataset is missing. */
  FakeScript(
      Map<String, FakeTable> shared,
      Function<String, String> qualify,
      Consumer<String> beforeStatement) {
    this.shared = shared;
    this.tables = shared;
    this.qualify = qualify;
    this.beforeStatement = beforeStatement;
  }

  void run(String sql, boolean isDryRun) {
    Rejection.unless(sql.length() <= LONGEST_SQL, "The query is too large");
    if (sql.contains(";\n") || sql.startsWith("CREATE")) {
      ZetaSql.parseScript(sql);
    }
    for (String statement : sql.split(";\n|;$", -1)) {
      beforeStatement.accept(statement);
      HiddenColumns.reject(statement);
      synchronized (shared) {
        if (is("\\s*(?:SELECT|WITH|\\().*", statement)) {
          result = analyzed(statement).query(isDryRun);
        } else if (!statement.isEmpty()) {
          execute(statement.strip());
        }
      }
    }
  }

  private boolean is(String pattern, String statement) {
    found =
        PATTERNS
            .computeIfAbsent(
                pattern,
                first ->
                    Pattern.compile(
                        pattern.replace(" ", "\\s+"), Pattern.CASE_INSENSITIVE | Pattern.DOTALL))
            .matcher(statement);
    return found.matches();
  }

  private String key(String name) {
    return qualify.apply(name.replace("`", ""));
  }

  private FakeTable table(String name) {
    FakeTable table = tables.get(key(name));
    if (table == null) {
      throw new Rejection("notFound", "Not found: Table " + key(name));
    }
    return table;
  }

  private ZetaSql analyzed(String statement) {
    return new ZetaSql(
        statement,
        name -> {
          FakeTable table = table(name);
          tablesRead.add(table);
          return table.options().get("view") instanceof String view
              ? analyzed(view).query(false)
              : table;
        });
  }

  private void execute(String sql) {
    if (is("INSERT INTO " + NAME + " (?:\\(((?:`[^`]+`|[\\w, ])+)\\))?.*", sql)) {
      insert(sql, found.group(1), found.group(2));
    } else if (is("(?:UPDATE|DELETE FROM) " + NAME + " .*", sql)) {
      mutate(sql, found.group(1));
    } else if (is("ASSERT @@row_count = (\\d+) AS '(.*)'", sql)) {
      Rejection.unless(
          rowCount == Long.parseLong(found.group(1)), "Query error: " + found.group(2));
    } else if (is("BEGIN TRANSACTION", sql)) {
      snapshot = Map.copyOf(shared);
      tables = new HashMap<>(snapshot);
    } else if (is("COMMIT TRANSACTION", sql)) {
      commit();
    } else {
      Rejection.unless(snapshot.isEmpty(), "DDL statements are not supported in a transaction");
      define(sql);
    }
  }

  private void insert(String sql, String name, String list) {
    FakeTable table = table(name);
    List<List<Value>> rows = new ArrayList<>();
    analyzed(sql)
        .modify(true)
        .forEach(
            row -> rows.add(new ArrayList<>(ZetaSql.values(table.columns(), row.getCellList()))));
    for (FakeColumn column : table.columns()) {
      int at = table.columns().indexOf(column);
      if (list != null
          && !column.defaultSql().isEmpty()
          && Stream.of(list.split(",", -1)).noneMatch(given -> table.indexOf(given) == at)) {
        Value value = analyzed("SELECT " + column.defaultSql()).query(false).rows().get(0).get(0);
        rows.forEach(row -> row.set(at, value));
      }
    }
    tables.put(key(name), table.plus(rows));
    appended.computeIfAbsent(key(name), first -> new ArrayList<>()).addAll(rows);
    rowCount = rows.size();
  }

  private void mutate(String sql, String name) {
    FakeTable table = table(name);
    List<List<Value>> rows = new ArrayList<>(table.rows());
    var changes = analyzed(sql).modify(false);
    for (var change : changes) {
      rows.set(
          (int) change.getOldPrimaryKey(0).getInt64Value(),
          change.getCellCount() == 0
              ? List.of()
              : ZetaSql.values(table.columns(), change.getCellList()));
    }
    rows.removeIf(List::isEmpty);
    tables.put(key(name), table.with(table.columns(), rows));
    mutated.add(key(name));
    rowCount = changes.size();
  }

  private void commit() {
    for (String name : mutated) {
      Rejection.unless(
          table(name).created() == shared.get(name).created()
              && snapshot.get(name).modified() == shared.get(name).modified(),
          "Transaction is aborted due to concurrent update against table " + name);
    }
    appended.forEach((name, rows) -> shared.put(name, shared.get(name).plus(rows)));
    mutated.forEach(name -> shared.put(name, tables.get(name)));
  }

  private void define(String sql) {
    if (is("CREATE VIEW " + NAME + " AS (.*)", sql)) {
      String view = found.group(2);
      create(found.group(1), analyzed(view).query(true).patched(Map.of("view", view)));
    } else if (is("CREATE OR REPLACE (TABLE " + NAME + " .*?) AS (SELECT .*)", sql)) {
      MatchResult parts = found.toMatchResult();
      tables.put(
          key(parts.group(2)),
          defined("CREATE " + parts.group(1)).plus(analyzed(parts.group(3)).query(false).rows()));
    } else if (is("CREATE TABLE " + NAME + " (?:OPTIONS \\(.*?\\)\\) )?AS (.*)", sql)) {
      create(found.group(1), analyzed(found.group(2)).query(false));
    } else if (is("CREATE TABLE " + NAME + " .*", sql)) {
      create(found.group(1), defined(sql));
    } else if (is("DROP TABLE (IF EXISTS )?" + NAME, sql)) {
      Rejection.unless(
          tables.remove(key(found.group(2))) != null || found.group(1) != null, "No such table");
    } else if (is("ALTER TABLE " + NAME + " RENAME TO (\\w+)", sql)) {
      create(found.group(2), table(found.group(1)));
      tables.remove(key(found.group(1)));
    } else {
      Rejection.unless(
          is(
              "ALTER TABLE " + NAME + " (\\w+) COLUMN " + NAME + "(?: TO| SET DATA TYPE)?\\s*(.*)",
              sql),
          "The stand-in cannot run " + sql);
      MatchResult parts = found.toMatchResult();
      analyzed("SELECT 1 FROM " + parts.group(1)).alter(sql.substring(parts.start(2)));
      tables.put(
          key(parts.group(1)),
          altered(
              table(parts.group(1)),
              parts.group(2).toUpperCase(Locale.ROOT),
              parts.group(3),
              parts.group(4)));
    }
  }

  private void create(String name, FakeTable table) {
    if (tables.putIfAbsent(key(name), table.with(table.columns(), table.rows())) != null) {
      throw new Rejection("duplicate", "Already Exists: Table " + key(name));
    }
  }

  private FakeTable defined(String sql) {
    ResolvedCreateTableStmtBaseProto definition = ZetaSql.definition(sql);
    List<FakeColumn> columns = new ArrayList<>();
    for (ResolvedColumnDefinitionProto column : definition.getColumnDefinitionListList()) {
      var size = column.getAnnotations().getTypeParameters();
      columns.add(
          new FakeColumn(
              column.getName(),
              ZetaSql.type(column.getType()),
              size.getNumericTypeParameters().getPrecision()
                  + size.getStringTypeParameters().getMaxLength(),
              (int) size.getNumericTypeParameters().getScale(),
              column.getAnnotations().getNotNull(),
              column.getDefaultValue().getSql()));
    }
    Map<String, Object> options = new HashMap<>();
    if (definition.hasPrimaryKey()) {
      Rejection.unless(
          definition.getPrimaryKey().getUnenforced(),
          "Enforcement of primary keys is not supported");
      options.put(
          "tableConstraints",
          Map.of(
              "primaryKey", Map.of("columns", definition.getPrimaryKey().getColumnNameListList())));
    }
    if (is(".*\\) CLUSTER BY `(.*)`(?: OPTIONS .*)?", sql)) {
      options.put("clustering", Map.of("fields", List.of(found.group(1).split("`, `", -1))));
    }
    return FakeTable.of(columns, List.of()).patched(options);
  }

  private FakeTable altered(FakeTable table, String action, String name, String rest) {
    List<FakeColumn> columns = new ArrayList<>(table.columns());
    List<List<Value>> rows = table.rows().stream().<List<Value>>map(ArrayList::new).toList();
    if (action.equals("ADD")) {
      FakeColumn added = defined("CREATE TABLE t (%s %s)".formatted(name, rest)).columns().get(0);
      Rejection.unless(
          !added.isRequired() && added.defaultSql().isEmpty(),
          "Cannot add a required field, or one with a default");
      columns.add(added);
      rows.forEach(row -> row.add(Value.createNullValue(added.type())));
      return table.with(columns, rows);
    }
    int at = table.indexOf(name);
    FakeColumn old = columns.get(at);
    String keys =
        Json.write(
            Arrays.asList(
                table.options().get("tableConstraints"), table.options().get("clustering")));
    Rejection.unless(
        !keys.contains(Json.write(old.name())),
        "Cannot alter a column of the primary key or the clustering");
    switch (action) {
      case "RENAME" -> columns.set(at, old.named(rest.replace("`", "")));
      case "DROP" -> {
        columns.remove(at);
        rows.forEach(row -> row.remove(at));
      }
      default -> {
        FakeColumn wide =
            defined(
                    "CREATE TABLE t (%s %s%s)"
                        .formatted(name, rest, old.isRequired() ? " NOT NULL" : ""))
                .columns()
                .get(0);
        Rejection.unless(
            wide.size() == 0
                || (wide.scale() >= old.scale()
                    && wide.size() - wide.scale() >= old.size() - old.scale()),
            "Narrowing type parameters is not compatible");
        columns.set(at, wide);
        rows.forEach(
            row ->
                row.set(
                    at,
                    row.get(at).isNull()
                        ? row.get(at)
                        : wide.parsed(FakeColumn.text(row.get(at)))));
      }
    }
    return table.with(columns, rows);
  }
}
