package dev.lockstep.warehouse.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.Rewriting;
import dev.lockstep.testing.given.GivenServer;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import dev.lockstep.warehouse.WarehouseDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/** A test's schema in the stand-in, or in the user's own account. */
final class SnowflakeDatabase extends WarehouseDatabase {
  private static final AtomicInteger CREATED = new AtomicInteger();

  /** An integer gets few digits and a bigint 38, so that Lockstep meets both kinds of NUMBER. */
  private static final Rewriting FROM_POSTGRES =
      new Rewriting(List.of())
          .then(
              "generate_series\\(1, (\\d+)\\) as series\\(i\\)",
              "(select row_number() over (order by null) as i from table(generator(rowcount => $1))) as series")
          .then(
              "timestamp ('[^']*') \\+ (.+?) \\* interval '1 (\\w+)'",
              "dateadd($3, $2, cast($1 as timestamp))")
          .then("\\binteger\\b", "number(10,0)")
          .then("\\btimestamp\\b", "timestamp_ntz(6)")
          .then("\\btimestamptz\\b", "timestamp_ltz(6)")
          .then("(?<=\\w )time(?=[,)])", "time(6)")
          .then("\\buuid\\b", "varchar(36)")
          .then("alter column (\\w+) type", "alter column $1 set data type");

  private final String url;
  private final SnowflakeAddress address;

  private SnowflakeDatabase(String given, String name) {
    this.url = given + (given.contains("?") ? "&" : "?") + "schema=" + name;
    this.address = SnowflakeAddress.of(Endpoint.parse(url, Path.of("")));
    execute("create schema " + name);
  }

  static SnowflakeDatabase create() {
    return GivenServer.scratchOr(SnowflakeDatabase::new, SnowflakeDatabase::standIn);
  }

  static SnowflakeDatabase standIn() {
    return new SnowflakeDatabase(
        "snowflake://tester:dummy@127.0.0.1:1/db", "test" + CREATED.incrementAndGet());
  }

  String schema() {
    return address.schema();
  }

  /** Whether Snowflake answers a statement from its catalog alone. */
  static boolean needsNoWarehouse(String sql) {
    return sql.matches(
        "(?s)(ALTER SESSION|SHOW|DESCRIBE|EXPLAIN|COMMENT|SELECT SYSTEM\\$LAST_CHANGE_COMMIT_TIME)\\b.*");
  }

  /** Lets a test see and disturb the stand-in's statements. */
  void watch(StandInSession.Watcher watcher) {
    StandInSession.WATCHERS.put(schema().toUpperCase(Locale.ROOT), watcher);
  }

  @Override
  protected Set<Ability> missingAbilities() {
    return Set.of(
        Ability.INFINITE_TIMES,
        Ability.INDEXES,
        Ability.CHANGE_TO_TEXT,
        Ability.CHANGE_TO_TIMESTAMP,
        Ability.CHANGE_OF_SCALE);
  }

  @Override
  public String url() {
    return url;
  }

  /** A number's scale changes only by way of another column. */
  @Override
  public void execute(String... sql) {
    String steps =
        "alter table $1 add column other $3;;update $1 set other = $2;;"
            + "alter table $1 drop column $2;;alter table $1 rename column other to $2";
    super.execute(
        Stream.of(sql)
            .map(
                one ->
                    one.replaceFirst(
                        "^alter table (\\w+) alter column (\\w+) type (numeric.*)", steps))
            .flatMap(one -> Stream.of(one.split(";;")))
            .toArray(String[]::new));
  }

  /** Runs statements that are Snowflake's already. */
  void executeAsTheyAre(String... statements) {
    try (SnowflakeSession session = SnowflakeSession.open(address)) {
      List.of(statements).forEach(session::execute);
    }
  }

  /** Runs the statement that the error suggests. */
  @Override
  public void changeTypeByHand(String table, String column, String error) {
    assertThat(error).contains("cannot do in place");
    executeAsTheyAre(error.substring(error.indexOf("EXECUTE IMMEDIATE")));
  }

  @Override
  public Connection connect() throws SQLException {
    return address.connect();
  }

  /** Quoted names are Lockstep's, which {@link Names} translates. */
  @Override
  public String spell(String sql) {
    return UserSql.rewriteQuoted(
        FROM_POSTGRES.apply(sql),
        quoted ->
            quoted.matches("\"\\w+\"")
                ? SnowflakeDialect.INSTANCE.quote(quoted.replace("\"", ""))
                : quoted.replace("\\", "\\\\"));
  }

  @Override
  protected String text(ResultSet result, int column) throws SQLException {
    String text = result.getString(column);
    String type = result.getMetaData().getColumnTypeName(column);
    if (type.startsWith("TIME")) {
      return text.replaceFirst("\\.?0*(?:(\\+00):00|Z)?$", type.matches(".*[^N]TZ") ? "+00" : "");
    }
    return type.equals("BOOLEAN") ? text.toLowerCase(Locale.ROOT) : text;
  }

  private <T> T fromCatalog(Function<SnowflakeCatalog, T> question) {
    try (SnowflakeSession session = SnowflakeSession.open(address)) {
      return question.apply(new SnowflakeCatalog(session, schema()));
    }
  }

  private TableSchema schemaOf(String table) {
    return fromCatalog(catalog -> catalog.find(table))
        .map(entry -> entry.schema())
        .orElse(TableSchema.of(List.of()));
  }

  @Override
  public List<String> tables() {
    return fromCatalog(SnowflakeCatalog::tables);
  }

  @Override
  public List<String> columns(String table) {
    return Columns.names(schemaOf(table).columns());
  }

  @Override
  public List<String> types(String table) {
    return schemaOf(table).columns().stream().map(Column::type).map(Object::toString).toList();
  }

  @Override
  public String zonedTimeType() {
    return "TIMESTAMP_LTZ(6)";
  }

  @Override
  public List<String> primaryKey(String table) {
    return schemaOf(table).primaryKey();
  }

  @Override
  public void close() {
    StandInSession.WATCHERS.remove(schema().toUpperCase(Locale.ROOT));
    execute("drop schema if exists " + schema());
  }
}
