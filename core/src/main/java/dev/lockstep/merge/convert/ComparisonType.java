package dev.lockstep.merge.convert;

import dev.lockstep.engine.Dialect;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Set;

/**
 * A common type in which the values of two columns can be compared without loss. Values that are
 * equal in this type are equal by the merge rules, but values that differ in it may still be equal
 * by those rules.
 */
public record ComparisonType(Dialect dialect, ColumnType one, ColumnType other) {

  public ColumnType type() {
    if (one.sameAs(other) && !one.engine().isEmpty()) {
      return one;
    }
    if (Set.of(Kind.TIMESTAMP, Kind.TIMESTAMPTZ).containsAll(List.of(one.kind(), other.kind()))
        && Math.max(one.precision(), other.precision()) <= ColumnType.MICROSECONDS) {
      return dialect.type(Kind.TIMESTAMPTZ);
    }
    if (one.kind().isInteger() && other.kind().isInteger()) {
      return dialect.type(Kind.BIGINT);
    }
    if (one.kind().isExactNumber() && other.kind().isExactNumber()) {
      return TypeWidening.decimal(dialect, one, other);
    }
    return dialect.type(one.kind().isFloat() && other.kind().isFloat() ? Kind.DOUBLE : Kind.TEXT);
  }

  /**
   * Converts a value of either column to a form that GROUP BY treats as equal only for the same
   * value.
   */
  public String exact(String value) {
    return one.kind().hasLooseEquality() || other.kind().hasLooseEquality()
        ? dialect.asText(value, one.kind().hasLooseEquality() ? one : other)
        : type().cast(value);
  }
}
