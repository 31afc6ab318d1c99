package dev.lockstep.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * An H2 database in this JVM's memory. Its driver and connector are in the tests of {@code sql}.
 * Thread-safe.
 */
final class H2InMemory extends TestDatabase {
  private static final Rewriting FROM_POSTGRES =
      new Rewriting(List.of())
          .then("generate_series\\(1, (\\d+)\\) as series", "system_range(1, $1) as series")
          .then("\\btimestamptz\\b", "timestamp with time zone")
          .then("(?<=_time )time\\b", "time(6)")
          .then("alter column (\\w+) type", "alter column $1 set data type");

  private final String name;

  H2InMemory(String name) {
    this.name = name;
    execute("set db_close_delay -1");
  }

  @Override
  protected Set<Ability> missingAbilities() {
    return Set.of(Ability.NAN, Ability.INFINITE_TIMES);
  }

  @Override
  public String url() {
    return "h2:mem:" + name;
  }

  @Override
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:"
            + url()
            + ";DATABASE_TO_LOWER=TRUE;TIME ZONE=UTC;DEFAULT_NULL_ORDERING=HIGH;NON_KEYWORDS=VALUE,DAY,KEY,USER,MONTH,YEAR");
  }

  @Override
  public String spell(String sql) {
    return FROM_POSTGRES.apply(sql);
  }

  @Override
  public boolean hasLocks() {
    return false;
  }

  @Override
  public List<String> primaryKey(String table) {
    return rows(
        "select column_name from information_schema.index_columns join information_schema.indexes i on i.index_name = index_columns.index_name where index_type_name = 'PRIMARY KEY' and i.table_name = '%s' order by ordinal_position"
            .formatted(table));
  }

  @Override
  public List<String> tablesIndexedBy(String index) {
    return rows(
        "select table_name from information_schema.indexes where index_name = '" + index + "'");
  }

  @Override
  protected String text(ResultSet result, int column) throws SQLException {
    String text = result.getString(column);
    return result.getObject(column) instanceof Boolean ? text.toLowerCase(Locale.ROOT) : text;
  }

  /** Every run must have dropped its scratch tables, even a run that failed. */
  @Override
  public void close() {
    List<String> tables = tables();
    execute("shutdown");
    assertThat(tables).noneMatch(table -> table.startsWith("_lockstep_scratch_"));
  }
}
