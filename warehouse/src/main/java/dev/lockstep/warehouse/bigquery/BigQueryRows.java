package dev.lockstep.warehouse.bigquery;

import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.sql.jdbc.ObjectRows;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;

/** Streams a query's result to another engine. Not thread-safe. */
final class BigQueryRows extends ObjectRows {
  private final ResultPages pages;
  private final List<Column> sent;

  BigQueryRows(ResultPages pages, ReadRequest request, List<ColumnType> as) {
    super(request, as);
    this.pages = pages;
    this.sent = pages.columns();
  }

  /** Parses a value as the API spells it. */
  static Object parse(String text, Kind kind) {
    return switch (kind) {
      case BOOLEAN -> Boolean.valueOf(text);
      case BIGINT -> Long.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case DOUBLE -> Double.valueOf(text);
      case BYTES -> Base64.getDecoder().decode(text);
      case DATE -> LocalDate.parse(text);
      case TIME -> LocalTime.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text);
      case TIMESTAMPTZ ->
          Instant.EPOCH.plus(Long.parseLong(text), ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
      default -> text;
    };
  }

  @Override
  protected boolean fetch() {
    Row row = pages.next();
    for (int column = 0; row != null && column < values.length; column++) {
      String text = row.textOrNull(column);
      values[column] = text == null ? null : parse(text, sent.get(column).type().kind());
    }
    return row != null;
  }

  @Override
  public void close() {}
}
