package dev.lockstep.warehouse.bigquery;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.Catalog;
import dev.lockstep.sql.TextValues;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.Proxies;
import dev.lockstep.testing.Rewriting;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.given.GivenServer;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import dev.lockstep.warehouse.WarehouseDatabase;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A test's dataset, on the stand-in or in a user's project. Thread-safe. */
final class BigQueryDatabase extends WarehouseDatabase {
  private static final Rewriting FROM_POSTGRES =
      new Rewriting(List.of())
          // The reference engine makes no array of more than 16,000 elements.
          .then(
              "generate_series\\(1, (\\d\\d)000\\) as series\\(i\\)",
              "(select 1000 * a - b as i from unnest(generate_array(1, $1)) as a, unnest(generate_array(0, 999)) as b)")
          .then("\\bdecimal\\(", "numeric(")
          .then(
              "generate_series\\(1, (\\d+)\\) as series\\(i\\)",
              "unnest(generate_array(1, $1)) as i")
          .then(
              "timestamp ('[^']+') \\+ (.*) \\* interval '1 day'",
              "datetime_add(datetime $1, interval $2 day)")
          .then("\\btimestamp\\b", "datetime")
          .then("\\btimestamptz\\b", "timestamp")
          .then("\\b(varchar|text|uuid)\\b", "string")
          .then("\\b(integer|bigint|smallint)\\b", "int64")
          .then("\\b(double precision|float8|real)\\b", "float64")
          .then("\\bbytea\\b", "bytes")
          .then("\\bnumeric\\(38,10\\)", "bignumeric(38,10)")
          .then("(\\w+)::(\\w+)", "cast($1 as $2)")
          .then("(\\w+) % (\\d+)", "mod($1, $2)")
          .then(
              "(\\w+ \\w+(?:\\(\\d+\\))?|`[^`]+` \\w+) primary key",
              "$1 not null primary key not enforced")
          .then("primary key \\(.*?\\)", "$0 not enforced")
          .then("not null (default '\\w+')", "$1 not null")
          .then("alter column (\\w+) type", "alter column $1 set data type")
          .then(
              "^(alter table (\\w+) add column (\\w+) .*) default (.*)",
              "$1;\nupdate $2 set $3 = $4")
          .then(
              "(?im)^(update \\S+ set(?![^;]*\\bwhere\\b)[^;]*|delete from \\w+)$",
              "$0 where true");

  private static final Pattern VALUES =
      Pattern.compile("(?s)insert into (\\w+|`[^`]+`) values\\s(.*)");
  private static final Pattern TUPLE = Pattern.compile("\\((?:'[^']*'|[^()']|\\([^()]*\\))*+\\)");
  private static final Pattern FROM = Pattern.compile(" from (\\w+|`[^`]+`)");

  private static final AtomicInteger CREATED = new AtomicInteger();

  private final String url;
  private final BigQueryAddress address;
  private final Supplier<String> token;
  private final @Nullable FakeBigQuery standIn;

  private BigQueryDatabase(String url, @Nullable FakeBigQuery standIn) {
    this.url = url;
    this.address = BigQueryAddress.of(Endpoint.parse(url, Path.of("")));
    this.token = AccessTokens.of(address)::current;
    this.standIn = standIn;
  }

  /**
   * Returns a dataset in the user's project if one was given, and else on a stand-in of its own.
   */
  static BigQueryDatabase create() {
    return GivenServer.scratchOr(
        BigQueryDatabase::scratch, () -> on(new FakeBigQuery(), "db" + CREATED.incrementAndGet()));
  }

  /** Returns a new dataset on a stand-in, which is closed with it. */
  static BigQueryDatabase on(FakeBigQuery service, String dataset) {
    return created(service.url(dataset), service);
  }

  private static BigQueryDatabase scratch(String url, String name) {
    return created(url.replaceFirst("^(bigquery://[^/]+)(/\\w*)?", "$1/" + name), null);
  }

  private static BigQueryDatabase created(String url, @Nullable FakeBigQuery standIn) {
    BigQueryDatabase database = new BigQueryDatabase(url, standIn);
    BigQuerySession session = database.session();
    session.api.call(
        "POST",
        database.address.project() + "/datasets",
        new Json()
            .put("datasetReference", Map.of("datasetId", database.address.dataset()))
            .put("location", session.jobs.location()));
    return database;
  }

  private BigQuerySession session() {
    return new BigQuerySession(new RestApi(address, token));
  }

  BigQueryCatalog catalog() {
    return new BigQueryCatalog(session(), address.dataset());
  }

  @Override
  protected Set<Ability> missingAbilities() {
    return Set.of(Ability.INFINITE_TIMES, Ability.INDEXES, Ability.CHANGE_TO_TEXT);
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public void changeTypeByHand(String table, String column, String error) {
    assertThat(error).contains("cannot do in place");
    session()
        .execute(
            error
                .substring(error.indexOf("sync again: ") + "sync again: ".length())
                .replace("; ", ";\n"));
  }

  @Override
  public String spell(String sql) {
    String quoted =
        UserSql.rewriteQuoted(
            sql,
            text -> {
              String inner = text.substring(1, text.length() - 1);
              return text.startsWith("'")
                  ? BigQueryDialect.INSTANCE.literal(inner.replace("''", "'"))
                  : BigQueryDialect.INSTANCE.quote(inner.replace("\"\"", "\""));
            });
    return FROM_POSTGRES.apply(quoted.strip());
  }

  /** BigQuery turns no string into a number unasked, so each row is cast to the table's types. */
  private String withTypedValues(String sql) {
    Matcher insert = VALUES.matcher(sql);
    if (!insert.matches()) {
      return sql;
    }
    String row =
        "struct<"
            + Sql.list(
                schema(insert.group(1)).columns(),
                column -> column.type().sqlName().replaceFirst("\\(.*", ""))
            + ">";
    return "insert into %s select * from unnest([%s])"
        .formatted(
            insert.group(1),
            TUPLE
                .matcher(insert.group(2))
                .replaceAll(
                    tuple ->
                        Matcher.quoteReplacement(
                            "cast(struct" + tuple.group() + " as " + row + ")")));
  }

  /** As much of JDBC as {@link TestDatabase} uses. */
  @Override
  public Connection connect() {
    Statement statement =
        Proxies.standIn(
            Statement.class,
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "execute" -> session().execute(withTypedValues((String) arguments[0])) < 0;
                  case "executeQuery" -> resultSet(texts((String) arguments[0]));
                  default -> null;
                });
    return Proxies.standIn(
        Connection.class,
        (proxy, method, arguments) -> method.getName().equals("close") ? null : statement);
  }

  private static ResultSet resultSet(List<List<String>> rows) {
    AtomicInteger at = new AtomicInteger(-1);
    return Proxies.standIn(
        ResultSet.class,
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "next" -> at.incrementAndGet() < rows.size();
              case "getString" -> rows.get(at.get()).get((int) arguments[0] - 1);
              case "getMetaData" ->
                  Proxies.standIn(
                      ResultSetMetaData.class,
                      (self, count, none) -> rows.isEmpty() ? 0 : rows.get(0).size());
              default -> null;
            });
  }

  /** A result's decimals have no scale, so they get that of the table's column. */
  private List<List<String>> texts(String sql) {
    BigQuerySession session = session();
    ResultPages pages =
        new ResultPages(session.api, session.jobs.path("queries", session.jobs.run(sql), ""));
    Matcher from = FROM.matcher(sql);
    List<ColumnType> types =
        pages.columns().stream()
            .map(
                column ->
                    column.type().kind() == Kind.DECIMAL && from.reset().find()
                        ? Columns.find(schema(from.group(1)).columns(), column.name())
                            .orElse(column)
                            .type()
                        : column.type())
            .toList();
    return pages.all().stream()
        .map(
            row ->
                IntStream.range(0, types.size())
                    .mapToObj(
                        at -> row.textOrNull(at) == null ? null : text(row.text(at), types.get(at)))
                    .toList())
        .toList();
  }

  private static String text(String value, ColumnType type) {
    return switch (type.kind()) {
      case DECIMAL ->
          type.sqlName().contains("(")
              ? new BigDecimal(value).setScale(type.scale()).toPlainString()
              : value;
      case TIME, TIMESTAMP -> value.replace('T', ' ').replaceFirst("(\\.\\d*?)0+$", "$1");
      case TIMESTAMPTZ -> TextValues.of(Long.parseLong(value), type) + "+00";
      default -> value;
    };
  }

  private TableSchema schema(String table) {
    return catalog()
        .find(table.replace("`", ""))
        .map(Catalog.Entry::schema)
        .orElse(TableSchema.of(List.of()));
  }

  @Override
  public List<String> tables() {
    return catalog().tables();
  }

  @Override
  public List<String> columns(String table) {
    return Columns.names(schema(table).columns());
  }

  @Override
  public List<String> types(String table) {
    return Sql.each(schema(table).columns(), column -> column.type().sqlName());
  }

  @Override
  public String zonedTimeType() {
    return "TIMESTAMP";
  }

  @Override
  public List<String> primaryKey(String table) {
    return schema(table).primaryKey();
  }

  /** Only the stand-in can put its tables back as they were. */
  @Override
  public Runnable backUp() {
    Map<String, FakeTable> tables = requireNonNull(standIn).tables;
    Map<String, FakeTable> copy = Map.copyOf(tables);
    return () -> {
      tables.clear();
      tables.putAll(copy);
    };
  }

  @Override
  public void close() {
    try (standIn) {
      session()
          .api
          .delete(address.project() + "/datasets/" + address.dataset() + "?deleteContents=true");
    }
  }
}
