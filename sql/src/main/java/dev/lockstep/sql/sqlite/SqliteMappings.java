package dev.lockstep.sql.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.engine.ValueLimit;
import dev.lockstep.sql.TextValues;
import dev.lockstep.types.ColumnType;
import org.jspecify.annotations.Nullable;

/** Builds the {@link ColumnMapping} of a SQLite type. */
record SqliteMappings(SqliteDialect dialect, ColumnType type) {
  private static final ValueLimit NUMBERS =
      new ValueLimit() {

        @Override
        public @Nullable String violation(double value) {
          return Double.isNaN(value) ? "which SQLite would store as NULL" : null;
        }
      };

  ColumnMapping mapping() {
    // Times are stored as text in any ISO 8601 format, so they must be normalized before they sort.
    ColumnMapping plain =
        ColumnMapping.standard(dialect, type)
            .withCursorOrder(
                value -> type.kind().isNumber() ? value : SqliteFunctions.TIME + "(" + value + ")")
            .withLimit(TextValues.calendar(type.kind(), "SQLite"));
    return switch (type.kind()) {
      case BOOLEAN ->
          plain.withToText(
              value ->
                  "CASE %s WHEN 0 THEN 'false' WHEN 1 THEN 'true' ELSE %s END"
                      .formatted(value, dialect.asText(value)));
      case DECIMAL -> decimal(plain.withToText(this::decimalText));
      case REAL, DOUBLE -> plain.withToText(this::doubleText).withLimit(NUMBERS);
      case BYTES, OTHER ->
          plain.withToText(
              value ->
                  "CASE typeof(%1$s) WHEN 'blob' THEN '\\x' || lower(hex(%1$s)) ELSE %2$s END"
                      .formatted(value, dialect.asText(value)));
      case DATE, TIME, TIMESTAMP ->
          plain.withWriter((rows, column) -> TextValues.of(rows.asLong(column), type));
      case TIMESTAMPTZ ->
          plain.withWriter(
              (rows, column) -> TextValues.of(rows.asLong(column), type) + StorageFormat.UTC);
      case JSON ->
          plain.withFromText(
              text -> "CASE WHEN json_valid(%s) THEN %s END".formatted(text, type.cast(text)));
      case NESTED ->
          plain.withWriter(
              (rows, column) -> new String(TextValues.of(rows.asBytes(column), type), UTF_8));
      default -> plain;
    };
  }

  private ColumnMapping decimal(ColumnMapping plain) {
    return SqliteDialect.isTextDecimal(type)
        ? plain
            .withWriter(
                (rows, column) ->
                    TextValues.decimal(rows, column, type).setScale(type.scale()).toPlainString())
            .withCursorOrder(value -> "CAST(" + value + " AS NUMERIC)")
        : plain.withWriter(
            (rows, column) -> StorageFormat.asNumber(TextValues.decimal(rows, column, type)));
  }

  private String decimalText(String value) {
    String text = dialect.asText(value);
    return type.precision() == 0
        ? text
        : "coalesce(%s, %s)"
            .formatted(SqliteDialect.textDecimal(type.precision(), type.scale()).cast(value), text);
  }

  /** Prints a double with 15 digits if those round-trip. SQLite's own cast sometimes prints 17. */
  private String doubleText(String value) {
    return "CASE WHEN CAST(%1$s AS REAL) = %2$s THEN %1$s ELSE %3$s END"
        .formatted("printf('%!.15g', " + value + ")", value, dialect.asText(value));
  }
}
