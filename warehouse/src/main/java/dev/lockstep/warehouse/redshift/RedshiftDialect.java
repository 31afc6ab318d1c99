package dev.lockstep.warehouse.redshift;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.ValueLimit;
import dev.lockstep.memory.JdbcKinds;
import dev.lockstep.sql.base.BaseDialect;
import dev.lockstep.sql.jdbc.ResultRows;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Redshift's types and SQL. Its session has {@link RedshiftSession#SETTINGS}. */
final class RedshiftDialect extends BaseDialect {
  static final RedshiftDialect INSTANCE = new RedshiftDialect();

  /** The longest VARCHAR, in bytes. A VARCHAR without a length has 256. */
  private static final int TEXT_BYTES = 65_535;

  /** The most bytes whose hexadecimal digits fit a VARCHAR, as the row's digest needs. */
  private static final int BINARY_BYTES = 32_000;

  /** The length of a VARBYTE that is declared without one. */
  private static final int DEFAULT_BINARY_BYTES = 64_000;

  private static final int MAX_SCALE = 37;

  private static final Pattern DATE = Pattern.compile("(\\d{4,})-(\\d\\d)-(\\d\\d)( BC)?");

  private static final int NAME_BYTES = 127;

  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("oid", "tableoid", "xmin", "cmin", "xmax", "cmax", "ctid", "insertxid", "deletexid");

  private RedshiftDialect() {}

  @Override
  public String name() {
    return "redshift";
  }

  @Override
  public Set<Feature> features() {
    return Set.of(Feature.HASH_JOIN);
  }

  @Override
  protected int maxPrecision() {
    return ColumnType.MAX_PORTABLE_DIGITS;
  }

  @Override
  protected int unlimitedLength() {
    return TEXT_BYTES;
  }

  @Override
  protected String typeName(Kind kind) {
    return kind == Kind.BYTES ? "VARBYTE" : super.typeName(kind);
  }

  /** Times take no precision, and always have microseconds. */
  @Override
  public ColumnType type(Kind kind, int precision, int scale) {
    ColumnType standard = super.type(kind, precision, scale);
    return switch (standard.kind()) {
      case TEXT -> {
        int length = standard.precision() < TEXT_BYTES ? standard.precision() : 0;
        yield new ColumnType(
            Kind.TEXT, length, 0, name(), "VARCHAR(" + (length == 0 ? TEXT_BYTES : length) + ")");
      }
      case DECIMAL -> scale > MAX_SCALE ? type(Kind.TEXT) : standard;
      case TIME, TIMESTAMP, TIMESTAMPTZ ->
          new ColumnType(kind, ColumnType.MICROSECONDS, 0, name(), kind.name());
      default -> standard;
    };
  }

  /** Types such as SUPER, GEOMETRY and the intervals are read as text. */
  @Override
  protected ColumnType type(ResultSetMetaData metadata, int column) throws SQLException {
    String name = metadata.getColumnTypeName(column);
    Kind kind = JdbcKinds.of(metadata, column);
    int precision = metadata.getPrecision(column);
    if (name.matches("super|geo.*|hllsketch|interval.*|timetz") || kind == Kind.OTHER) {
      return new ColumnType(Kind.OTHER, 0, 0, name(), name.toUpperCase(Locale.ROOT));
    } else if (name.equals("bpchar")) {
      return new ColumnType(Kind.TEXT, precision, 0, name(), "CHAR(" + precision + ")");
    } else if (kind == Kind.BYTES
        && precision > DEFAULT_BINARY_BYTES
        && precision < Integer.MAX_VALUE) {
      // A cast to the default length would not keep these values.
      return type(kind, precision, 0);
    } else if (kind == Kind.DECIMAL && precision == 0) {
      return new ColumnType(kind, 0, 0, "", "NUMERIC");
    }
    return kind == Kind.TEXT || kind == Kind.DECIMAL
        ? type(kind, precision, metadata.getScale(column))
        : type(kind);
  }

  /**
   * The driver makes a LocalDate from a java.sql.Date, which moves a day that the JVM's zone or
   * calendar has skipped, and loses the era. So a date is read as text.
   */
  @Override
  protected ResultRows.ValueReader reader(ColumnType type) {
    if (type.kind() != Kind.DATE) {
      return super.reader(type);
    }
    return (result, column) -> {
      Matcher date = DATE.matcher(String.valueOf(result.getString(column)));
      if (!date.matches()) {
        return JdbcKinds.fetch(result, column, Kind.DATE);
      }
      int year = Integer.parseInt(date.group(1));
      return LocalDate.of(
          date.group(4) == null ? year : 1 - year,
          Integer.parseInt(date.group(2)),
          Integer.parseInt(date.group(3)));
    };
  }

  @Override
  public ColumnMapping mapping(ColumnType type) {
    ColumnMapping standard = super.mapping(type);
    return switch (type.kind()) {
      // A boolean cannot be cast to text, or text to a boolean.
      case BOOLEAN ->
          standard
              .withToText(
                  value ->
                      asText(
                          "CASE " + value + " WHEN TRUE THEN 'true' WHEN FALSE THEN 'false' END"))
              .withFromText(
                  text -> "CASE " + text + " WHEN 'true' THEN TRUE WHEN 'false' THEN FALSE END");
      case DECIMAL ->
          type.precision() == ColumnType.LONG_DIGITS + 1
              ? standard.withLimit(within64Bits(type.scale()))
              : standard;
      case TEXT, NESTED -> standard.withLimit(lengthLimit(TEXT_BYTES - 1, true));
      case BYTES -> standard.withLimit(lengthLimit(BINARY_BYTES, false));
      case OTHER ->
          switch (type.sqlName()) {
            case "SUPER" ->
                standard
                    .withToText(value -> "JSON_SERIALIZE(" + value + ")")
                    .withFromText(text -> "JSON_PARSE(" + text + ")");
            case "GEOMETRY", "GEOGRAPHY" ->
                standard.withToText(value -> "ST_AsEWKT(" + value + ")");
            default -> standard;
          };
      default -> standard;
    };
  }

  @Override
  public ColumnType withTryCast(ColumnType type) {
    return new ColumnType(
        type.kind(),
        type.precision(),
        type.scale(),
        type.engine(),
        type.sqlName(),
        type.element(),
        "TRY_CAST(" + ColumnType.VALUE + " AS " + type.sqlName() + ")");
  }

  /** A NUMERIC of 19 digits is stored in 64 bits, which do not hold all such numbers. */
  private static ValueLimit within64Bits(int scale) {
    BigDecimal most = BigDecimal.valueOf(Long.MAX_VALUE, scale);
    return new ValueLimit() {
      @Override
      public @Nullable String violation(byte[] value) {
        String text = new String(value, UTF_8);
        return text.matches("-?[0-9.]+") && new BigDecimal(text).abs().compareTo(most) > 0
            ? "which is beyond the %s that Redshift takes in 19 digits"
                .formatted(most.toPlainString())
            : null;
      }
    };
  }

  /** Redshift would cut spaces beyond the length, and ends a text at a NUL. */
  private static ValueLimit lengthLimit(int most, boolean isText) {
    return new ValueLimit() {
      @Override
      public @Nullable String violation(byte[] value) {
        if (value.length > most) {
          return "which is longer than the %s that Redshift takes"
              .formatted(Words.count(most, "byte"));
        }
        return isText && IntStream.range(0, value.length).anyMatch(at -> value[at] == 0)
            ? "with a NUL character, which Redshift's text cannot hold"
            : null;
      }
    };
  }

  /** A backslash escapes the next character in any literal. */
  @Override
  public String literal(String text) {
    return super.literal(text).replace("\\", "\\\\");
  }

  @Override
  public String storedName(String name) {
    return Words.cutToBytes(name, NAME_BYTES);
  }

  /** Even a quoted name is folded, but only in its ASCII letters. */
  @Override
  public String foldedName(String name) {
    StringBuilder folded = new StringBuilder();
    name.chars()
        .forEach(
            letter ->
                folded.append((char) (letter < 128 ? Character.toLowerCase(letter) : letter)));
    return folded.toString();
  }

  @Override
  public String columnName(String name) {
    String folded = foldedName(storedName(name));
    return SYSTEM_COLUMNS.contains(folded) ? folded + "_" : folded;
  }

  @Override
  public String differs(String left, String right) {
    return "(NOT COALESCE(%1$s = %2$s, %1$s IS NULL AND %2$s IS NULL))".formatted(left, right);
  }

  /**
   * {@code =} ignores spaces at the end, so they are closed by a mark. A mark there gets one too.
   */
  @Override
  public String exactText(String text) {
    return "COLLATE(CASE WHEN ASCII(RIGHT(%1$s, 1)) IN (1, 32) THEN %1$s || CHR(1) ELSE %1$s END, 'case_sensitive')"
        .formatted(text);
  }

  @Override
  public String bytewise(String text) {
    return asText(text);
  }

  /** A bare 1e300 is a NUMERIC, which has at most 38 digits. */
  @Override
  public String isFinite(String number) {
    return type(Kind.DOUBLE).cast(number) + " < " + type(Kind.DOUBLE).cast("'1e300'");
  }

  @Override
  public String joined(List<String> texts) {
    // A row's texts together can be longer than one VARCHAR.
    return joinedByConcat(Sql.each(texts, this::digest));
  }

  @Override
  protected String toHex(String bytes) {
    return "TO_HEX(" + bytes + ")";
  }

  @Override
  protected String fromHex(String digits) {
    return "FROM_HEX(" + digits + ")";
  }

  @Override
  public String digest(String text) {
    return "MD5(" + text + ")";
  }

  @Override
  public String sumOfHashes(String text) {
    return "SUM(CAST(STRTOL(LEFT(" + digest(text) + ", 15), 16) AS NUMERIC(38,0)))";
  }

  @Override
  public String matches(String text, String pattern) {
    return "(" + asText(text) + " ~ " + literal("^(" + pattern + ")$") + ")";
  }

  @Override
  public String regexpRemove(String text, String pattern) {
    return "REGEXP_REPLACE(" + text + ", " + pattern + ", '')";
  }

  @Override
  public Optional<String> remainder(String dividend, long divisor) {
    return Optional.of("(" + dividend + " % " + divisor + ")");
  }

  @Override
  public Optional<String> epochMicros(String time) {
    return Optional.of(
        "DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(" + time + " AS TIMESTAMP))");
  }
}
