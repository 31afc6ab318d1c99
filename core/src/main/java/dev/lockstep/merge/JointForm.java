package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Set;

/**
 * Puts the values of two columns into one type, without loss. Values that are equal in it are equal
 * by the merge rules; those that are not may be equal all the same.
 */
public record JointForm(Dialect dialect, ColumnType one, ColumnType other) {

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
      return Widening.decimal(dialect, one, other);
    }
    return dialect.type(one.kind().isFloat() && other.kind().isFloat() ? Kind.DOUBLE : Kind.TEXT);
  }

  /** A value of either column, in a form that is equal in GROUP BY only for the same value. */
  public String exact(String value) {
    return one.kind().hasLooseEquality() || other.kind().hasLooseEquality()
        ? dialect.asText(value, one.kind().hasLooseEquality() ? one : other)
        : type().cast(value);
  }
}
