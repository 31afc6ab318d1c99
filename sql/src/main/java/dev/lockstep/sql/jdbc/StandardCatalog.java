package dev.lockstep.sql.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.sql.Catalog;
import dev.lockstep.sql.JdbcSession;
import dev.lockstep.types.Column;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A schema as {@link DatabaseMetaData} describes it.
 *
 * @param catalog null if the database has no catalogs
 * @param name the schema's name; null if the database has no schemas
 */
record StandardCatalog(StandardEngine engine, @Nullable String catalog, @Nullable String name)
    implements Catalog {

  /** Returns the session's current schema. */
  static StandardCatalog of(StandardEngine engine) {
    Connection session = engine.session();
    return engine.call(
        () -> new StandardCatalog(engine, session.getCatalog(), currentSchema(session)));
  }

  private static @Nullable String currentSchema(Connection session) throws SQLException {
    try {
      return session.getSchema();
    } catch (SQLFeatureNotSupportedException | AbstractMethodError older) {
      return null;
    }
  }

  private DatabaseMetaData metadata() throws SQLException {
    return engine.session().getMetaData();
  }

  @Override
  public String schema() {
    return requireNonNullElse(name, requireNonNullElse(catalog, engine.url().toString()));
  }

  @Override
  public Optional<Catalog> inSchema(String other) {
    List<String> alike = new ArrayList<>();
    each(() -> metadata().getSchemas(), row -> alike.add(row.getString("TABLE_SCHEM")));
    alike.removeIf(schema -> !other.equalsIgnoreCase(schema));
    return Optional.of(
        new StandardCatalog(engine, catalog, alike.size() == 1 ? alike.get(0) : other));
  }

  @Override
  public List<String> tables() {
    List<String> tables = new ArrayList<>();
    eachOwn(
        () -> metadata().getTables(catalog, name, "%", null),
        row -> {
          if (String.valueOf(row.getString("TABLE_TYPE")).matches("(?i)(BASE )?TABLE")) {
            tables.add(row.getString("TABLE_NAME"));
          }
        });
    return tables.stream().sorted().distinct().toList();
  }

  @Override
  public String relation(String table) {
    return (name == null ? "" : engine.dialect().quote(name) + ".") + engine.dialect().quote(table);
  }

  /**
   * Prefers an exact match, and otherwise accepts a single match in another letter case, because
   * most databases fold unquoted names.
   */
  @Override
  public Optional<Entry> find(String table) {
    Set<String> alike = new HashSet<>();
    for (String spelling :
        new HashSet<>(
            List.of(table, table.toUpperCase(Locale.ROOT), table.toLowerCase(Locale.ROOT)))) {
      eachOwn(
          () -> metadata().getTables(catalog, name, pattern(spelling), null),
          row -> alike.add(row.getString("TABLE_NAME")));
    }
    alike.removeIf(
        found -> alike.contains(table) ? !table.equals(found) : !table.equalsIgnoreCase(found));
    return alike.size() == 1 ? Optional.of(entry(alike.iterator().next())) : Optional.empty();
  }

  /**
   * Returns a LIKE pattern that may match too much, because drivers differ on escapes. Callers
   * compare the names that it finds.
   */
  private static String pattern(String table) {
    return table.replaceAll("[\\\\\\[\\]]", "_");
  }

  private Entry entry(String table) {
    Set<String> required = new HashSet<>();
    eachOwn(
        () -> metadata().getColumns(catalog, name, pattern(table), "%"),
        row -> {
          if (table.equals(row.getString("TABLE_NAME"))) {
            String column = row.getString("COLUMN_NAME");
            if (row.getInt("NULLABLE") == DatabaseMetaData.columnNoNulls) {
              required.add(column);
            }
          }
        });
    List<Column> columns =
        engine.describe(relation(table)).stream()
            .map(
                column ->
                    required.contains(column.name()) ? column.with(Column.Trait.NOT_NULL) : column)
            .toList();
    SortedMap<Integer, String> key = new TreeMap<>();
    each(
        () -> metadata().getPrimaryKeys(catalog, name, table),
        row -> {
          String column = row.getString("COLUMN_NAME");
          key.put(row.getInt("KEY_SEQ"), column);
        });
    return new Entry(
        relation(table), indexes(table).of(columns, List.copyOf(key.values()), 0), false);
  }

  /**
   * Reads unique keys only from indexes, because warehouses do not enforce declared primary keys.
   */
  private IndexCollector indexes(String table) {
    IndexCollector indexes = new IndexCollector();
    each(
        () -> metadata().getIndexInfo(catalog, name, table, false, true),
        row -> {
          boolean repeats = row.getBoolean("NON_UNIQUE");
          String index = row.getString("INDEX_NAME");
          String column = requireNonNullElse(row.getString("COLUMN_NAME"), "");
          String filter = row.getString("FILTER_CONDITION");
          if (index == null || (filter != null && !filter.isEmpty())) {
            return;
          }
          if (repeats) {
            indexes.add(index, column);
          } else {
            indexes.addUnique(index, column);
          }
        });
    return indexes;
  }

  private interface Visit {
    void row(ResultSet row) throws SQLException;
  }

  /**
   * Visits only this schema's rows. The driver treats the schema name as a LIKE pattern, in which
   * an underscore matches any character.
   */
  private void eachOwn(JdbcSession.Call<ResultSet> listing, Visit visit) {
    each(
        listing,
        row -> {
          if (name == null || name.equals(row.getString("TABLE_SCHEM"))) {
            visit.row(row);
          }
        });
  }

  private void each(JdbcSession.Call<ResultSet> listing, Visit visit) {
    engine.call(
        () -> {
          try (ResultSet rows = listing.call()) {
            while (rows.next()) {
              visit.row(rows);
            }
          } catch (SQLFeatureNotSupportedException ignored) {
            // The driver does not support this metadata, so treat it as empty.
          }
          return this;
        });
  }

  @Override
  public List<Column> describe(String query) {
    return engine.describe(query);
  }

  @Override
  public String identity() {
    return "%s %s/%s/%s"
        .formatted(
            engine.url(),
            engine.url().digest(),
            requireNonNullElse(catalog, ""),
            requireNonNullElse(name, ""));
  }
}
