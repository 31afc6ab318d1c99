package dev.lockstep.sql.mysql;

import static dev.lockstep.sql.mysql.Casts.when;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.engine.ValueLimit;
import dev.lockstep.sql.TextValues;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Builds the {@link ColumnMapping} of a MySQL type. A plain cast to text is not enough: it prints
 * only six digits of a FLOAT, and binary values raw.
 */
record MySqlMappings(MySqlDialect dialect, ColumnType type) {
  private static final String NUMBER = " *[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)? *";
  private static final String UUID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
  private static final String ISO_TIME =
      "[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])([ T][0-9].*)?";

  ColumnMapping mapping() {
    ColumnMapping plain =
        ColumnMapping.standard(dialect, type)
            .withToText(this::text)
            .withLimit(
                MySqlSyntax.isLong(type) ? sizeLimit() : TextValues.calendar(type.kind(), "MySQL"));
    return switch (type.kind()) {
      case BOOLEAN ->
          plain
              .withToText(
                  value ->
                      "(CASE %1$s WHEN '0' THEN 'false' WHEN '1' THEN 'true' ELSE %1$s END)"
                          .formatted(text(value)))
              .withFromText(
                  text ->
                      "(CASE WHEN LOWER(%1$s) IN ('true', 't', '1') THEN 1 WHEN LOWER(%1$s) IN ('false', 'f', '0') THEN 0 END)"
                          .formatted(text));
      case REAL ->
          floating(plain)
              .withToText(this::floatText)
              .withCursorOrder(value -> "(" + value + " * 1e0)");
      case DOUBLE -> floating(plain);
      case TEXT ->
          plain.withCursorOrder(
              text -> when(dialect.matches(text, ISO_TIME), inUtc(dialect.asText(text))));
      case BYTES ->
          plain
              .withToText(value -> "CONCAT('\\\\x', LOWER(HEX(" + value + ")))")
              .withFromText(
                  text ->
                      type.cast(
                          when(
                              "LEFT(" + text + ", 2) = '\\\\x'",
                              "UNHEX(SUBSTRING(" + text + ", 3))")));
      case TIME, TIMESTAMP -> plain.withToText(this::timeText);
      case TIMESTAMPTZ ->
          plain
              .withToText(value -> dialect.concat(List.of(timeText(value), "'+00'")))
              .withFromText(text -> type.cast(inUtc(text)))
              .withCursorOrder(value -> dialect.inUtc(value, type));
      case UUID ->
          plain.withFromText(
              text -> when(dialect.matches(text, UUID), type.cast("LOWER(" + text + ")")));
      case JSON -> plain.withFromText(text -> when("JSON_VALID(" + text + ")", type.cast(text)));
      default -> plain;
    };
  }

  private ColumnMapping floating(ColumnMapping plain) {
    return plain
        .withFromText(text -> when(dialect.matches(text, NUMBER), type.cast(text)))
        .withLimit(TextValues.finite("MySQL"));
  }

  private String text(String value) {
    return dialect.asText(dialect.canonical(value, type));
  }

  private String floatText(String value) {
    return "IF(%s = %s, %s, %s)"
        .formatted(
            dialect.type(Kind.REAL).cast(text(value)),
            value,
            text(value),
            dialect.asText(value + " * 1e0"));
  }

  /** Leaves out the zeros that end a fraction. */
  private String timeText(String value) {
    return "IF(LOCATE('.', %1$s) > 0, %2$s, %1$s)"
        .formatted(
            text(value), dialect.trimmedAtEnd(dialect.trimmedAtEnd(text(value), "'0'"), "'.'"));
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

  private ValueLimit sizeLimit() {
    int length = type.kind() == Kind.TEXT ? type.precision() : 0;
    return new ValueLimit() {
      @Override
      public @Nullable String violation(byte[] value) {
        if (value.length > dialect.maxAllowedPacket()) {
          return "which is larger than the server's max_allowed_packet";
        }
        boolean tooLong =
            length > 0
                && value.length > length
                && new String(value, UTF_8).codePoints().count() > length;
        return tooLong ? "which is longer than " + type : null;
      }
    };
  }
}
