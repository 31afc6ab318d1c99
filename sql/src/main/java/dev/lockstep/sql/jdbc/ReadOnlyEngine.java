package dev.lockstep.sql.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.LooseEngine;
import dev.lockstep.connector.Reading;
import dev.lockstep.connector.Row;
import dev.lockstep.connector.Rows;
import dev.lockstep.given.JdbcKinds;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A session that only reads, through plain JDBC results. Each value is fetched as a Java value of
 * its column's type. Not thread-safe.
 */
public abstract class ReadOnlyEngine extends JdbcEngine implements LooseEngine {
  private final Connectors run;

  protected ReadOnlyEngine(Connection connection, Connectors run) {
    super(connection);
    this.run = run;
  }

  /** The type of a result's column, counted from 1. */
  protected abstract ColumnType type(ResultSetMetaData metadata, int column) throws SQLException;

  /** Whether {@link #fetch} gives the type's values exactly. */
  protected abstract boolean canRead(ColumnType type);

  /** A statement as the driver gets it. */
  protected String sent(String sql) {
    return sql;
  }

  /** The query that gives a reading's rows. */
  protected String rowsQuery(Reading reading) {
    return reading.query();
  }

  /** Ends a statement whose result may not have been read to its end. */
  protected void end(Statement statement, Ending ending) throws SQLException {
    statement.close();
  }

  /** How far a result was read. */
  protected enum Ending {
    COMPLETE,
    EARLY
  }

  /** A value of the current row. */
  protected @Nullable Object fetch(ResultSet result, int column, ColumnType type)
      throws SQLException {
    return JdbcKinds.fetch(result, column, type.kind());
  }

  /** A value of {@link #rowsQuery}, of a column that is declared with this type. */
  protected @Nullable Object fetchRead(ResultSet result, int column, ColumnType type)
      throws SQLException {
    return fetch(result, column, type);
  }

  /** Work on an open result. */
  protected interface Use<T> {
    T on(ResultSet result) throws SQLException;
  }

  /** Runs a query of which at most so many rows are wanted; 0 for all. */
  protected <T> T using(String sql, int mostRows, Use<T> use) {
    return call(
        () -> {
          Statement statement = statement();
          try {
            if (mostRows > 0) {
              statement.setMaxRows(mostRows);
            }
            return use.on(statement.executeQuery(sent(sql)));
          } finally {
            end(statement, Ending.COMPLETE);
          }
        });
  }

  @Override
  public List<Row> query(String sql) {
    return using(sql, 0, this::rows);
  }

  protected List<Row> rows(ResultSet result) throws SQLException {
    List<Column> columns = columns(result.getMetaData());
    List<Row> rows = new ArrayList<>();
    while (result.next()) {
      rows.add(row(result, columns));
    }
    return rows;
  }

  protected Row row(ResultSet result, List<Column> columns) throws SQLException {
    List<@Nullable String> values = new ArrayList<>();
    for (Column column : columns) {
      Object value = fetch(result, values.size() + 1, column.type());
      // A float's shortest spelling may be more than the value that a cursor compares it with.
      values.add(
          value == null
              ? null
              : Values.text(value instanceof Float single ? (Object) single.doubleValue() : value));
    }
    return new Row(values);
  }

  /** The columns of a table, or of a query in parentheses. */
  public List<Column> describe(String relation) {
    return using(
        "SELECT * FROM " + dialect().named(relation, "source") + " WHERE 1 = 0",
        0,
        result -> columns(result.getMetaData()));
  }

  protected List<Column> columns(ResultSetMetaData metadata) throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (int i = 1; i <= metadata.getColumnCount(); i++) {
      columns.add(
          new Column(requireNonNullElse(metadata.getColumnLabel(i), ""), type(metadata, i)));
    }
    return columns;
  }

  @Override
  public Rows read(Reading asked, List<ColumnType> as) {
    Reading reading = withOwnTypes(asked);
    for (Column column : reading.columns()) {
      if (!canRead(column.type())) {
        throw Errors.refused(
            "The column \"%s\" is of type %s, which cannot be read exactly. Cast it to text in a query, or leave it out with exclude_columns.",
            column.name(), column.type());
      }
    }
    String sql = sent(rowsQuery(reading));
    return call(
        () -> {
          Statement statement = statement();
          try {
            return new ResultRows(this, statement, statement.executeQuery(sql), reading, as);
          } catch (SQLException e) {
            end(statement, Ending.COMPLETE);
            throw e;
          }
        });
  }

  /** A column that is asked for as text is still of its own type, and is fetched as that. */
  private Reading withOwnTypes(Reading reading) {
    ColumnType text = dialect().type(Kind.TEXT);
    List<Column> columns = new ArrayList<>(reading.columns());
    if (types(columns).contains(text)) {
      List<Column> own = describe("(" + reading.query() + ")");
      for (int i = 0; i < columns.size(); i++) {
        if (columns.get(i).type().equals(text)) {
          columns.set(i, columns.get(i).withType(own.get(i).type()));
        }
      }
    }
    return new Reading(this, reading.query(), columns, reading.progress(), reading.screening());
  }

  @Override
  public <T> T inEmbeddedEngine(Function<Engine, T> work) {
    return run.inEmbeddedEngine(work);
  }

  @Override
  protected String scratchSchema() {
    throw new UnsupportedOperationException("A source is only read");
  }

  @Override
  protected long loadForeign(String table, List<Column> into, Reading reading) {
    throw new UnsupportedOperationException("A source is only read");
  }
}
