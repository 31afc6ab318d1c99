package dev.lockstep.sql.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.Connectors;
import dev.lockstep.engine.InexactEngine;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.memory.JdbcKinds;
import dev.lockstep.sql.JdbcSession;
import dev.lockstep.sql.jdbc.ResultRows.Ending;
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
 * Base class for read-only sessions that use plain JDBC result sets. Each value is fetched as the
 * Java type that matches its column. Not thread-safe.
 */
public abstract class ReadOnlyEngine extends JdbcSession implements InexactEngine {
  private final Connectors run;

  protected ReadOnlyEngine(Connection connection, Connectors run) {
    super(connection);
    this.run = run;
  }

  /** The type of a result's column, counted from 1. */
  protected abstract ColumnType type(ResultSetMetaData metadata, int column) throws SQLException;

  /** Returns true if {@link #fetch} reads this type's values exactly. */
  protected abstract boolean canRead(ColumnType type);

  /** Rewrites a statement just before it is sent to the driver. */
  protected String rewrite(String sql) {
    return sql;
  }

  /** Returns the query that {@link #read} runs. Override this to convert columns on the server. */
  protected String rowsQuery(ReadRequest request) {
    return request.query();
  }

  /** Closes a statement. Its result may not have been read completely. */
  protected void end(Statement statement, Ending ending) throws SQLException {
    statement.close();
  }

  /** Fetches a value from the current row. */
  protected @Nullable Object fetch(ResultSet result, int column, ColumnType type)
      throws SQLException {
    return JdbcKinds.fetch(result, column, type.kind());
  }

  /**
   * Fetches a value from the result of {@link #rowsQuery}. The type is the column's declared one,
   * before any conversion.
   */
  protected @Nullable Object fetchRead(ResultSet result, int column, ColumnType type)
      throws SQLException {
    return fetch(result, column, type);
  }

  /** Work on an open result. */
  protected interface Use<T> {
    T on(ResultSet result) throws SQLException;
  }

  /** Runs a query and passes its result to a callback. A row limit of 0 means no limit. */
  protected <T> T withResult(String sql, int maxRows, Use<T> use) {
    return call(
        () -> {
          Statement statement = statement();
          try {
            if (maxRows > 0) {
              statement.setMaxRows(maxRows);
            }
            return use.on(statement.executeQuery(rewrite(sql)));
          } finally {
            end(statement, Ending.COMPLETE);
          }
        });
  }

  @Override
  public List<Row> query(String sql) {
    return withResult(sql, 0, this::rows);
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
      // Print a float as a double. Its own shortest text can be greater than its exact value, and a
      // cursor saved from that text would skip the row.
      values.add(
          value == null
              ? null
              : JdbcValues.text(
                  value instanceof Float single ? (Object) single.doubleValue() : value));
    }
    return new Row(values);
  }

  /** The columns of a table, or of a query in parentheses. */
  public List<Column> describe(String relation) {
    return withResult(
        "SELECT * FROM " + dialect().aliased(relation, "source") + " WHERE 1 = 0",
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
  public Rows read(ReadRequest asked, List<ColumnType> as) {
    ReadRequest request = withOwnTypes(asked);
    for (Column column : request.columns()) {
      if (!canRead(column.type())) {
        throw Errors.refused(
            "The column \"%s\" is of type %s, which cannot be read exactly. Cast it to text in a query, or leave it out with exclude_columns.",
            column.name(), column.type());
      }
    }
    String sql = rewrite(rowsQuery(request));
    return call(
        () -> {
          Statement statement = statement();
          try {
            return new ResultRows(
                this,
                statement.executeQuery(sql),
                request,
                as,
                type -> (result, column) -> fetchRead(result, column, type),
                ending -> end(statement, ending));
          } catch (SQLException e) {
            end(statement, Ending.COMPLETE);
            throw e;
          }
        });
  }

  /**
   * Restores the real types of columns that are requested as text. They are fetched with those
   * types and formatted in Java.
   */
  private ReadRequest withOwnTypes(ReadRequest request) {
    ColumnType text = dialect().type(Kind.TEXT);
    List<Column> columns = new ArrayList<>(request.columns());
    if (types(columns).contains(text)) {
      List<Column> own = describe("(" + request.query() + ")");
      for (int i = 0; i < columns.size(); i++) {
        if (columns.get(i).type().equals(text)) {
          columns.set(i, columns.get(i).withType(own.get(i).type()));
        }
      }
    }
    return new ReadRequest(
        this, request.query(), columns, request.progress(), request.badValuePolicy());
  }

  @Override
  public <T> T inEmbeddedEngine(Function<MergeEngine, T> work) {
    return run.inEmbeddedEngine(work);
  }
}
