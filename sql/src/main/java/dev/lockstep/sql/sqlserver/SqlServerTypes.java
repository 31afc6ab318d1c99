package dev.lockstep.sql.sqlserver;

import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.Set;

/** Maps SQL Server's types to kinds, and to SQL that reads their values without loss. */
final class SqlServerTypes {
  static final String ENGINE = "sqlserver";
  static final String ROWVERSION = "rowversion";
  static final String VARIANT = "sql_variant";

  /** Style 3 prints 17 digits, enough to distinguish any two floats. */
  static final String FLOAT_TEXT = "CONVERT(nvarchar(40), CAST(%s AS float), 3)";

  private static final int MAX_NVARCHAR_LENGTH = 4000;
  private static final int MAX_VARCHAR_LENGTH = 8000;
  private static final Set<String> READ_AS_TEXT =
      Set.of("xml", "hierarchyid", "geography", "geometry", VARIANT);

  private SqlServerTypes() {}

  /**
   * Returns the type for a driver's type name. For an alias type, the driver gives the base type.
   */
  static ColumnType of(String name, int precision, int scale) {
    return switch (name) {
      case "bit" -> type(Kind.BOOLEAN, 0, name);
      case "tinyint", "smallint" -> type(Kind.SMALLINT, 0, name);
      case "int" -> type(Kind.INTEGER, 0, name);
      case "bigint" -> type(Kind.BIGINT, 0, name);
      case "timestamp" -> type(Kind.BIGINT, 0, ROWVERSION);
      case "decimal", "numeric" ->
          new ColumnType(
              Kind.DECIMAL, precision, scale, ENGINE, name + "(" + precision + "," + scale + ")");
      case "money" -> new ColumnType(Kind.DECIMAL, 19, 4, ENGINE, name);
      case "smallmoney" -> new ColumnType(Kind.DECIMAL, 10, 4, ENGINE, name);
      case "real" -> type(Kind.REAL, 0, name);
      case "float" -> type(Kind.DOUBLE, 0, name);
      case "char", "varchar", "nchar", "nvarchar" ->
          precision > 0 && precision <= MAX_VARCHAR_LENGTH
              ? type(Kind.TEXT, precision, name + "(" + precision + ")")
              : type(Kind.TEXT, 0, name + "(max)");
      case "text", "ntext", "xml" -> new ColumnType(Kind.TEXT, 0, 0, "", name);
      case "binary", "varbinary", "image" -> type(Kind.BYTES, 0, name);
      case "uniqueidentifier" -> type(Kind.UUID, 0, name);
      case "json" -> type(Kind.JSON, 0, name);
      case "date" -> type(Kind.DATE, 0, name);
      case "smalldatetime" -> type(Kind.TIMESTAMP, 0, name);
      case "datetime" -> type(Kind.TIMESTAMP, 3, name);
      case "time" -> type(Kind.TIME, scale, name + "(" + scale + ")");
      case "datetime2" -> type(Kind.TIMESTAMP, scale, name + "(" + scale + ")");
      case "datetimeoffset" -> type(Kind.TIMESTAMPTZ, scale, name + "(" + scale + ")");
      default -> new ColumnType(Kind.OTHER, 0, 0, "", name);
    };
  }

  private static ColumnType type(Kind kind, int precision, String spelling) {
    return new ColumnType(kind, precision, 0, ENGINE, spelling);
  }

  /** Returns the type's name without its length or precision. */
  static String base(ColumnType type) {
    int parenthesis = type.sqlName().indexOf('(');
    return parenthesis < 0 ? type.sqlName() : type.sqlName().substring(0, parenthesis);
  }

  /** Returns true for char and varchar, which store text in their collation's code page. */
  static boolean isNarrow(ColumnType type) {
    return base(type).equals("char") || base(type).equals("varchar");
  }

  /**
   * Marks a char or varchar type whose code page may differ from the database's default, which is
   * the one that CAST converts a literal to.
   */
  static ColumnType inUnknownCodePage(ColumnType type) {
    return isNarrow(type)
        ? new ColumnType(type.kind(), type.precision(), 0, "", type.sqlName())
        : type;
  }

  static boolean canRead(ColumnType type) {
    return type.kind() != Kind.OTHER || READ_AS_TEXT.contains(type.sqlName());
  }

  /** Returns the SELECT expression that reads a column without loss. */
  static String selectExpression(String column, ColumnType type) {
    return switch (base(type)) {
      // Convert on the server, because the driver cannot decode five bytes of Windows-1252.
      case "char", "varchar" -> unicode(column, type.precision());
      case "text", "ntext", "xml", "json" -> unicode(column, 0);
      // The driver reads a datetimeoffset through the Julian calendar, which shifts or rejects old
      // dates.
      case "datetimeoffset" -> inUtc(column);
      case "hierarchyid" -> unicode(column, MAX_NVARCHAR_LENGTH);
      case "geography", "geometry" ->
          "N'SRID=' + %s + N';' + %s.AsTextZM()".formatted(unicode(column + ".STSrid", 11), column);
      case VARIANT -> variant(column);
      default -> column;
    };
  }

  /** Converts a datetimeoffset to a datetime2 in UTC. */
  static String inUtc(String value) {
    return "CAST(SWITCHOFFSET(" + value + ", '+00:00') AS datetime2(7))";
  }

  private static String unicode(String value, int length) {
    return "CAST(%s AS nvarchar(%s))"
        .formatted(
            value, length > 0 && length <= MAX_NVARCHAR_LENGTH ? Integer.toString(length) : "max");
  }

  /**
   * Prints a sql_variant according to its base type. A plain CAST would keep only six digits of a
   * float and two decimals of money, and drop the seconds of a datetime.
   */
  private static String variant(String column) {
    return """
        CASE WHEN %2$s IN (N'float', N'real') THEN %3$s \
        WHEN %2$s IN (N'money', N'smallmoney') THEN CAST(CAST(%1$s AS decimal(19,4)) AS nvarchar(40)) \
        WHEN %2$s IN (N'datetime', N'smalldatetime') THEN CONVERT(nvarchar(40), CAST(%1$s AS datetime), 126) \
        WHEN %2$s = N'datetime2' THEN CONVERT(nvarchar(40), CAST(%1$s AS datetime2(7)), 126) \
        WHEN %2$s = N'datetimeoffset' THEN CONVERT(nvarchar(40), CAST(%1$s AS datetimeoffset(7)), 126) \
        WHEN %2$s = N'date' THEN CONVERT(nvarchar(40), CAST(%1$s AS date), 23) \
        WHEN %2$s = N'time' THEN CAST(CAST(%1$s AS time(7)) AS nvarchar(40)) \
        WHEN %2$s IN (N'binary', N'varbinary') THEN CONVERT(nvarchar(max), CAST(%1$s AS varbinary(8000)), 1) \
        ELSE CAST(%1$s AS nvarchar(max)) END"""
        .formatted(
            column,
            unicode("SQL_VARIANT_PROPERTY(" + column + ", 'BaseType')", 128),
            FLOAT_TEXT.formatted(column));
  }
}
