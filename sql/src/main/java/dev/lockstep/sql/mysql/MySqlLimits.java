package dev.lockstep.sql.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.ValueLimit;
import dev.lockstep.sql.TextValues;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import org.jspecify.annotations.Nullable;

/** Detects values from other engines that MySQL cannot store. */
final class MySqlLimits {
  private static final ValueLimit FINITE =
      new ValueLimit() {
        @Override
        public @Nullable String violation(double value) {
          return Double.isFinite(value) ? null : "which MySQL cannot store as a number";
        }
      };

  private MySqlLimits() {}

  static ValueLimit of(ColumnType type, long maxAllowedPacket) {
    if (type.kind().isFloat()) {
      return FINITE;
    }
    return MySqlSyntax.isLong(type)
        ? string(type, maxAllowedPacket)
        : TextValues.calendar(type.kind(), "MySQL");
  }

  private static ValueLimit string(ColumnType type, long maxAllowedPacket) {
    int length = type.kind() == Kind.TEXT ? type.precision() : 0;
    return new ValueLimit() {
      @Override
      public @Nullable String violation(byte[] value) {
        if (value.length > maxAllowedPacket) {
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
