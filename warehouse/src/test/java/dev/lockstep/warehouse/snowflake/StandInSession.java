package dev.lockstep.warehouse.snowflake;

import static dev.lockstep.warehouse.snowflake.SnowflakeSql.name;
import static dev.lockstep.warehouse.snowflake.SnowflakeSql.nameInDuckDb;
import static dev.lockstep.warehouse.snowflake.SnowflakeSql.require;
import static dev.lockstep.warehouse.snowflake.SnowflakeSql.source;
import static dev.lockstep.warehouse.snowflake.SnowflakeSql.split;
import static dev.lockstep.warehouse.snowflake.SnowflakeSql.translate;
import static dev.lockstep.warehouse.snowflake.SnowflakeSql.unescaped;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Proxies;
import dev.lockstep.warehouse.snowflake.SnowflakeSql.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBConnection;

/**
 * A session of a stand-in for Snowflake, which has the one database DB in a DuckDB in memory. One
 * statement runs at a time in all sessions, and a block counts as one.
 */
public final class StandInSession {
  /** Where a test acts. {@code INSIDE} comes before each step of a block. */
  enum Moment {
    BEFORE,
    INSIDE,
    AFTER
  }

  /** Watches the statements of the sessions that start in one schema, and may make them fail. */
  interface Watcher {
    void see(Moment moment, String sql) throws SQLException;
  }

  static final Map<String, Watcher> WATCHERS = new ConcurrentHashMap<>();

  /** The tables of each schema. */
  private static final Map<String, Map<String, StandInTable>> SCHEMAS = new TreeMap<>();

  private static final DuckDBConnection ACCOUNT = start();
  private static final Pattern COUNT_CHECK =
      Pattern.compile(
          "IF \\(COALESCE \\(SQLROWCOUNT , - 1\\) <> (\\d+)\\) THEN RAISE lockstep_conflict");

  private final Connection duck = ACCOUNT.duplicate();
  private final String firstSchema;
  private final List<String> temporary = new ArrayList<>();
  private final Map<String, List<Path>> staged = new HashMap<>();
  private String schema = "";
  private boolean isPinned;
  private boolean inTransaction;

  private StandInSession(String firstSchema) throws SQLException {
    this.firstSchema = firstSchema;
    run("SET TimeZone = 'UTC'; USE db");
    if (SCHEMAS.containsKey(firstSchema)) {
      use(firstSchema);
    }
  }

  private static DuckDBConnection start() {
    SCHEMAS.put("PUBLIC", new TreeMap<>());
    try {
      Connection connection = DriverManager.getConnection("jdbc:duckdb:");
      connection
          .createStatement()
          .execute(
              """
          SET threads = 1; ATTACH ':memory:' AS db; CREATE SCHEMA db.public;
          CREATE MACRO db.as_text(x) AS CASE WHEN typeof(x) = 'DOUBLE'
            THEN replace(printf('%.10g', CAST(CAST(x AS VARCHAR) AS DOUBLE)), 'nan', 'NaN')
            ELSE CAST(x AS VARCHAR) END;
          CREATE MACRO db.at_most(x, n) AS CASE WHEN length(x) > n
            THEN error('String is too long and would be truncated') ELSE x END""");
      return (DuckDBConnection) connection;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a JDBC connection with the few methods that Lockstep may use. */
  public static Connection open(Properties properties) throws SQLException {
    StandInSession session;
    synchronized (ACCOUNT) {
      session = new StandInSession(name(properties.getProperty("schema")));
    }
    return Proxies.standIn(
        Connection.class,
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "createStatement" -> session.statement();
              case "close" -> {
                session.close();
                yield null;
              }
              default -> throw new UnsupportedOperationException(method.getName());
            });
  }

  private Statement statement() {
    Object[] answer = new Object[1];
    return Proxies.standIn(
        Statement.class,
        (proxy, method, arguments) -> {
          if (method.getName().startsWith("execute")) {
            answer[0] = answer((String) arguments[0]);
          }
          return switch (method.getName()) {
            case "execute" -> answer[0] instanceof StandInResult;
            case "executeQuery" -> ((StandInResult) answer[0]).asResultSet();
            case "getLargeUpdateCount" -> answer[0];
            case "close", "cancel" -> null;
            default -> throw new UnsupportedOperationException(method.getName());
          };
        });
  }

  private void show(Moment moment, String sql) throws SQLException {
    WATCHERS.getOrDefault(firstSchema, (when, text) -> {}).see(moment, sql);
  }

  /** Returns a {@link StandInResult}, or a count of rows. */
  private Object answer(String sql) throws SQLException, IOException {
    if (duck.isClosed()) {
      throw new SQLException("Connection has been closed.", "08003", 200052);
    }
    show(Moment.BEFORE, sql);
    Object answer;
    synchronized (ACCOUNT) {
      answer = execute(SnowflakeSql.parse(sql));
    }
    show(Moment.AFTER, sql);
    return answer;
  }

  private Object execute(List<Node> nodes) throws SQLException, IOException {
    require(split(nodes, ";").size() == 1, "several statements in one call");
    String verb = nodes.get(0).text().toLowerCase(Locale.ROOT);
    if (nodes.get(1).is("session")) {
      isPinned = source(nodes).contains("TIMEZONE = 'UTC'");
      return 0L;
    }
    require(isPinned, "UTC as its default zone");
    return switch (verb) {
      case "show" -> list(nodes);
      case "describe" -> describe(nodes);
      case "explain" -> explain(source(nodes).toUpperCase(Locale.ROOT));
      case "execute" -> block(unescaped(nodes.get(2).text()));
      case "put" -> put(unescaped(nodes.get(1).text()), unescaped(nodes.get(2).text()));
      case "copy" -> copy(nodes);
      case "use" -> use(name(nodes.get(nodes.size() - 1).text()));
      case "create", "alter", "drop", "comment" -> {
        end("COMMIT");
        yield nodes.get(1).is("schema") ? defineSchema(nodes) : define(verb, nodes);
      }
      case "insert", "update", "delete" -> {
        named(nodes, verb.equals("update") ? 1 : 2).table().changes++;
        yield run(translate(nodes));
      }
      default ->
          nodes.get(1).is("SYSTEM$LAST_CHANGE_COMMIT_TIME")
              ? run(
                  "SELECT "
                      + named(SnowflakeSql.parse(unescaped(source(nodes.get(2).inner()))), 0)
                          .table()
                          .changes)
              : run(translate(nodes));
    };
  }

  private Object run(String sql) throws SQLException {
    try (Statement statement = duck.createStatement()) {
      return statement.execute(sql)
          ? StandInResult.of(statement.getResultSet())
          : Long.valueOf(statement.getLargeUpdateCount());
    } catch (SQLException e) {
      boolean isData =
          e.getMessage()
              .matches("(?s).*(Conversion|Constraint|Invalid Input|Out of Range) Error.*");
      throw new SQLException(e.getMessage(), isData ? "22000" : "42000", e);
    }
  }

  /** A table's name, and the nodes after it. */
  private record Named(String schema, String name, List<Node> rest) {
    Map<String, StandInTable> siblings() throws SQLException {
      require(SCHEMAS.containsKey(schema), "the schema " + schema);
      return SCHEMAS.get(schema);
    }

    StandInTable table() throws SQLException {
      require(siblings().containsKey(name), "the table " + name);
      return siblings().get(name);
    }

    @Override
    public String toString() {
      return nameInDuckDb(schema) + "." + nameInDuckDb(name);
    }
  }

  private Named named(List<Node> nodes, int start) {
    int end = start;
    while (end + 1 < nodes.size() && nodes.get(end + 1).is(".")) {
      end += 2;
    }
    return new Named(
        end == start ? schema : name(nodes.get(end - 2).text()),
        name(nodes.get(end).text()),
        nodes.subList(end + 1, nodes.size()));
  }

  private Object use(String other) throws SQLException {
    schema = other;
    return run("SET search_path = 'db." + nameInDuckDb(other) + ",db.main'");
  }

  private Object defineSchema(List<Node> nodes) throws SQLException {
    String named = name(nodes.get(nodes.size() - 1).text());
    if (nodes.get(0).is("drop")) {
      SCHEMAS.remove(named);
      return run("DROP SCHEMA IF EXISTS " + nameInDuckDb(named) + " CASCADE");
    }
    run(translate(nodes));
    SCHEMAS.putIfAbsent(named, new TreeMap<>());
    return use(named);
  }

  private Object define(String verb, List<Node> nodes) throws SQLException {
    boolean isTemporary = nodes.get(1).is("temporary");
    int start = isTemporary || verb.equals("comment") ? 3 : nodes.get(2).is("if") ? 4 : 2;
    Named named = named(nodes, start);
    List<Node> rest = named.rest;
    switch (verb) {
      case "comment" -> named.table().comment = unescaped(rest.get(1).text());
      case "drop" -> {
        run(translate(nodes));
        named.siblings().remove(named.name);
      }
      case "alter" -> {
        boolean isRenamed = rest.get(1).is("to");
        String change = isRenamed ? translate(rest) : named.table().alter(rest);
        if (!change.isEmpty()) {
          run("ALTER TABLE " + named + " " + change);
        }
        if (isRenamed) {
          named.siblings().put(name(rest.get(2).text()), named.siblings().remove(named.name));
        }
      }
      default -> create(name(nodes.get(start - 1).text()), named, isTemporary);
    }
    return 0L;
  }

  private void create(String kind, Named named, boolean isTemporary) throws SQLException {
    Map<String, StandInTable> siblings = named.siblings();
    if (kind.equals("STAGE")) {
      return;
    }
    require(kind.matches("TABLE|VIEW"), "CREATE " + kind);
    StandInTable table = new StandInTable(kind);
    Node first = named.rest.get(0);
    run(
        "CREATE %s %s %s"
            .formatted(
                kind,
                named,
                first.isGroup() ? "(" + table.define(first.inner()) + ")" : translate(named.rest)));
    siblings.put(named.name, table);
    if (isTemporary) {
      temporary.add("DROP TABLE IF EXISTS %s.%s".formatted(named.schema, named.name));
    }
  }

  private StandInResult list(List<Node> nodes) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    if (nodes.get(1).is("terse")) {
      SCHEMAS.keySet().forEach(name -> rows.add(List.of(name)));
      return StandInResult.ofTexts(rows, "name");
    } else if (nodes.get(1).is("primary")) {
      List<String> key = named(nodes, 5).table().primaryKey;
      key.stream().sorted().forEach(name -> rows.add(List.of(name, "" + (key.indexOf(name) + 1))));
      return StandInResult.ofTexts(rows, "column_name", "key_sequence");
    }
    Named named = named(nodes, 4);
    String start = named.rest.get(0).is("starts") ? unescaped(named.rest.get(2).text()) : "";
    for (Map.Entry<String, StandInTable> entry :
        new Named(named.name, "", nodes).siblings().entrySet()) {
      StandInTable table = entry.getValue();
      if (entry.getKey().startsWith(start)) {
        rows.add(List.of(table.created, entry.getKey(), table.kind, table.comment));
      }
    }
    return StandInResult.ofTexts(rows, "created_on", "name", "kind", "comment");
  }

  /** Takes every table whose name starts with SECURED for one with a row access policy. */
  private static StandInResult explain(String sql) {
    String objects = sql.contains("SECURED") ? "SECURED (+ RowAccessPolicy)" : "A TABLE";
    return StandInResult.ofTexts(List.of(List.of(objects)), "objects");
  }

  private StandInResult describe(List<Node> nodes) throws SQLException {
    Named named = named(nodes, 2);
    StandInTable table = named.table();
    List<List<String>> rows = new ArrayList<>();
    for (List<String> column : ((StandInResult) run("DESCRIBE " + named)).rows()) {
      String name = SnowflakeSql.nameFromDuckDb(column.get(0));
      rows.add(
          Arrays.asList(
              name,
              table.types.getOrDefault(name, StandInResult.type(column.get(1))),
              column.get(2).substring(0, 1),
              table.comments.get(name)));
    }
    return StandInResult.ofTexts(rows, "name", "type", "null?", "comment");
  }

  private Object put(String url, String folder) throws IOException {
    Path file = Path.of(url.substring("file://".length()));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    Path copy = Files.copy(file, Path.of(file + ".staged.gz"));
    staged.computeIfAbsent(folder, any -> new ArrayList<>()).add(copy);
    return StandInResult.ofTexts(List.of(List.of("UPLOADED")), "status");
  }

  private Object copy(List<Node> nodes) throws SQLException, IOException {
    require(
        source(nodes)
            .contains("ESCAPE_UNENCLOSED_FIELD = NONE NULL_IF = () EMPTY_FIELD_AS_NULL = TRUE"),
        "this CSV format as its default");
    Named named = named(nodes, 2);
    List<String> fields = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (List<String> column : describe(nodes).rows()) {
      String field = "c" + fields.size();
      fields.add(field + ": 'VARCHAR'");
      values.add(column.get(1).startsWith("BINARY") ? "unhex(" + field + ")" : field);
    }
    named.table().changes++;
    long rows = 0;
    for (Path file : staged.remove(unescaped(named.rest.get(1).text()))) {
      try {
        rows +=
            (long)
                run(
                    """
                    INSERT INTO %s SELECT %s FROM read_csv('%s', columns = {%s}, auto_detect = false,
                      header = false, quote = '"', escape = '"', new_line = '\\n', allow_quoted_nulls = false,
                      buffer_size = 2100000)"""
                        .formatted(
                            named, String.join(", ", values), file, String.join(", ", fields)));
      } finally {
        Files.delete(file);
      }
    }
    return rows;
  }

  /**
   * Runs a plain block or a commit, which is all the Snowflake Scripting that it knows. A watcher's
   * failure skips the handler.
   */
  private Object block(String text) throws SQLException, IOException {
    if (text.startsWith("BEGIN ")) {
      require(text.endsWith("; END;"), "a block without an end");
      String body = text.substring("BEGIN ".length(), text.lastIndexOf("; END;"));
      for (List<Node> step : split(SnowflakeSql.parse(body), ";")) {
        execute(step);
      }
      return 0L;
    }
    List<List<Node>> steps = split(SnowflakeSql.parse(text), ";");
    String message = unescaped(steps.get(0).get(3).inner().get(3).text());
    int handler = steps.size() - 4;
    assertThat(source(steps.get(handler))).isEqualTo("EXCEPTION WHEN OTHER THEN ROLLBACK");
    Object changed = 0L;
    for (List<Node> step : steps.subList(1, handler)) {
      String sql = source(step);
      show(Moment.INSIDE, sql);
      try {
        Matcher check = COUNT_CHECK.matcher(sql);
        if (sql.equals("BEGIN BEGIN TRANSACTION")) {
          run("BEGIN");
          inTransaction = true;
        } else if (sql.equals("COMMIT")) {
          end(sql);
        } else if (check.matches() && !changed.equals(Long.valueOf(check.group(1)))) {
          throw new SQLException(message, "P0001", -20001);
        } else if (!check.matches() && !sql.equals("END IF")) {
          changed = execute(step);
        }
      } catch (SQLException e) {
        end("ROLLBACK");
        throw new SQLException(
            "Uncaught exception: " + e.getMessage(), e.getSQLState(), e.getErrorCode());
      }
    }
    return StandInResult.ofTexts(List.of(), "anonymous block");
  }

  private void end(String how) throws SQLException {
    if (inTransaction) {
      inTransaction = false;
      run(how);
    }
  }

  private void close() throws SQLException, IOException {
    synchronized (ACCOUNT) {
      if (!duck.isClosed()) {
        end("ROLLBACK");
        for (String drop : temporary) {
          execute(SnowflakeSql.parse(drop));
        }
        duck.close();
      }
    }
  }
}
