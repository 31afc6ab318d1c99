package dev.lockstep.sql.sqlite;

import dev.lockstep.sql.TextValues;
import dev.lockstep.text.IsoTime;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one format in which a column stores the values of a kind, and a checked cast to it. SQLite's
 * own CAST never fails.
 *
 * @param numeric whether the column's affinity converts text that looks like a number to a number
 */
record StorageFormat(Kind kind, int precision, int scale, boolean numeric) {

  /**
   * The suffix for UTC. "+" sorts before the "." of fractional seconds, and "Z" would sort after
   * it.
   */
  static final String UTC = "+00:00";

  private static final Pattern NUMBER =
      Pattern.compile("\\s*+[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?\\s*+");
  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern TIME = Pattern.compile(IsoTime.TIME_PATTERN);
  private static final Pattern HEX = Pattern.compile("\\\\x\\p{XDigit}*+");

  /** The longest numeric text to parse. No double or decimal needs more characters. */
  private static final int MAX_NUMBER_LENGTH = 2000;

  ColumnType declaredAs(String spelling) {
    String casting =
        "%s(%s, '%s', %s, %s, %s)"
            .formatted(
                SqliteFunctions.CAST, ColumnType.VALUE, kind, precision, scale, numeric ? 1 : 0);
    // The CAST changes no value. It gives the expression the column's affinity, so that the user's
    // conditions compare it as they would the column.
    String typed = kind == Kind.OTHER ? casting : "CAST(" + casting + " AS " + affinity() + ")";
    return new ColumnType(
        kind,
        precision,
        scale,
        SqliteDialect.NAME,
        spelling,
        null,
        kind == Kind.TEXT ? null : typed);
  }

  private String affinity() {
    if (kind.isFloat()) {
      return "REAL";
    } else if (numeric && (kind.isNumber() || kind == Kind.BOOLEAN)) {
      return "NUMERIC";
    }
    return kind == Kind.BYTES ? "BLOB" : "TEXT";
  }

  /**
   * Converts a Long, Double, String or byte[] to the stored format. Returns null if the column
   * cannot hold it exactly.
   */
  @Nullable Object cast(Object value) {
    if (value instanceof byte[]) {
      return kind == Kind.BYTES || kind == Kind.OTHER ? value : null;
    }
    String text = value.toString();
    boolean becomesNumber = numeric && value instanceof String && NUMBER.matcher(text).matches();
    return switch (kind) {
      case BOOLEAN -> parseBoolean(text);
      case SMALLINT, INTEGER, BIGINT ->
          number(value).flatMap(StorageFormat::whole).filter(this::isInRange).orElse(null);
      case DECIMAL -> number(value).map(this::decimal).orElse(null);
      case REAL, DOUBLE -> floating(value);
      case BYTES ->
          HEX.matcher(text).matches() && text.length() % 2 == 0
              ? HexFormat.of().parseHex(text, 2, text.length())
              : null;
      case DATE, TIMESTAMP, TIMESTAMPTZ ->
          IsoTime.parse(text).filter(IsoTime::fitsMicroseconds).map(this::moment).orElse(null);
      case TIME ->
          microsOfDay(text).map(micros -> TextValues.of(micros, declaredAs(""))).orElse(null);
      case UUID -> UUID.matcher(text).matches() ? text.toLowerCase(Locale.ROOT) : null;
      default -> becomesNumber ? null : numeric ? asAffinityWould(value) : value;
    };
  }

  private static Object asAffinityWould(Object value) {
    return value instanceof Double number
            && Math.abs(number) < 0x1p63
            && number == Math.rint(number)
        ? (Object) number.longValue()
        : value;
  }

  private static @Nullable Long parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "1" -> 1L;
      case "false", "f", "0" -> 0L;
      default -> null;
    };
  }

  private boolean isInRange(long number) {
    return kind == Kind.BIGINT || number == (kind == Kind.SMALLINT ? (short) number : (int) number);
  }

  /** Parses a number. A double is read as the shortest decimal that rounds to it. */
  private static Optional<BigDecimal> number(Object value) {
    if (value instanceof Double number && Double.isFinite(number)) {
      BigDecimal brief =
          new BigDecimal(number)
              .round(new MathContext(ColumnType.DOUBLE_DIGITS))
              .stripTrailingZeros();
      return Optional.of(brief.doubleValue() == number ? brief : BigDecimal.valueOf(number));
    }
    String text = value.toString().strip();
    boolean modest =
        text.length() <= MAX_NUMBER_LENGTH
            && NUMBER.matcher(text).matches()
            && !text.matches(".*[eE][+-]?\\d{4,}");
    return modest ? Optional.of(new BigDecimal(text)) : Optional.empty();
  }

  private static Optional<Long> whole(BigDecimal number) {
    return number.compareTo(BigDecimal.valueOf(number.longValue())) == 0
        ? Optional.of(number.longValue())
        : Optional.empty();
  }

  private @Nullable Object decimal(BigDecimal number) {
    BigDecimal brief = number.stripTrailingZeros();
    if (precision > 0
        && (brief.scale() > scale
            || number.abs().compareTo(BigDecimal.TEN.pow(precision - scale)) >= 0)) {
      return null;
    } else if (!numeric) {
      return brief.setScale(scale).toPlainString();
    }
    Object kept = asNumber(brief);
    // A large whole number may print like a double that is another number.
    Optional<BigDecimal> back =
        kept instanceof Double large && brief.scale() <= 0 && Double.isFinite(large)
            ? Optional.of(new BigDecimal(large))
            : number(kept);
    return back.filter(stored -> stored.compareTo(brief) == 0).isPresent() ? kept : null;
  }

  /**
   * Returns a Long if the decimal is a whole number that fits one, and otherwise a Double, as
   * SQLite's NUMERIC affinity does.
   */
  static Object asNumber(BigDecimal decimal) {
    return whole(decimal).map(Object.class::cast).orElseGet(decimal::doubleValue);
  }

  private @Nullable Double floating(Object value) {
    String text = value.toString().toLowerCase(Locale.ROOT);
    if (text.matches("[+-]?inf(inity)?")) {
      return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    } else if (!NUMBER.matcher(text).matches()) {
      return null;
    }
    double number = Double.parseDouble(text);
    return kind == Kind.REAL ? (float) number : number;
  }

  private @Nullable String moment(IsoTime time) {
    LocalDateTime utc = time.utc();
    if (utc.getYear() < 1 || utc.getYear() > 9999) {
      return null;
    } else if (kind == Kind.DATE) {
      return utc.toLocalTime().equals(LocalTime.MIDNIGHT) ? utc.toLocalDate().toString() : null;
    }
    return IsoTime.format(utc).replace('T', ' ') + (kind == Kind.TIMESTAMPTZ ? UTC : "");
  }

  /** Parses a time of day, up to and including 24:00:00. */
  static Optional<Long> microsOfDay(String text) {
    if (!TIME.matcher(text).matches()) {
      return Optional.empty();
    }
    return text.matches("24:00(:00([.]0+)?)?")
        ? Optional.of(TextValues.MICROS_PER_DAY)
        : IsoTime.parse("1970-01-01 " + text)
            .map(time -> time.local().toLocalTime().toNanoOfDay() / 1000);
  }
}
