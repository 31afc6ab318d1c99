package dev.lockstep.sql.mysql;

import static dev.lockstep.sql.mysql.Casts.when;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.ValueLimit;
import dev.lockstep.sql.TextValues;
import dev.lockstep.state.CursorValue;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * The types and SQL syntax of one MySQL or MariaDB server.
 *
 * @param maxAllowedPacket its {@code max_allowed_packet}; functions return NULL for larger results
 * @param inServerZone whether the session shows a TIMESTAMP in the server's zone, not in UTC
 */
record MySqlDialect(boolean mariadb, long maxAllowedPacket, boolean inServerZone)
    implements Dialect, MySqlSyntax {
  private static final int MAX_NAME_LENGTH = 64;
  private static final String NUMBER = " *[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)? *";
  private static final String UUID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";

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
  public ValueLimit limit(ColumnType type) {
    return MySqlLimits.of(type, maxAllowedPacket);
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

  /** A plain cast is not enough: it prints only six digits of a FLOAT, and binary values raw. */
  @Override
  public String asText(String expression, ColumnType type) {
    String text = asText(canonical(expression, type));
    String trimmed =
        "IF(LOCATE('.', %1$s) > 0, %2$s, %1$s)"
            .formatted(text, trimmedAtEnd(trimmedAtEnd(text, "'0'"), "'.'"));
    return switch (type.kind()) {
      case BOOLEAN ->
          "(CASE %1$s WHEN '0' THEN 'false' WHEN '1' THEN 'true' ELSE %1$s END)".formatted(text);
      case REAL ->
          "IF(%s = %s, %s, %s)"
              .formatted(
                  type(Kind.REAL).cast(text), expression, text, asText(expression + " * 1e0"));
      case BYTES -> "CONCAT('\\\\x', LOWER(HEX(" + expression + ")))";
      case TIME, TIMESTAMP -> trimmed;
      case TIMESTAMPTZ -> concat(List.of(trimmed, "'+00'"));
      default -> text;
    };
  }

  @Override
  public Optional<String> printed(String value, ColumnType type, Kind parsedAs) {
    return parsedAs == Kind.DOUBLE && type.kind() == Kind.REAL
        ? Optional.of(type(Kind.DOUBLE).cast(asText(value, type)))
        : Optional.empty();
  }

  @Override
  public String fromText(String text, ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN ->
          "(CASE WHEN LOWER(%1$s) IN ('true', 't', '1') THEN 1 WHEN LOWER(%1$s) IN ('false', 'f', '0') THEN 0 END)"
              .formatted(text);
      case REAL, DOUBLE -> when(matches(text, NUMBER), type.cast(text));
      case BYTES ->
          type.cast(when("LEFT(" + text + ", 2) = '\\\\x'", "UNHEX(SUBSTRING(" + text + ", 3))"));
      case TIMESTAMPTZ -> type.cast(inUtc(text));
      case UUID -> when(matches(text, UUID), type.cast("LOWER(" + text + ")"));
      case JSON -> when("JSON_VALID(" + text + ")", type.cast(text));
      default -> type.cast(text);
    };
  }

  /**
   * Converts an ISO 8601 text to UTC. MariaDB's CAST ignores an offset, so the offset is parsed
   * separately, as the number hhmmss.
   */
  private static String inUtc(String text) {
    return """
        (CAST(REGEXP_SUBSTR(%1$s, '^[0-9-]{10}([ T][0-9:.]+)?') AS DATETIME(6)) - INTERVAL TIME_TO_SEC(CAST(\
        RPAD(REPLACE(IFNULL(REGEXP_SUBSTR(SUBSTRING(%1$s, 11), '[+-][0-9:]+$'), ''), ':', ''), 7, '0') AS SIGNED)) SECOND)"""
        .formatted(text);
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

  @Override
  public String cursorOrder(String column, ColumnType type) {
    return switch (type.kind()) {
      case TEXT ->
          when(
              matches(
                  column, "[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])([ T][0-9].*)?"),
              inUtc(asText(column)));
      case REAL -> "(" + column + " * 1e0)";
      default -> inUtc(column, type);
    };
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
