package dev.lockstep.sql.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.Rows;
import dev.lockstep.engine.ValueLimit;
import dev.lockstep.text.Json;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import org.jspecify.annotations.Nullable;

/** Detects values from other engines that PostgreSQL cannot store. */
final class PostgresLimits {
  private static final String NUL = "with a NUL character, which PostgreSQL's text cannot hold";

  private static final ValueLimit TEXT =
      new ValueLimit() {
        @Override
        public @Nullable String violation(byte[] text) {
          for (byte character : text) {
            if (character == 0) {
              return NUL;
            }
          }
          return null;
        }
      };

  private static final ValueLimit TEXTS =
      new ValueLimit() {
        @Override
        public @Nullable String violation(byte[] list) {
          String json = new String(list, UTF_8);
          return json.contains("\\u0000")
                  && Json.parseTexts(json).stream()
                      .anyMatch(item -> item != null && item.indexOf('\0') >= 0)
              ? NUL
              : null;
        }
      };

  /** 4714-11-24 BC, in days since 1970. */
  private static final long FIRST_DAY = -2_440_588;

  private static final long LAST_DAY = 2_145_042_905;
  private static final ValueLimit DATE = between(FIRST_DAY, LAST_DAY);
  private static final ValueLimit TIMESTAMP = between(FIRST_DAY * 86_400_000_000L, Long.MAX_VALUE);

  private PostgresLimits() {}

  static ValueLimit of(ColumnType type) {
    return switch (type.kind()) {
      case TEXT, JSON, OTHER -> TEXT;
      case NESTED -> type.element() == Kind.TEXT ? TEXTS : ValueLimit.NONE;
      case DATE -> DATE;
      case TIMESTAMP, TIMESTAMPTZ -> TIMESTAMP;
      default -> ValueLimit.NONE;
    };
  }

  private static ValueLimit between(long first, long last) {
    return new ValueLimit() {
      @Override
      public @Nullable String violation(long value) {
        return (value >= first && value <= last)
                || value == Rows.INFINITY
                || value == Rows.MINUS_INFINITY
            ? null
            : "which is outside PostgreSQL's range of dates";
      }
    };
  }
}
