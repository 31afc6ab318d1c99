package dev.lockstep.read;

import dev.lockstep.connector.Source;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.plan.Cursor;
import dev.lockstep.run.RunRecorder;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Words;
import dev.lockstep.types.Kind;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Statistics of the cursor column, taken before a read. A row that changes during the read gets a
 * cursor at or after {@code newest}, so the next run finds it.
 *
 * @param newest the greatest value that is not in the future
 * @param rows how many rows the read will return, or 0 if counting them would cost a scan
 */
public record CursorStatistics(@Nullable CursorValue newest, long nulls, long future, long rows) {
  static final CursorStatistics NONE = new CursorStatistics(null, 0, 0, 0);

  /**
   * A time without a zone counts as future only if it is in the future in every zone, up to UTC+14.
   */
  public static final Duration ZONE_SPREAD = Duration.ofHours(14);

  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  static CursorStatistics take(Source source, SourceQuery query, Cursor cursor) {
    String value = cursor.expression();
    String present;
    String future;
    Dialect dialect = cursor.dialect();
    SourceEngine engine = source.engine();
    Optional<CursorValue> uncommitted = engine.firstUncommitted(cursor.columns());
    if (uncommitted.isPresent()) {
      // Rows after an open transaction's first value are loaded, but the saved cursor stays below
      // that value.
      present = value + " < " + cursor.literal(uncommitted.get());
      future = "1 = 0";
    } else if (cursor.kind() == Kind.DECIMAL) {
      // NaN and infinity sort above every number, and would stop the cursor for good.
      boolean finite = cursor.columns().stream().allMatch(c -> c.type().kind().isInteger());
      present = finite ? "1 = 1" : dialect.isFinite(value);
      future = "NOT (" + present + ")";
    } else {
      OffsetDateTime now = source.now();
      LocalDateTime utc = now.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime();
      boolean zoned = cursor.kind() == Kind.TIMESTAMPTZ;
      present = value + " <= " + literal(cursor, zoned ? utc : now.toLocalDateTime());
      future = value + " > " + literal(cursor, utc.plus(zoned ? CLOCK_SKEW : ZONE_SPREAD));
    }
    String isNull = cursor.isAbsent();
    boolean seeks = query.isUnbounded() && cursor.isIndexed(query.mapping().source().schema());
    String rows = dialect.count("*");
    Row row =
        seeks
            ? engine.scalars(
                List.of(
                    query.select(dialect.asText("max(" + value + ")"), present),
                    query.select(rows, isNull),
                    query.select(rows, future)))
            : engine
                .query(
                    query.select(
                        String.join(
                            ", ",
                            dialect.asText("max(CASE WHEN " + present + " THEN " + value + " END)"),
                            dialect.count("CASE WHEN " + isNull + " THEN 1 END"),
                            dialect.count("CASE WHEN " + future + " THEN 1 END"),
                            rows)))
                .get(0);
    CursorValue newest = cursor.value(row.textOrNull(0));
    CursorValue lower = query.lower();
    if (newest == null
        && lower != null
        && uncommitted.filter(first -> first.compareTo(lower) > 0).isPresent()) {
      // The newest row was deleted or is being changed; the source's counter has not gone back.
      newest = lower;
    }
    return new CursorStatistics(newest, row.number(1), row.number(2), seeks ? 0 : row.number(3));
  }

  private static String literal(Cursor cursor, LocalDateTime time) {
    return cursor.literal(new CursorValue.Temporal(cursor.kind(), time));
  }

  void warn(Cursor cursor, RunRecorder recorder) {
    if (nulls > 0) {
      boolean text = cursor.columns().stream().anyMatch(c -> c.type().kind() == Kind.TEXT);
      recorder.warn(
          ("The cursor (%s) is NULL%s in %s; every run reads them again, so that no edit"
                  + " is missed.")
              .formatted(
                  cursor.name(),
                  text ? " or not an ISO 8601 time" : cursor.mayBeZero() ? " or a zero date" : "",
                  Words.count(nulls, "row")));
    }
    if (future > 0) {
      recorder.warn(
          "The cursor (%s) is in the future in %s; they load, but do not move the saved cursor."
              .formatted(cursor.name(), Words.count(future, "row")));
    }
  }
}
