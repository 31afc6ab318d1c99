package dev.lockstep.sql.sqlserver;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.sql.jdbc.ReadOnlyDialect;
import dev.lockstep.state.CursorValue;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQL Server's SQL syntax (Transact-SQL). */
final class SqlServerDialect extends ReadOnlyDialect {
  static final SqlServerDialect INSTANCE = new SqlServerDialect();

  /** The most values in an IN list. Many thousands would exhaust the query processor. */
  private static final int MAX_IN_LIST = 2000;

  /**
   * In a string literal, the server drops a backslash together with a line break that follows it.
   */
  private static final Pattern CONTINUATION = Pattern.compile("\\\\(?=[\r\n])");

  /** A date and time type, with its range and the format of its literals' fractional seconds. */
  private record TimeType(
      String type, LocalDateTime least, LocalDateTime greatest, String fraction) {
    static TimeType of(String type, String least, String greatest, String fraction) {
      return new TimeType(
          type, LocalDateTime.parse(least), LocalDateTime.parse(greatest), fraction);
    }

    /**
     * Formats a literal, clamped to the range. The ISO format with "T" is the only one that does
     * not depend on the language or DATEFORMAT.
     */
    String literal(LocalDateTime time) {
      LocalDateTime held = time.isBefore(least) ? least : time.isAfter(greatest) ? greatest : time;
      return "CAST('%s' AS %s)"
          .formatted(
              DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss" + fraction, Locale.ROOT)
                  .format(held),
              type);
    }
  }

  private static final TimeType SMALLDATETIME =
      TimeType.of("smalldatetime", "1900-01-01T00:00", "2079-06-06T23:59", "");
  private static final TimeType DATETIME =
      TimeType.of("datetime", "1753-01-01T00:00", "9999-12-31T23:59:59.997", ".SSS");
  private static final TimeType DATETIME2 =
      TimeType.of("datetime2(7)", "0001-01-01T00:00", "9999-12-31T23:59:59.9999999", ".SSSSSSS");
  private static final TimeType DATETIMEOFFSET =
      new TimeType("datetimeoffset(7)", DATETIME2.least, DATETIME2.greatest, ".SSSSSSS'+00:00'");

  private SqlServerDialect() {
    super(MAX_IN_LIST);
  }

  @Override
  public String name() {
    return SqlServerTypes.ENGINE;
  }

  @Override
  public String quote(String name) {
    return "[" + name.replace("]", "]]") + "]";
  }

  @Override
  public String literal(String text) {
    String literal = "N" + super.literal(text);
    Matcher continuation = CONTINUATION.matcher(literal);
    return continuation.find()
        ? "CAST(N'' AS nvarchar(max)) + " + continuation.replaceAll("\\\\' + N'")
        : literal;
  }

  @Override
  public String count(String counted) {
    return "count_big(" + counted + ")";
  }

  @Override
  public String inList(Column column, List<String> literals) {
    return isRowVersion(column.type()) ? "1 = 1" : super.inList(column, literals);
  }

  /**
   * Casts the literal to a varchar column's type. With a Unicode literal, the server would convert
   * every row and not use the index.
   */
  @Override
  protected Optional<String> lookupLiteral(String literal, ColumnType type) {
    if (SqlServerTypes.isNarrow(type)) {
      return Optional.of(type.engine().isEmpty() ? literal : type.cast(literal));
    }
    return type.engine().isEmpty() ? Optional.empty() : Optional.of(literal);
  }

  @Override
  public boolean canBeCursor(ColumnType type) {
    return super.canBeCursor(type) && !type.sqlName().equals("xml");
  }

  @Override
  public ColumnMapping mapping(ColumnType type) {
    ColumnMapping plain = ColumnMapping.standard(this, type);
    return type.kind() == Kind.TEXT ? plain.withCursorOrder(SqlServerDialect::timeInText) : plain;
  }

  /**
   * Treats text as a time only if it starts with an ISO 8601 date. The server would read '' as
   * 1900.
   */
  private static String timeInText(String column) {
    String time = "TRY_CAST(CAST(" + column + " AS nvarchar(60)) AS datetimeoffset(7))";
    return "(CASE WHEN %s LIKE '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]%%' THEN %s END)"
        .formatted(column, SqlServerTypes.inUtc(time));
  }

  @Override
  public Optional<String> epochMicros(String time) {
    // DATEDIFF returns only 32 bits, and DATEDIFF_BIG needs SQL Server 2016.
    return Optional.of(
        """
        ((CAST(DATEDIFF(day, CAST('1970-01-01' AS date), %1$s) AS bigint) * 86400
          + DATEDIFF(second, CAST(%1$s AS date), %1$s)) * 1000000 + DATEPART(microsecond, %1$s))"""
            .formatted("CAST(" + time + " AS datetime2(7))"));
  }

  @Override
  public String cursorLiteral(CursorValue value) {
    return cursorOrder(value, List.of());
  }

  /**
   * For text columns, separates date and time with a space. That sorts before "T", so the literal
   * is a lower bound for values in either format.
   */
  @Override
  public String cursorLiteral(CursorValue value, List<ColumnType> types) {
    return types.stream().allMatch(type -> type.kind() == Kind.TEXT)
        ? literal(value.toString().replace('T', ' '))
        : cursorOrder(value, types);
  }

  /**
   * Builds the literal in the columns' own type. A datetime counts in 1/300 s, so one that prints
   * as .007 is less than a datetime2 of .007. Casting the literal to datetime rounds it to an
   * adjacent value, so no row is skipped.
   */
  @Override
  public String cursorOrder(CursorValue value, List<ColumnType> types) {
    if (!(value instanceof CursorValue.Temporal moment)) {
      return number(((CursorValue.Numeric) value).value(), types);
    } else if (moment.kind() == Kind.DATE) {
      return "CAST('" + moment + "' AS date)";
    }
    Set<String> bases =
        types.stream()
            .map(SqlServerTypes::base)
            .filter(base -> !base.equals("date"))
            .collect(toSet());
    TimeType timeType = moment.kind() == Kind.TIMESTAMPTZ ? DATETIMEOFFSET : DATETIME2;
    if (!bases.isEmpty() && Set.of(SMALLDATETIME.type, DATETIME.type).containsAll(bases)) {
      timeType = bases.contains(DATETIME.type) ? DATETIME : SMALLDATETIME;
    }
    return timeType.literal(moment.time());
  }

  private String number(BigDecimal number, List<ColumnType> types) {
    if (types.stream().anyMatch(this::isRowVersion)) {
      return String.format(Locale.ROOT, "0x%016X", number.max(BigDecimal.ZERO).toBigInteger());
    }
    // A decimal literal has 38 digits at most.
    return types.stream().anyMatch(type -> type.kind().isFloat())
        ? "CAST('" + number.doubleValue() + "' AS float)"
        : "(" + number.toPlainString() + ")";
  }

  @Override
  public boolean isRowVersion(ColumnType type) {
    return type.sqlName().equals(SqlServerTypes.ROWVERSION);
  }
}
