package dev.lockstep.merge.convert;

import dev.lockstep.engine.Dialect;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.Optional;

/** Finds a type that holds all the values of a stored column and of an incoming one. */
final class TypeWidening {

  private TypeWidening() {}

  /**
   * Returns the wider type. Empty if the types are unrelated, or if the column's type cannot be
   * changed safely.
   */
  static Optional<ColumnType> of(Dialect dialect, Column column, ColumnType incoming) {
    ColumnType stored = column.type();
    Kind was = stored.kind();
    Kind now = incoming.kind();
    if (column.is(Column.Trait.DOMAIN) || column.is(Column.Trait.COLLATED)) {
      return Optional.empty();
    }
    if (was.isExactNumber() && now.isExactNumber()) {
      return Optional.of(number(dialect, stored, incoming)).filter(wide -> !wide.sameAs(stored));
    }
    if (was == Kind.NESTED && now == Kind.NESTED) {
      return Optional.of(
              dialect.widerNested(
                  stored,
                  incoming,
                  (part, other) -> of(dialect, column.withType(part), other).orElse(part)))
          .filter(wide -> !wide.sameAs(stored));
    }
    boolean longer =
        was == Kind.TEXT
            ? stored.precision() > 0
                && (incoming.precision() == 0 || incoming.precision() > stored.precision())
            : (was.isDateOrTimestamp() || was == Kind.TIME)
                && incoming.precision() > stored.precision();
    boolean wider =
        (was == now && longer)
            || (was == Kind.REAL && now == Kind.DOUBLE)
            || (was == Kind.DATE && now == Kind.TIMESTAMP);
    return wider ? Optional.of(incoming) : Optional.empty();
  }

  private static ColumnType number(Dialect dialect, ColumnType stored, ColumnType incoming) {
    if (stored.kind().isInteger() && incoming.kind().isInteger()) {
      return dialect.type(
          wholeDigits(incoming) > wholeDigits(stored) ? incoming.kind() : stored.kind());
    }
    int scale = Math.max(stored.scale(), incoming.scale());
    ColumnType wide = decimal(dialect, stored, incoming);
    // If no decimal holds both types, use the widest one. It keeps the scale, so it never rounds,
    // and a value that is too large causes an error.
    return wide.kind() == Kind.DECIMAL
        ? wide
        : dialect.type(Kind.DECIMAL, ColumnType.MAX_PORTABLE_DIGITS, scale);
  }

  /** A decimal that holds every value of two exact types, or text if the engine has none. */
  static ColumnType decimal(Dialect dialect, ColumnType one, ColumnType other) {
    int scale = Math.max(one.scale(), other.scale());
    int digits = Math.max(wholeDigits(one), wholeDigits(other)) + scale;
    return isUnlimited(one) || isUnlimited(other)
        ? dialect.type(Kind.DECIMAL)
        : dialect.type(Kind.DECIMAL, digits, scale);
  }

  private static boolean isUnlimited(ColumnType type) {
    return type.kind() == Kind.DECIMAL && type.precision() == 0;
  }

  private static int wholeDigits(ColumnType type) {
    return switch (type.kind()) {
      case SMALLINT -> 5;
      case INTEGER -> 10;
      case BIGINT -> 19;
      default -> type.precision() - type.scale();
    };
  }
}
