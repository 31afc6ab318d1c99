package dev.lockstep.types;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A column's type in one engine.
 *
 * @param precision digits of a decimal, characters of a text, or fractional digits of a time; for a
 *     decimal or a text, 0 means no limit
 * @param scale a decimal's digits after the point
 * @param engine the name of the dialect that {@code spelling} belongs to; empty for a type that
 *     other databases of the same engine may lack, such as an enum
 * @param spelling the type's name as written in a CAST
 * @param element the kind of a plain list's elements; null for every other type
 * @param casting an SQL template that converts a value to this type, with {@link #VALUE} in place
 *     of the value; null if a plain CAST does that
 */
public record ColumnType(
    Kind kind,
    int precision,
    int scale,
    String engine,
    String spelling,
    @Nullable Kind element,
    @Nullable String casting)
    implements Serializable {
  /** The placeholder for the value in a cast template. It is NUL, which SQL text never contains. */
  public static final String VALUE = "\0";

  /** The fractional digits that a time keeps when it is copied between engines. */
  public static final int MICROSECONDS = 6;

  /** The digits that a {@code long} always holds. */
  public static final int LONG_DIGITS = 18;

  /** The most decimal digits that always survive a round trip through a {@code double}. */
  public static final int DOUBLE_DIGITS = 15;

  /** The digits of the widest decimal that every engine has. */
  public static final int COMMON_DIGITS = 38;

  public ColumnType(Kind kind, int precision, int scale, String engine, String spelling) {
    this(kind, precision, scale, engine, spelling, null);
  }

  public ColumnType(
      Kind kind, int precision, int scale, String engine, String spelling, @Nullable Kind element) {
    this(kind, precision, scale, engine, spelling, element, null);
  }

  /**
   * Returns the type of a list of this type. It is a plain list if every engine prints such
   * elements the same way.
   */
  public ColumnType list() {
    boolean plain =
        kind.isInteger()
            || kind.isFloat()
            || kind == Kind.BOOLEAN
            || kind == Kind.TEXT
            || kind == Kind.UUID;
    return new ColumnType(Kind.NESTED, 0, 0, engine, spelling + "[]", plain ? kind : null);
  }

  /** The precision of a decimal that is inferred from values: their digits, with room to grow. */
  public static int inferredPrecision(int digits) {
    return digits <= LONG_DIGITS ? LONG_DIGITS : Math.max(digits, COMMON_DIGITS);
  }

  /** The default precision of a kind: microseconds for a time, and otherwise no limit. */
  public static int usualPrecision(Kind kind) {
    return kind == Kind.TIME || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ
        ? MICROSECONDS
        : 0;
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
    return casting == null
        ? "CAST(" + expression + " AS " + spelling + ")"
        : casting.replace(VALUE, expression);
  }

  @Override
  public String toString() {
    return spelling;
  }
}
