package dev.lockstep.merge.convert;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.text.IsoTime;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.UUID;

/**
 * Builds the SQL that converts values from one type to another, and the SQL that detects a lossy
 * conversion.
 *
 * @param tries whether every cast that can fail is the dialect's {@link Dialect#withTryCast}
 */
record TypeConversion(Dialect dialect, ColumnType from, ColumnType to, boolean tries) {
  TypeConversion(Dialect dialect, ColumnType from, ColumnType to) {
    this(dialect, from, to, /* tries= */ false);
  }

  /** Returns the conversion to use inside {@link MergeEngine#trueOrError}. */
  TypeConversion trying() {
    return new TypeConversion(
        dialect, dialect.withTryCast(from), dialect.withTryCast(to), /* tries= */ true);
  }

  private ColumnType type(Kind kind) {
    return tries ? dialect.withTryCast(dialect.type(kind)) : dialect.type(kind);
  }

  String apply(String value) {
    Kind source = from.kind();
    Kind target = to.kind();
    if (from.sameAs(to)) {
      return value;
    } else if (dialect.acceptsAnyType(to)) {
      return to.cast(value);
    }
    if (source == Kind.BOOLEAN ? target.isNumber() : source.isNumber() && target == Kind.BOOLEAN) {
      return to.cast(type(Kind.INTEGER).cast(value));
    }
    if ((source.isExactNumber() && target.isExactNumber())
        || (source.isFloat() && target.isFloat())
        || (source.isDateOrTimestamp() && target.isDateOrTimestamp())
        || (source == Kind.BYTES && target == Kind.BYTES)) {
      return to.cast(value);
    } else if (source == Kind.NESTED
        && target == Kind.NESTED
        && dialect.has(Feature.CASTS_NESTED_BY_NAME)) {
      // A cast between structs needs a field in common, so first add the fields that the value
      // lacks.
      return to.cast(dialect.widerNested(from, to, (own, other) -> own).cast(value));
    }
    // Convert through text, which engines print and parse exactly. Their direct casts between
    // floats and decimals keep only 15 digits.
    String text = dialect.asText(value, from);
    return target.isExactNumber()
        ? to.cast(type(Kind.DECIMAL).cast(text))
        : dialect.fromText(text, to);
  }

  /**
   * Returns a condition that is true if the conversion would change or lose a non-NULL value. For
   * some such values the engine throws instead, unless it {@link Feature#CASTS_TO_NULL casts to
   * NULL}.
   */
  String changes(String value) {
    if (dialect.acceptsAnyType(to)) {
      return apply(value) + " IS NULL";
    } else if (to.kind() == Kind.TEXT
        && to.precision() > 0
        && dialect.has(Feature.UNCHECKED_LENGTHS)) {
      // The spaces that fill up a char(n) do not count as a change.
      TypeConversion toText = new TypeConversion(dialect, from, type(Kind.TEXT), tries);
      return "length(%s) > %s OR %s"
          .formatted(toText.apply(value), to.precision(), toText.changes(value));
    }
    return (dialect.has(Feature.CASTS_TO_NULL) ? apply(value) + " IS NULL OR " : "")
        + alters(value);
  }

  private String alters(String value) {
    String converted = apply(value);
    Kind target = to.kind();
    if (from.kind() == Kind.TEXT || from.kind() == Kind.JSON) {
      if (target.isExactNumber()) {
        return "%s NOT IN (%s, '-0')"
            .formatted(digits(dialect.asText(value)), digits(dialect.asText(converted, to)));
      } else if (target.isFloat()) {
        return "%s OR %s <> %s OR %s"
            .formatted(
                dialect.matches(value, "[+-]?0[0-9].*|.*_.*"),
                significantDigits(dialect.asText(value)),
                significantDigits(dialect.asText(converted, to)),
                onlyPrintsLike(converted, target, dialect.asText(value)));
      } else if (target == Kind.INTERVAL) {
        return dialect.matches(value, ".*[.]([0-9]{6}0*[1-9]|[0-9]*[1-9][0-9]* *([Yy]|[Mm][Oo])).*")
            + " OR "
            + converted
            + " IS NULL";
      } else if (target.isDateOrTimestamp() || target == Kind.TIME) {
        return "NOT %s OR %s <> %s"
            .formatted(
                dialect.matches(value, isoPattern(target)),
                dialect.fromText(value, type(target)),
                converted);
      } else if (isParsedLosslessly(target)) {
        return converted + " IS NULL";
      }
    }
    String back = new TypeConversion(dialect, to, from, tries).apply(converted);
    if (from.kind().isFloat() && target.isInteger()) {
      return dialect.differs(back, value) + " OR " + isAnotherNumber(value, converted);
    } else if (from.kind().isInteger() && target.isFloat()) {
      return dialect.differs(back, value) + " OR " + isAnotherNumber(converted, value);
    } else if (from.kind().isFloat() && target == Kind.DECIMAL) {
      return dialect.differs(back, value)
          + " OR "
          + onlyPrintsLike(value, from.kind(), dialect.asText(converted, to));
    } else if (from.kind() == Kind.DECIMAL && target.isFloat()) {
      return dialect.differs(back, value)
          + " OR "
          + onlyPrintsLike(converted, target, dialect.asText(value, from));
    }
    if (from.kind() == Kind.TEXT) {
      return dialect.differs(dialect.exactText(back), dialect.exactText(value));
    }
    return from.kind().hasLooseEquality()
        ? dialect.differs(dialect.asText(back, from), dialect.asText(value, from))
        : dialect.differs(back, value);
  }

  /**
   * A large float prints with rounded digits, 2^60 as 1.152921504606847e18, so another integer
   * survives the way through text and back. Without its lowest 11 bits, a 64-bit integer is exact
   * as a double, and the difference from the float must be those bits.
   */
  private String isAnotherNumber(String floating, String integer) {
    ColumnType wide = dialect.type(Kind.DOUBLE);
    String low = dialect.remainder(integer, 2048).orElseThrow();
    return "%s - %s <> %s"
        .formatted(wide.cast(floating), wide.cast("(" + integer + " - " + low + ")"), low);
  }

  /**
   * Like {@link #isAnotherNumber}, for a whole number of any size that is given as its digits. A
   * fraction or an exponent passes, since 0.1 and 6.02e23 mean the nearest float.
   *
   * <p>Beyond 18 digits, the number is m * 5^n * 2^n, where n counts the zeros at its end. It is
   * exact if m * 5^n is below the limit, or if m is a multiple of the gap between floats of that
   * size, which adding and subtracting shows. Any that this cannot prove counts as changed.
   */
  private String onlyPrintsLike(String floating, Kind kind, String number) {
    long limit = kind == Kind.REAL ? 1L << 24 : 1L << 53;
    ColumnType wide = dialect.type(Kind.DOUBLE);
    String size = "abs(" + wide.cast(floating) + ")";
    String text = "trim(" + number + ")";
    String whole = dialect.substringBefore(text, "'.'");
    String significant = dialect.trimmedAtEnd(whole, "'0'");
    // Scaled so that a real has the gaps of a double.
    String scaled =
        "%s / power(2, length(%s) - length(%s)) * %s"
            .formatted(size, whole, significant, (1L << 53) / limit);
    return """
        CASE WHEN %1$s < %2$s THEN false WHEN %3$s THEN %4$s WHEN NOT %5$s THEN false \
        WHEN %6$s < 9007199254740992 THEN false WHEN length(%7$s) > 15 THEN true \
        ELSE (%6$s + %8$s) - %6$s <> %8$s END"""
        .formatted(
            size,
            limit,
            dialect.matches(text, "[+-]?[0-9]{1,18}([.]0*)?"),
            isAnotherNumber(floating, dialect.fromText(whole, dialect.type(Kind.BIGINT))),
            "(" + dialect.matches(text, "[+-]?[0-9]+([.]0*)?") + ")",
            scaled,
            significant,
            "abs(" + dialect.fromText(significant, type(Kind.DOUBLE)) + ")");
  }

  /** True for the kinds whose parser either keeps the full meaning of a text or throws. */
  private static boolean isParsedLosslessly(Kind kind) {
    return switch (kind) {
      case BOOLEAN, UUID, JSON -> true;
      default -> false;
    };
  }

  /**
   * Only ISO 8601 text is accepted. Engines would guess at other formats, and silently drop a time
   * or a zone that the target type cannot hold.
   */
  private static String isoPattern(Kind kind) {
    return switch (kind) {
      case DATE -> IsoTime.DATE_PATTERN;
      case TIME -> IsoTime.TIME_PATTERN;
      case TIMESTAMP -> IsoTime.TIMESTAMP_PATTERN;
      default -> IsoTime.TIMESTAMP_PATTERN + IsoTime.OFFSET_PATTERN + "?";
    };
  }

  private String significantDigits(String text) {
    return dialect.trimmed(dialect.regexpRemove(text, "'[eE].*|[^0-9]'"), "'0'");
  }

  /**
   * Removes the trailing zeros of a number's fraction. Leading zeros stay, because a text such as
   * 007 is a code and must not become the number 7.
   */
  private String digits(String number) {
    String text = "trim(" + number + ")";
    return "CASE WHEN %1$s LIKE '%%.%%' THEN %2$s ELSE %1$s END"
        .formatted(text, dialect.trimmedAtEnd(dialect.trimmedAtEnd(text, "'0'"), "'.'"));
  }
}
