package dev.lockstep.testing;

import static dev.lockstep.testing.Mirror.literal;
import static dev.lockstep.testing.Mirror.quote;

import dev.lockstep.testing.TableFormat.Constraints;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Runs statements in a {@link Mirror}, and makes the same changes to the tables behind it. */
final class WriteBack {
  private final TableFormat format;
  private final Statement statement;
  private final Path spare;

  /** The connection's temporary tables are used, so it serves one run only. */
  WriteBack(TableFormat format, Connection connection, Path spare) throws SQLException {
    this.format = format;
    this.statement = connection.createStatement();
    this.spare = spare;
  }

  void run(String... sql) throws SQLException {
    List<String> before = tables();
    for (String table : before) {
      statement.execute("create temp table %s as from %s".formatted(earlier(table), quote(table)));
    }
    Set<String> kept = new HashSet<>(before);
    List<String> after = before;
    for (String one : sql) {
      if (one.matches("(?is)\\s*create\\s+(or replace|view|index|unique).*")) {
        throw new IllegalArgumentException(format.scheme() + " has nothing like: " + one);
      }
      statement.execute(one);
      after = tables();
      kept.retainAll(after);
    }
    before.stream().filter(table -> !kept.contains(table)).forEach(format::drop);
    for (String table : after) {
      if (kept.contains(table)) {
        update(table);
      } else {
        format.create(table, constraints(table), export(table, quote(table)));
      }
    }
  }

  private void update(String table) throws SQLException {
    String now = quote(table);
    String then = earlier(table);
    if (!columns(now).equals(columns(then)) || exists(except(then, now))) {
      format.overwrite(table, export(table, now));
    } else if (exists(except(now, then))) {
      format.append(table, export(table, except(now, then)));
    }
  }

  /** Writes rows of a table to the spare file, with text for the types that the format lacks. */
  private Path export(String table, String rows) throws SQLException {
    StringJoiner list = new StringJoiner(", ");
    for (Map.Entry<String, String> column : columns(quote(table))) {
      String name = quote(column.getKey());
      list.add(
          format.has(column.getValue()) ? name : "cast(%s as varchar) as %1$s".formatted(name));
    }
    statement.execute(
        "copy (select %s from %s) to %s".formatted(list, rows, literal(spare.toString())));
    return spare;
  }

  private Constraints constraints(String table) throws SQLException {
    List<String> key =
        texts(
            """
            select unnest(constraint_column_names) from duckdb_constraints()
            where constraint_type = 'PRIMARY KEY' and table_name = %s
            """
                .formatted(literal(table)));
    List<String> required = new ArrayList<>();
    Map<String, String> defaults = new LinkedHashMap<>();
    try (ResultSet columns = statement.executeQuery("describe " + quote(table))) {
      while (columns.next()) {
        if (columns.getString("null").equals("NO")) {
          required.add(columns.getString("column_name"));
        }
        if (columns.getString("default") != null) {
          defaults.put(columns.getString("column_name"), columns.getString("default"));
        }
      }
    }
    for (Map.Entry<String, String> column : defaults.entrySet()) {
      column.setValue(texts("select " + column.getValue()).get(0));
    }
    return new Constraints(key, required, defaults);
  }

  /** Names and types, in order. */
  private List<Map.Entry<String, String>> columns(String relation) throws SQLException {
    List<Map.Entry<String, String>> columns = new ArrayList<>();
    try (ResultSet result = statement.executeQuery("describe " + relation)) {
      while (result.next()) {
        columns.add(Map.entry(result.getString("column_name"), result.getString("column_type")));
      }
    }
    return columns;
  }

  private boolean exists(String rows) throws SQLException {
    return !texts("select 1 from " + rows + " limit 1").isEmpty();
  }

  private List<String> tables() throws SQLException {
    return texts("select table_name from duckdb_tables() where not temporary");
  }

  private static String except(String rows, String others) {
    return "(from %s except all from %s)".formatted(rows, others);
  }

  private static String earlier(String table) {
    return quote("earlier " + table);
  }

  private List<String> texts(String query) throws SQLException {
    List<String> texts = new ArrayList<>();
    try (ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        texts.add(result.getString(1));
      }
    }
    return texts;
  }
}
