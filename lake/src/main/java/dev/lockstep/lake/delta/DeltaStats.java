package dev.lockstep.lake.delta;

import dev.lockstep.lake.format.Bounds;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.Leaf;
import dev.lockstep.lake.format.NewFile;
import dev.lockstep.lake.format.ParquetTypes;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Json;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A file's statistics in the JSON form that the log gives them. */
final class DeltaStats {
  /** Delta's own default; the key's columns come on top. */
  private static final int MOST_COLUMNS = 32;

  /** Some writers pass decimals through a double. */
  private static final int EXACT_DIGITS = 15;

  private static final DateTimeFormatter MILLISECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  private DeltaStats() {}

  static String of(NewFile file) {
    Json low = new Json();
    Json high = new Json();
    Json nulls = new Json();
    AtomicInteger seen = new AtomicInteger();
    file.forEachSingleLeaf(
        (leaf, stats) -> {
          if (seen.incrementAndGet() <= MOST_COLUMNS
              || file.shape().key().contains(leaf.path().get(0).name())) {
            put(nulls, leaf, stats.nulls());
            Bounds bounds = stats.bounds();
            if (bounds != null) {
              put(low, leaf, value(leaf.field().plainType(), bounds.low(), 0));
              put(high, leaf, value(leaf.field().plainType(), bounds.high(), 999_999));
            }
          }
        });
    return new Json()
        .put("numRecords", file.rows())
        .put("minValues", low)
        .put("maxValues", high)
        .put("nullCount", nulls)
        .toString();
  }

  /** Times are given in milliseconds, so an upper bound is first moved up by these nanoseconds. */
  private static @Nullable Object value(String type, String text, long nanos) {
    return switch (type) {
      case "VARCHAR", "DATE" -> text;
      case "BOOLEAN" -> Boolean.valueOf(text);
      case "TIMESTAMP", "TIMESTAMP WITH TIME ZONE" -> {
        LocalDateTime time = Bounds.moment(text).plusNanos(nanos);
        yield time.getYear() > 9999
            ? null
            : MILLISECONDS.format(time) + (type.equals("TIMESTAMP") ? "" : "Z");
      }
      case "FLOAT" -> (double) Float.parseFloat(text);
      case "DOUBLE" -> Double.valueOf(text);
      default -> new BigDecimal(text);
    };
  }

  private static void put(Json values, Leaf leaf, @Nullable Object value) {
    if (value == null) {
      return;
    }
    Json parent = values;
    for (Field struct : leaf.path().subList(0, leaf.path().size() - 1)) {
      Json inner = parent.object(struct.storedName()).orElseGet(Json::new);
      parent.put(struct.storedName(), inner);
      parent = inner;
    }
    parent.put(leaf.field().storedName(), value);
  }

  /** Empty if they are malformed, as when a writer put NaN in them: they are only a hint. */
  static Json parse(Optional<String> text) {
    try {
      return text.map(Json::parse).orElseGet(Json::new);
    } catch (IllegalArgumentException e) {
      return new Json();
    }
  }

  /** Writers cut texts to a prefix, and times to milliseconds, so an upper bound is loose. */
  static Optional<Bounds> bounds(Json stats, Field column) {
    String type = column.plainType();
    if (type.startsWith("DECIMAL") && ParquetTypes.digits(type).get(0) > EXACT_DIGITS) {
      return Optional.empty();
    }
    Optional<String> high = text(stats, "maxValues", column);
    if (type.equals("VARCHAR")) {
      high =
          high.map(
              prefix ->
                  prefix.replaceFirst("[\\x{FFFD}\\x{D800}-\\x{DFFF}]+$", "")
                      + Character.toString(Character.MAX_CODE_POINT));
    } else if (type.startsWith("TIMESTAMP")) {
      high =
          high.flatMap(IsoTime::parse).map(time -> IsoTime.format(time.utc().plusNanos(1_000_000)));
    }
    Optional<String> low =
        type.startsWith("TIMESTAMP")
            ? text(stats, "minValues", column)
                .flatMap(IsoTime::parse)
                .map(time -> IsoTime.format(time.utc().minusNanos(1_000_000)))
            : text(stats, "minValues", column);
    return high.flatMap(upper -> low.map(lower -> new Bounds(lower, upper)));
  }

  private static Optional<String> text(Json stats, String side, Field column) {
    return stats.object(side).flatMap(values -> values.scalar(column.storedName()));
  }
}
