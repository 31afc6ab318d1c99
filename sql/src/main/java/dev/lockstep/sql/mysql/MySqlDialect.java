package dev.lockstep.sql.mysql;

import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.sql.TextValues;
import dev.lockstep.state.CursorValue;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * The types and SQL syntax of one MySQL or MariaDB server.
 *
 * @param maxAllowedPacket its {@code max_allowed_packet}; functions return NULL for larger results
 * @param inServerZone whether the session shows a TIMESTAMP in the server's zone, not in UTC
 */
record MySqlDialect(boolean mariadb, long maxAllowedPacket, boolean inServerZone)
    implements Dialect, MySqlSyntax {
  private static final int MAX_NAME_LENGTH = 64;

  @Override
  public Set<Feature> features() {
    return Set.of(
        Feature.CASTS_TO_NULL, Feature.ZERO_DATES, Feature.SAVEPOINTS, Feature.GENERATED_VALUES);
  }

  @Override
  public String name() {
    return MySqlTypes.ENGINE;
  }

  /**
   * Returns a collation that compares by code point and does not ignore trailing spaces, as {@code
   * utf8mb4_bin} does.
   */
  String collation() {
    return mariadb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
  }

  /** Returns the options for every table that Lockstep creates, except temporary ones. */
  String tableOptions() {
    return "ENGINE = InnoDB ROW_FORMAT = DYNAMIC COLLATE = " + collation();
  }

  MySqlTypes types() {
    return new MySqlTypes(collation());
  }

  @Override
  public ColumnType type(Kind kind, int precision, int scale) {
    return types().of(kind, precision, scale);
  }

  /** Text keeps its length limit but not its collation. JSON is stored as its original text. */
  @Override
  public ColumnType stagingType(ColumnType source) {
    if (source.element() != null) {
      return TextValues.listIn(type(Kind.JSON), source.element());
    }
    return switch (source.kind()) {
      case TEXT -> type(Kind.TEXT, source.precision(), 0);
      case JSON -> type(Kind.JSON);
      default -> Dialect.super.stagingType(source);
    };
  }

  @Override
  public ColumnMapping mapping(ColumnType type) {
    return new MySqlMappings(this, type).mapping();
  }

  @Override
  public String storedName(String name) {
    return name.length() > MAX_NAME_LENGTH
        ? name.substring(0, MAX_NAME_LENGTH).stripTrailing()
        : name;
  }

  /** Folds a column name. Whether table names are case-sensitive depends on the server. */
  @Override
  public String foldedName(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public String quote(String name) {
    String quoted = Dialect.super.quote(name.replace("`", "``"));
    return "`" + quoted.substring(1, quoted.length() - 1).replace("\"\"", "\"") + "`";
  }

  @Override
  public String literal(String text) {
    return Dialect.super.literal(text).replace("\\", "\\\\");
  }

  @Override
  public String asText(String expression) {
    return "CAST(" + expression + " AS CHAR)";
  }

  @Override
  public String canonical(String value, ColumnType type) {
    return MySqlSyntax.super.canonical(inUtc(value, type), type);
  }

  /**
   * Uses UNIX_TIMESTAMP, which returns a column's stored instant, and so is exact even in the hour
   * that repeats when daylight saving time ends. A zero date is left unchanged.
   */
  @Override
  public String inUtc(String value, ColumnType type) {
    return inServerZone && type.kind() == Kind.TIMESTAMPTZ
        ? "IF(UNIX_TIMESTAMP(%1$s) = 0, CAST(%1$s AS DATETIME(6)), TIMESTAMP '1970-01-01 00:00:00' + INTERVAL ROUND(UNIX_TIMESTAMP(%1$s) * 1000000) MICROSECOND)"
            .formatted(value)
        : value;
  }

  @Override
  public Optional<String> printed(String value, ColumnType type, Kind parsedAs) {
    return parsedAs == Kind.DOUBLE && type.kind() == Kind.REAL
        ? Optional.of(type(Kind.DOUBLE).cast(asText(value, type)))
        : Optional.empty();
  }

  /**
   * Compares in utf8mb4 if needed, because a literal with a character that the column's character
   * set lacks would fail the statement.
   */
  @Override
  public String inList(Column column, List<String> literals) {
    String collation = MySqlTypes.collationOf(column.type());
    boolean lacksNone =
        column.type().kind() != Kind.TEXT
            || collation.startsWith("utf8mb4")
            || !column.is(Column.Trait.COLLATED);
    return lacksNone
            || literals.stream().flatMapToInt(String::chars).allMatch(character -> character < 128)
        ? Dialect.super.inList(column, literals)
        : bytewise(quote(column)) + " IN (" + String.join(", ", literals) + ")";
  }

  @Override
  public String bytewise(String text) {
    return "(" + asText(text) + " COLLATE " + collation() + ")";
  }

  @Override
  public String matches(String text, String pattern) {
    return "(" + bytewise(text) + " REGEXP " + literal("(?s)^(" + pattern + ")\\z") + ")";
  }

  /**
   * Converts the bound to the session's zone, since the user's query compares it with a TIMESTAMP
   * in that zone. Just before daylight saving time ends, later rows show an earlier local time, so
   * the bound uses the lower of the two offsets.
   */
  @Override
  public String cursorLiteral(CursorValue value, List<ColumnType> types) {
    String utc = cursorLiteral(value);
    return inServerZone && types.stream().anyMatch(type -> type.kind() == Kind.TIMESTAMPTZ)
        ? "LEAST(CONVERT_TZ(%1$s, '+00:00', @@time_zone), CONVERT_TZ(%1$s + INTERVAL 3 HOUR, '+00:00', @@time_zone) - INTERVAL 3 HOUR)"
            .formatted(utc)
        : utc;
  }

  @Override
  public Optional<String> epochMicros(String time) {
    return Optional.of("TIMESTAMPDIFF(MICROSECOND, '1970-01-01', " + time + ")");
  }

  @Override
  public String cursorLiteral(CursorValue value) {
    if (value instanceof CursorValue.Temporal moment) {
      String time = literal(moment.toString().replace('T', ' ').replace("Z", ""));
      return "CAST(" + time + (moment.kind() == Kind.DATE ? " AS DATE)" : " AS DATETIME(6))");
    }
    return "(" + value + ")";
  }
}
