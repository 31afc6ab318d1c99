package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.text.IsoTime;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.UUID;

/** Turns values of one type into another inside an engine, and tells when that changes one. */
record Conversion(Dialect dialect, ColumnType from, ColumnType to) {
  String apply(String value) {
    Kind source = from.kind();
    Kind target = to.kind();
    if (from.sameAs(to)) {
      return value;
    }
    if (source == Kind.BOOLEAN ? target.isNumber() : source.isNumber() && target == Kind.BOOLEAN) {
      return to.cast(dialect.type(Kind.INTEGER).cast(value));
    }
    if ((source.isExactNumber() && target.isExactNumber())
        || (source.isFloat() && target.isFloat())
        || (source.isMoment() && target.isMoment())) {
      return to.cast(value);
    }
    // Through text, which engines print and parse exactly; their direct casts between floats and
    // decimals keep only 15 digits.
    String text = dialect.asText(value);
    return to.cast(target.isExactNumber() ? dialect.type(Kind.DECIMAL).cast(text) : text);
  }

  /** True where the value does not survive; for some such values the engine throws instead. */
  String changes(String value) {
    String converted = apply(value);
    Kind target = to.kind();
    if (from.kind() == Kind.TEXT || from.kind() == Kind.JSON) {
      if (target.isExactNumber()) {
        return "%s NOT IN (%s, '-0')".formatted(digits(value), digits(converted));
      } else if (target.isFloat()) {
        return "%s OR %s <> %s"
            .formatted(
                dialect.matches(value, "[+-]?0[0-9].*"),
                significantDigits(value),
                significantDigits(converted));
      } else if (target == Kind.INTERVAL) {
        return dialect.matches(value, ".*[.][0-9]{6}0*[1-9].*") + " OR " + converted + " IS NULL";
      } else if (target.isMoment() || target == Kind.TIME) {
        return "NOT %s OR %s <> %s"
            .formatted(
                dialect.matches(value, isoPattern(target)),
                dialect.type(target).cast(value),
                converted);
      } else if (isParsedWhole(target)) {
        return converted + " IS NULL";
      }
    }
    String back = new Conversion(dialect, to, from).apply(converted);
    return from.kind().hasLooseEquality()
        ? dialect.asText(back) + " IS DISTINCT FROM " + dialect.asText(value)
        : back + " IS DISTINCT FROM " + value;
  }

  /** Kinds whose parser takes all that a text means, or throws. */
  private static boolean isParsedWhole(Kind kind) {
    return switch (kind) {
      case BOOLEAN, UUID, JSON -> true;
      default -> false;
    };
  }

  /** Engines would guess at other spellings, and drop a time or a zone that has no place. */
  private static String isoPattern(Kind kind) {
    return switch (kind) {
      case DATE -> IsoTime.DATE_PATTERN;
      case TIME -> IsoTime.TIME_PATTERN;
      case TIMESTAMP -> IsoTime.TIMESTAMP_PATTERN;
      default -> IsoTime.TIMESTAMP_PATTERN + IsoTime.OFFSET_PATTERN + "?";
    };
  }

  private String significantDigits(String value) {
    return "trim(regexp_replace(%s, '[eE].*|[^0-9]', '', 'g'), '0')"
        .formatted(dialect.asText(value));
  }

  /** A number's text without the zeros that end its fraction. Those of 007 make it a code. */
  private String digits(String value) {
    String text = "trim(" + dialect.asText(value) + ")";
    return "CASE WHEN %1$s LIKE '%%.%%' THEN rtrim(rtrim(%1$s, '0'), '.') ELSE %1$s END"
        .formatted(text);
  }
}
