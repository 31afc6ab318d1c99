package dev.lockstep.warehouse.redshift;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Rows;
import dev.lockstep.engine.TableChange;
import dev.lockstep.sql.ErrorCategory;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.TextValues;
import dev.lockstep.sql.base.BaseEngine;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.warehouse.CountedSql;
import dev.lockstep.warehouse.JdbcWarehouseSession;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;

/** One Redshift session. Not thread-safe. */
final class RedshiftSession extends JdbcWarehouseSession {
  /**
   * Floats are printed with all their digits, and names are folded, whatever the user's defaults.
   */
  static final List<String> SETTINGS =
      List.of(
          "SET timezone TO 'UTC'",
          "SET datestyle TO 'ISO, MDY'",
          "SET extra_float_digits TO 2",
          "SET enable_case_sensitive_identifier TO false");

  /** A statement holds 16 MB, and a Java character can take three bytes. */
  private static final int INSERT_LENGTH = 4 << 20;

  private final RedshiftAddress address;

  private RedshiftSession(Connection connection, RedshiftAddress address) {
    super(connection);
    this.address = address;
  }

  static RedshiftSession open(RedshiftAddress address) {
    RedshiftSession session;
    try {
      session =
          new RedshiftSession(
              new com.amazon.redshift.Driver().connect(address.jdbcUrl(), address.properties()),
              address);
    } catch (SQLException e) {
      throw translate(address, e);
    }
    return session.handOver(
        () -> {
          SETTINGS.forEach(session::execute);
          session.useSchema(address.schemaOrDefault());
          return session;
        });
  }

  /** A {@code query} may name tables without their schema. Redshift refuses a missing one here. */
  private void useSchema(String name) {
    if (exists("pg_namespace", "nspname = " + dialect().literal(name))) {
      execute("SET search_path TO " + dialect().quote(name));
    }
  }

  RedshiftAddress address() {
    return address;
  }

  @Override
  public RedshiftDialect dialect() {
    return RedshiftDialect.INSTANCE;
  }

  @Override
  public LockstepException translate(SQLException failure) {
    return translate(address, failure);
  }

  /** Redshift reports most errors of its compute nodes as XX000, so only their text tells. */
  private static LockstepException translate(RedshiftAddress address, SQLException failure) {
    String message = String.valueOf(failure.getMessage());
    String state = String.valueOf(failure.getSQLState());
    ErrorCategory category;
    if (message.matches(
        "(?s)ERROR: 1023\\b.*|.*(Serializable isolation violation|conflict with concurrent transaction).*")) {
      category = ErrorCategory.CONFLICT;
    } else if (state.equals("XX000")
        && message.matches(
            "(?is).*(invalid digit|invalid (data|date|timestamp)|overflow|out of range|too long|error converting text|null value).*")) {
      category = ErrorCategory.BAD_DATA;
    } else if (state.equals("42501")) {
      category = ErrorCategory.NO_PRIVILEGE;
    } else if (state.equals("3D000")) {
      category = ErrorCategory.NO_DATABASE;
    } else if (state.startsWith("57P")) {
      category = ErrorCategory.CONNECTION_LOST;
    } else {
      return BaseEngine.translate(address.toString(), message, failure);
    }
    return category.failure(address, Failures.bySqlState(message, state), failure);
  }

  /** A TRY_CAST that fails gives NULL, and so does the condition. */
  @Override
  public String trueOrError(UnaryOperator<String> condition, String value, ColumnType type) {
    return "COALESCE(" + condition.apply(value) + ", TRUE)";
  }

  /** A DELETE cannot give its table an alias, but an UPDATE can, so that marks the rows first. */
  @Override
  public void change(TableChange change) {
    if (!(change instanceof TableChange.Delete delete)) {
      execute(change.statement(dialect()));
    } else if (!delete.condition().contains("source.")) {
      execute("DELETE FROM " + delete.table() + " WHERE " + delete.condition());
    } else {
      String table = delete.table();
      execute("ALTER TABLE " + table + " ADD COLUMN _lockstep_marked BOOLEAN");
      execute(
          "UPDATE %s AS source SET _lockstep_marked = TRUE WHERE %s"
              .formatted(table, delete.condition()));
      execute("DELETE FROM " + table + " WHERE _lockstep_marked");
      execute("ALTER TABLE " + table + " DROP COLUMN _lockstep_marked");
    }
  }

  /** COPY reads only from AWS's own stores, so the rows go in long INSERTs. */
  @Override
  public long upload(String relation, List<Column> into, Rows rows) {
    String start = "INSERT INTO " + relation + " VALUES ";
    StringBuilder values = new StringBuilder();
    long stored = 0;
    while (rows.next()) {
      values.append(values.isEmpty() ? "(" : ", (");
      for (int column = 0; column < into.size(); column++) {
        values
            .append(column == 0 ? "" : ", ")
            .append(literal(rows, column, into.get(column).type()));
      }
      if (values.append(')').length() >= INSERT_LENGTH) {
        stored += execute(start + values);
        values.setLength(0);
      }
    }
    return values.isEmpty() ? stored : stored + execute(start + values);
  }

  /** The decimals of one column must all have the same scale in such an INSERT. */
  private String literal(Rows rows, int column, ColumnType type) {
    if (rows.isNull(column)) {
      return "NULL";
    }
    return switch (type.kind()) {
      case BOOLEAN -> rows.asLong(column) == 0 ? "FALSE" : "TRUE";
      case SMALLINT, INTEGER, BIGINT -> Long.toString(rows.asLong(column));
      case DECIMAL ->
          TextValues.decimal(rows, column, type)
              .setScale(type.scale(), RoundingMode.UNNECESSARY)
              .toPlainString();
      case REAL, DOUBLE -> type.cast("'" + rows.asDouble(column) + "'");
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
          "'" + TextValues.of(rows.asLong(column), type) + "'";
      case BYTES -> dialect().fromHex("'" + HexFormat.of().formatHex(rows.asBytes(column)) + "'");
      default ->
          dialect()
              .fromText(
                  dialect().literal(new String(TextValues.of(rows.asBytes(column), type), UTF_8)),
                  type);
    };
  }

  /**
   * Implements {@link StateTableCommits.Transactions}. The lock comes first, so that the
   * transaction sees the commit of any run that it has waited for.
   */
  void commit(String stateTable, List<CountedSql> statements) {
    transaction(
        () -> {
          execute("LOCK " + stateTable);
          statements.forEach(statement -> statement.verify(execute(statement.sql())));
        });
  }

  void transaction(Runnable work) {
    transaction(work, UnaryOperator.identity());
  }
}
