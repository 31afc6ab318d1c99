package dev.lockstep.warehouse.redshift;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.Rewriting;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.given.GivenServer;
import dev.lockstep.warehouse.WarehouseDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A test's Redshift: a database of the stand-in, or a schema of the user's own cluster. */
final class RedshiftDatabase extends WarehouseDatabase {
  private static final Rewriting FROM_POSTGRES =
      new Rewriting(List.of())
          .then("(?<=\\w )text(?=[,)]| not| primary|$)", "varchar(65535)")
          .then("\\bvarchar(?!\\()", "varchar(256)")
          .then("(?<=\\w )uuid\\b", "varchar(36)");

  private final String url;
  private final Callable<Connection> connect;
  private final Runnable drop;

  /** Null on a real cluster. */
  private final PostgresDatabase postgres;

  private RedshiftDatabase(
      String url, Callable<Connection> connect, Runnable drop, PostgresDatabase postgres) {
    this.url = url;
    this.connect = connect;
    this.drop = drop;
    this.postgres = postgres;
  }

  static RedshiftDatabase create() {
    return GivenServer.scratchOr(RedshiftDatabase::scratch, RedshiftDatabase::standIn);
  }

  static RedshiftDatabase standIn() {
    RedshiftStandIn standIn = RedshiftStandIn.shared();
    PostgresDatabase database = TestDatabase.postgres(standIn.server);
    String url =
        database
            .url()
            .replaceFirst("^postgresql", "redshift")
            .replaceFirst(":\\d+/", ":" + standIn.port() + "/");
    return new RedshiftDatabase(url + "?ssl=false", database::connect, database::close, database);
  }

  private static RedshiftDatabase scratch(String given, String name) {
    String url = given + (given.contains("?") ? "&" : "?") + "schema=" + name;
    RedshiftAddress address = RedshiftAddress.of(Endpoint.parse(url, Path.of("")));
    Callable<Connection> connect =
        () -> {
          Connection connection =
              new com.amazon.redshift.Driver().connect(address.jdbcUrl(), address.properties());
          try (Statement statement = connection.createStatement()) {
            statement.execute("set search_path to " + name);
          }
          return inUtc(connection);
        };
    Consumer<String> administer =
        sql -> {
          try (RedshiftSession session = RedshiftSession.open(address)) {
            session.execute(sql);
          }
        };
    administer.accept("create schema " + name);
    return new RedshiftDatabase(
        url, connect, () -> administer.accept("drop schema if exists " + name + " cascade"), null);
  }

  @Override
  protected Set<Ability> missingAbilities() {
    return Set.of(Ability.NAN, Ability.INFINITE_TIMES);
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public Connection connect() throws SQLException {
    try {
      return connect.call();
    } catch (Exception e) {
      throw new SQLException(e);
    }
  }

  @Override
  public String spell(String sql) {
    String folded =
        Pattern.compile("'[^']*'|(\"[^\"]*\")")
            .matcher(FROM_POSTGRES.apply(sql))
            .replaceAll(
                quoted ->
                    Matcher.quoteReplacement(
                        quoted.group(1) == null
                            ? quoted.group()
                            : RedshiftDialect.INSTANCE.foldedName(quoted.group())));
    return postgres == null ? folded.replace("bytea", "varbyte") : folded;
  }

  @Override
  public List<String> tables() {
    return rows("select tablename from pg_tables where schemaname = current_schema() order by 1");
  }

  @Override
  protected String text(ResultSet result, int column) throws SQLException {
    return result.getObject(column) instanceof Boolean value
        ? value.toString()
        : result.getString(column);
  }

  @Override
  public void close() {
    drop.run();
  }

  @Override
  public Runnable backUp() {
    return postgres.backUp();
  }
}
