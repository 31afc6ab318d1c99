package dev.lockstep.warehouse.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.ClickHouseServer;
import dev.lockstep.testing.Proxies;
import dev.lockstep.testing.StoredState;
import dev.lockstep.testing.given.GivenServer;
import dev.lockstep.text.Json;
import dev.lockstep.warehouse.WarehouseDatabase;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A test's database in ClickHouse, which it reads as JSON through a client of its own. Thread-safe.
 */
final class ClickHouseDatabase extends WarehouseDatabase {
  private static final AtomicInteger CREATED = new AtomicInteger();
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String SETTINGS =
      "?default_format=JSONCompactStringsEachRowWithNamesAndTypes&wait_end_of_query=1&async_insert=0"
          + "&mutations_sync=2&output_format_decimal_trailing_zeros=1&join_use_nulls=1"
          + "&aggregate_functions_null_for_empty=1&cast_keep_nullable=1&insert_null_as_default=0";
  private static final Pattern UPDATE =
      Pattern.compile("(?s)alter table (\\S+) update (\\w+) = ([^,]*?)(, .*)? where (.*)");
  private static final int CANNOT_UPDATE_KEY = 420;

  private final String url;
  private final String name;
  private final ClickHouseAddress address;

  private ClickHouseDatabase(String server, String name) {
    this.url = server.replaceFirst("(/[^/@?]*)?(\\?secure=\\w+)?$", "/" + name + "$2");
    this.name = name;
    this.address = ClickHouseAddress.parse(Endpoint.parse(url, Path.of("")));
    onServer("CREATE DATABASE " + name);
  }

  /** On the server of {@code testing/contract}, or else the tests' own. */
  static ClickHouseDatabase create() {
    return GivenServer.scratchOr(ClickHouseDatabase::new, ClickHouseDatabase::own);
  }

  static ClickHouseDatabase own() {
    return new ClickHouseDatabase(ClickHouseServer.url(), "db" + CREATED.incrementAndGet());
  }

  @Override
  protected Set<Ability> missingAbilities() {
    return Set.of(Ability.INFINITE_TIMES);
  }

  @Override
  public String url() {
    return url;
  }

  String name() {
    return name;
  }

  private String send(String sql, String more) throws SQLException {
    String signIn = address.user() + ":" + address.password();
    HttpResponse<String> response =
        CLIENT
            .sendAsync(
                HttpRequest.newBuilder(URI.create(address.httpUrl() + SETTINGS + more))
                    .header(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString(signIn.getBytes(UTF_8)))
                    .POST(HttpRequest.BodyPublishers.ofString(sql))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    if (response.statusCode() != 200) {
      long code = response.headers().firstValueAsLong("X-ClickHouse-Exception-Code").orElse(0);
      throw new SQLException(response.body(), null, (int) code);
    }
    return response.body();
  }

  private void onServer(String sql) {
    try {
      send(sql, "");
    } catch (SQLException e) {
      throw new IllegalStateException("Failed: " + sql, e);
    }
  }

  /** Returns a row of names, a row of types, and then the result. */
  private List<List<String>> run(String sql) throws SQLException {
    try {
      // A table's definition is in the server's zone, as a user's would be.
      String zone = sql.startsWith("CREATE TABLE") ? "" : "UTC";
      return send(sql, "&database=" + name + "&session_timezone=" + zone)
          .lines()
          .map(Json::parseTexts)
          .toList();
    } catch (SQLException e) {
      Matcher update = UPDATE.matcher(sql);
      if (e.getErrorCode() != CANNOT_UPDATE_KEY || !update.matches()) {
        throw e;
      }
      // A key changes only by a delete and an insert.
      String others =
          update.group(4) == null
              ? ""
              : update.group(4).replaceAll(", (\\w+) = ([^,]*)", ", $2 as $1");
      run(
          "create table moved engine = Memory as select * replace (%s as %s%s) from (select * from %s where %s)"
              .formatted(
                  update.group(3), update.group(2), others, update.group(1), update.group(5)));
      run("alter table " + update.group(1) + " delete where " + update.group(5));
      run("insert into " + update.group(1) + " select * from moved");
      return run("drop table moved");
    }
  }

  /** Has as much of JDBC as {@link #execute} and {@link #rows} use. */
  @Override
  public Connection connect() {
    Statement statement =
        Proxies.standIn(
            Statement.class,
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "execute" -> !run((String) arguments[0]).isEmpty();
                  case "executeQuery" -> result(run((String) arguments[0]));
                  default -> null;
                });
    return Proxies.standIn(Connection.class, (proxy, method, arguments) -> statement);
  }

  private static ResultSet result(List<List<String>> lines) {
    AtomicInteger line = new AtomicInteger(1);
    return Proxies.standIn(
        ResultSet.class,
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "next" -> line.incrementAndGet() < lines.size();
              case "getMetaData" ->
                  Proxies.standIn(
                      ResultSetMetaData.class, (data, count, none) -> lines.get(0).size());
              case "getString" -> {
                int column = (int) arguments[0] - 1;
                yield likePostgres(lines.get(line.get()).get(column), lines.get(1).get(column));
              }
              default -> null;
            });
  }

  private static String likePostgres(String value, String type) {
    if (value == null || value.equals("ᴺᵁᴸᴸ")) {
      return "NULL";
    } else if (type.contains("DateTime")) {
      return value.replaceFirst("\\.0+$|(\\.\\d*?)0+$", "$1")
          + (type.contains("'UTC'") ? "+00" : "");
    }
    return value;
  }

  @Override
  public String spell(String sql) {
    return sql.matches("(?s)[A-Z].*") ? sql : ClickHouseSql.spell(sql);
  }

  private List<String> fromSystem(String value, String table, String rest) {
    return rows(
        "SELECT %s FROM system.%s WHERE database = '%s' %s".formatted(value, table, name, rest));
  }

  @Override
  public List<String> tables() {
    return fromSystem("name", "tables", "AND engine != 'View' ORDER BY name");
  }

  @Override
  public List<String> columns(String table) {
    return fromSystem("name", "columns", "AND table = '" + table + "' ORDER BY position");
  }

  @Override
  public List<String> types(String table) {
    return fromSystem("type", "columns", "AND table = '" + table + "' ORDER BY position").stream()
        .map(type -> type.replaceFirst("^Nullable\\((.*)\\)$", "$1"))
        .toList();
  }

  @Override
  public String zonedTimeType() {
    return "DateTime64(6, 'UTC')";
  }

  @Override
  public List<String> tablesIndexedBy(String index) {
    return fromSystem("table", "data_skipping_indices", "AND name = '" + index + "'");
  }

  @Override
  public List<String> primaryKey(String table) {
    return fromSystem(
        "arrayJoin(extractAll(primary_key, '\\\\w+'))", "tables", "AND name = '" + table + "'");
  }

  /** A record counts if it is finished, or if its copy has become the target. */
  @Override
  public List<StoredState> states() {
    List<String> uuids = fromSystem("concat(name, uuid)", "tables", "");
    Map<String, StoredState> newest = new TreeMap<>();
    for (String row :
        fromSystem(
            "name, comment",
            "tables",
            "AND match(name, '^_lockstep_(state|next)_') ORDER BY JSONExtractInt(comment, 'number')")) {
      Json record = Json.parse(row.substring(row.indexOf('|') + 1));
      String table = record.text("table");
      if (record.has("state")
          && (row.startsWith("_lockstep_state")
              || (record.flag("moves_table") && uuids.contains(table + record.text("uuid"))))) {
        newest.put(
            table, new StoredState(table, record.number("format_version"), record.text("state")));
      }
    }
    return List.copyOf(newest.values());
  }

  @Override
  public void setStateFormat(String table, int version) {
    for (String row :
        fromSystem(
            "name, comment",
            "tables",
            "AND JSONExtractString(comment, 'table') = '" + table + "'")) {
      String[] parts = row.split("\\|", 2);
      String comment = Json.parse(parts[1]).put("format_version", version).toString();
      execute(
          "ALTER TABLE "
              + parts[0]
              + " MODIFY COMMENT "
              + ClickHouseDialect.INSTANCE.literal(comment));
    }
  }

  @Override
  public boolean holdsState(String table, String target) {
    return table.matches("_lockstep_(runs|(state|files|deleted)_\\w+)");
  }

  @Override
  public Runnable backUp() {
    String backup = name + "_backup";
    copy(name, backup);
    return () -> copy(backup, name);
  }

  private void copy(String from, String to) {
    onServer("DROP DATABASE IF EXISTS " + to + " SYNC");
    onServer("CREATE DATABASE " + to);
    for (String table : rows("SELECT name FROM system.tables WHERE database = '" + from + "'")) {
      execute(
          "CREATE TABLE %2$s.%3$s AS %1$s.%3$s".formatted(from, to, table),
          "INSERT INTO %2$s.%3$s SELECT * FROM %1$s.%3$s".formatted(from, to, table));
    }
  }

  @Override
  public void close() {
    for (String database : List.of(name, name + "_backup")) {
      onServer("DROP DATABASE IF EXISTS " + database + " SYNC");
    }
  }
}
