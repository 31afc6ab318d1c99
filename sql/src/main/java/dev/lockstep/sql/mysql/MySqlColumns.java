package dev.lockstep.sql.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.engine.Row;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Builds typed columns from MySQL's table metadata and result metadata. */
final class MySqlColumns {
  private MySqlColumns() {}

  /** Builds a column from a row of SHOW FULL COLUMNS. */
  static Column ofTable(Row row, MySqlTypes types) {
    String collation = requireNonNullElse(row.textOrNull(2), "");
    Column column = new Column(row.text(0), types.parse(row.text(1), collation, row.text(8)));
    if (column.type().kind() == Kind.TEXT
        && (!collation.equals(types.collation()) || column.type().engine().isEmpty())) {
      column = column.with(Column.Trait.COLLATED);
    }
    if (row.text(3).equals("NO")) {
      column = column.with(Column.Trait.NOT_NULL);
    }
    return extra(row).matches(".*(VIRTUAL|STORED) GENERATED.*")
        ? column.with(Column.Trait.GENERATED)
        : column;
  }

  /**
   * Returns true if a row of SHOW FULL COLUMNS describes a column that {@code SELECT *} leaves out.
   */
  static boolean isInvisible(Row row) {
    return extra(row).contains("INVISIBLE");
  }

  private static String extra(Row row) {
    return requireNonNullElse(row.textOrNull(6), "");
  }

  /**
   * In MariaDB, JSON is an alias for this text type with a CHECK constraint. Only result metadata
   * shows whether such a column is JSON.
   */
  static boolean mayBeJson(Column column) {
    return column.type().sqlName().equals("longtext COLLATE utf8mb4_bin");
  }

  static Column asJson(Column column) {
    return column.withType(
        new ColumnType(Kind.JSON, 0, 0, "", "json", null, column.type().castTemplate()));
  }

  /**
   * Builds the columns of a result. Its metadata has no collations and no reliable lengths, so all
   * text is treated as unlimited and of unknown collation.
   */
  static List<Column> ofResult(ResultSetMetaData result, MySqlTypes types) throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (int i = 1; i <= result.getColumnCount(); i++) {
      String name = result.getColumnTypeName(i).toLowerCase(Locale.ROOT);
      int scale = result.getScale(i);
      ColumnType type =
          switch (name.replace(" unsigned", "")) {
            case "decimal" -> decimal(result.getPrecision(i), scale, types);
            case "bit" -> types.parse("bit(" + result.getPrecision(i) + ")");
            case "time", "datetime", "timestamp" ->
                types.parse(name + "(" + Math.min(scale, ColumnType.MICROSECONDS) + ")");
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob" -> types.parse("longblob");
            case "json" -> types.of(Kind.JSON, 0, 0);
            case "null" -> types.parse("longtext");
            default -> types.parse(name);
          };
      columns.add(
          type.kind() == Kind.TEXT
              ? new Column(
                      result.getColumnLabel(i),
                      new ColumnType(Kind.TEXT, 0, 0, "", "text", null, Casts.text("")))
                  .with(Column.Trait.COLLATED)
              : new Column(result.getColumnLabel(i), type));
    }
    return columns;
  }

  /** An expression can report a higher precision than DECIMAL's maximum of 65. */
  private static ColumnType decimal(int precision, int scale, MySqlTypes types) {
    return types.parse(
        "decimal(" + Math.min(65, Math.max(Math.max(1, precision), scale)) + "," + scale + ")");
  }
}
