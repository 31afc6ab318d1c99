package dev.lockstep.types;

import org.jspecify.annotations.Nullable;

/**
 * A column's type in one engine.
 *
 * @param precision digits of a decimal, characters of a text, or fractional digits of a time; for a
 *     decimal or a text, 0 means no limit
 * @param scale a decimal's digits after the point
 * @param engine the name of the dialect that {@code spelling} belongs to; empty for a type that
 *     other databases of the same engine may lack, such as an enum
 * @param spelling the type as it stands in a CAST
 * @param element the kind of a plain list's elements; null for every other type
 */
public record ColumnType(
    Kind kind, int precision, int scale, String engine, String spelling, @Nullable Kind element) {
  /** The fractional digits that times keep between engines. */
  public static final int MICROSECONDS = 6;

  private static final int LONG_DIGITS = 18;

  public ColumnType(Kind kind, int precision, int scale, String engine, String spelling) {
    this(kind, precision, scale, engine, spelling, null);
  }

  /** A list of this type: a plain one, if every engine spells its elements alike. */
  public ColumnType list() {
    boolean plain =
        kind.isInteger()
            || kind.isFloat()
            || kind == Kind.BOOLEAN
            || kind == Kind.TEXT
            || kind == Kind.UUID;
    return new ColumnType(Kind.NESTED, 0, 0, engine, spelling + "[]", plain ? kind : null);
  }

  /** Whether it is a decimal whose unscaled value always fits a {@code long}. */
  public boolean isShortDecimal() {
    return kind == Kind.DECIMAL && precision > 0 && precision <= LONG_DIGITS;
  }

  /** Whether a value of the other type is one of this type without conversion. */
  public boolean sameAs(ColumnType other) {
    return spelling.equals(other.spelling) && engine.equals(other.engine);
  }

  public String cast(String expression) {
    return "CAST(" + expression + " AS " + spelling + ")";
  }

  @Override
  public String toString() {
    return spelling;
  }
}
