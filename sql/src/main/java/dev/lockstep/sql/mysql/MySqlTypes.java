package dev.lockstep.sql.mysql;

import static dev.lockstep.types.ColumnType.VALUE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Maps MySQL's types to kinds and casts. The server's own CAST clamps a value to the type's range,
 * so these casts give NULL instead. Types that should not be recreated in a destination, such as
 * ENUM and YEAR, have an empty engine name, so a standard type is used for them.
 *
 * @param collation the collation that compares by code point and does not ignore trailing spaces
 */
record MySqlTypes(String collation) {
  static final String ENGINE = "mysql";

  /** The prefix of the comments that Lockstep puts on tables and columns. */
  static final String COMMENT_PREFIX = "lockstep:";

  static final int BYTES_PER_CHARACTER = 4;

  private static final int MAX_PRECISION = 65;
  private static final int MAX_SCALE = 30;
  private static final int MAX_VARCHAR_LENGTH = 4000;

  /**
   * The kinds that have no suitable MySQL type. They use these types, with a column comment that
   * names the kind.
   */
  private static final Map<Kind, String> EMULATED_TYPES =
      Map.of(
          Kind.BOOLEAN,
          "tinyint(1)",
          Kind.TIMESTAMPTZ,
          "datetime(6)",
          Kind.UUID,
          "char(36)",
          Kind.JSON,
          "longtext");

  private static final Pattern DECLARED =
      Pattern.compile("([a-z0-9]+)(?:\\((\\d+)(?:,(\\d+))?\\))?(.*)", Pattern.DOTALL);

  /** The type that Lockstep creates for a kind. */
  ColumnType of(Kind kind, int precision, int scale) {
    boolean fits = precision > 0 && precision <= MAX_PRECISION && scale <= MAX_SCALE;
    return switch (kind) {
      case BOOLEAN, TIMESTAMPTZ, UUID, JSON -> emulated(kind);
      case SMALLINT, BIGINT, DOUBLE, DATE -> parse(kind.name().toLowerCase(Locale.ROOT));
      case INTEGER -> parse("int");
      case DECIMAL -> parse(fits ? "decimal(" + precision + "," + scale + ")" : "longtext");
      case REAL -> parse("float");
      case TEXT ->
          parse(
              precision > 0 && precision <= MAX_VARCHAR_LENGTH
                  ? "varchar(" + precision + ")"
                  : "longtext");
      case BYTES -> parse("longblob");
      case TIME -> parse("time(6)");
      case TIMESTAMP -> parse("datetime(6)");
      case INTERVAL, NESTED, OTHER -> parse("longtext");
    };
  }

  private ColumnType emulated(Kind kind) {
    ColumnType plain = parse(requireNonNull(EMULATED_TYPES.get(kind)));
    String casting =
        switch (kind) {
          case BOOLEAN -> Casts.integer(BigInteger.ZERO, BigInteger.ONE);
          case UUID -> "CAST(" + VALUE + " AS CHAR(36))";
          default -> plain.cast(VALUE);
        };
    return new ColumnType(
        kind,
        ColumnType.defaultPrecision(kind),
        0,
        ENGINE,
        plain + " COMMENT '" + comment(kind) + "'",
        null,
        casting);
  }

  private static String comment(Kind kind) {
    return COMMENT_PREFIX + kind.name().toLowerCase(Locale.ROOT);
  }

  /**
   * Parses a table column's type from its declaration, collation (empty unless it is text) and
   * comment.
   */
  ColumnType parse(String declared, String collated, String comment) {
    boolean own = collated.isEmpty() || collated.equals(collation);
    return EMULATED_TYPES.keySet().stream()
        .filter(
            kind ->
                own && comment.equals(comment(kind)) && declared.equals(EMULATED_TYPES.get(kind)))
        .findFirst()
        .map(this::emulated)
        .orElseGet(() -> parse(declared, own ? "" : collated));
  }

  ColumnType parse(String declared) {
    return parse(declared, "");
  }

  private static ColumnType parse(String declared, String collated) {
    Matcher parts = DECLARED.matcher(declared);
    if (!parts.matches()) {
      return nonPortable(Kind.OTHER, 0, declared, Casts.text(""));
    }
    String name = parts.group(1);
    int size = Integer.parseInt(requireNonNullElse(parts.group(2), "0"));
    int scale = Integer.parseInt(requireNonNullElse(parts.group(3), "0"));
    String sized = name + (size == 0 ? "" : "(" + size + ")");
    boolean unsigned = parts.group(4).contains("unsigned");
    return switch (name) {
      case "tinyint" -> integer(size == 1 ? sized : name, 8, unsigned);
      case "smallint" -> integer(name, 16, unsigned);
      case "mediumint" -> integer(name, 24, unsigned);
      case "int", "integer" -> integer("int", 32, unsigned);
      case "bigint" -> integer(name, 64, unsigned);
      case "bit" -> bits(size);
      case "year" -> nonPortable(Kind.SMALLINT, 0, name, Casts.YEAR);
      case "decimal" ->
          new ColumnType(
              Kind.DECIMAL,
              size,
              scale,
              ENGINE,
              "decimal(" + size + "," + scale + ")" + (unsigned ? " unsigned" : ""),
              null,
              Casts.decimal(size, scale, unsigned));
      case "float", "double" ->
          floating(name, declared, size == 0 ? VALUE : Casts.decimal(size, scale, unsigned));
      case "date" -> plain(Kind.DATE, 0, name, null);
      case "time" -> plain(Kind.TIME, size, sized, null);
      case "datetime" -> plain(Kind.TIMESTAMP, size, sized, null);
      case "timestamp" -> plain(Kind.TIMESTAMPTZ, size, sized, Casts.timestamp(size));
      case "char", "varchar" ->
          text(size, name + "(" + size + ")", collated, Casts.characters(name, size, collated));
      case "tinytext", "text", "mediumtext", "longtext" ->
          text(0, name, collated, Casts.withByteLimit(name, Casts.text(collated)));
      case "enum", "set" ->
          nonPortable(Kind.TEXT, 0, declared, Casts.members(name, parts.group(4)));
      case "binary" -> plain(Kind.BYTES, size, sized, null);
      case "varbinary" ->
          plain(Kind.BYTES, size, name + "(" + size + ")", Casts.atMost(size, Casts.BYTES));
      case "tinyblob", "blob", "mediumblob", "longblob" ->
          plain(Kind.BYTES, 0, name, Casts.withByteLimit(name, Casts.BYTES));
      case "json" -> plain(Kind.JSON, 0, name, Casts.JSON);
      case "uuid" -> nonPortable(Kind.UUID, 0, name, null);
      case "inet4", "inet6" -> nonPortable(Kind.OTHER, 0, name, null);
      case "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geometrycollection",
          "geomcollection",
          "vector" ->
          nonPortable(Kind.BYTES, 0, name, Casts.BYTES);
      default -> nonPortable(Kind.OTHER, 0, declared, Casts.text(""));
    };
  }

  private static ColumnType plain(
      Kind kind, int precision, String spelling, @Nullable String casting) {
    return new ColumnType(kind, precision, 0, ENGINE, spelling, null, casting);
  }

  private static ColumnType nonPortable(
      Kind kind, int precision, String spelling, @Nullable String casting) {
    return new ColumnType(kind, precision, 0, "", spelling, null, casting);
  }

  private static ColumnType text(int length, String spelling, String collated, String casting) {
    return plain(
        Kind.TEXT,
        length,
        collated.isEmpty() ? spelling : spelling + " COLLATE " + collated,
        casting);
  }

  /** Returns an integer type with the narrowest kind that holds its range. */
  private static ColumnType integer(String name, int bits, boolean unsigned) {
    int needed = unsigned ? bits + 1 : bits;
    Kind kind =
        needed <= 16
            ? Kind.SMALLINT
            : needed <= 32 ? Kind.INTEGER : needed <= 64 ? Kind.BIGINT : Kind.DECIMAL;
    BigInteger end = BigInteger.ONE.shiftLeft(needed - 1);
    return plain(
        kind,
        kind == Kind.DECIMAL ? end.toString().length() : 0,
        name + (unsigned ? " unsigned" : ""),
        Casts.integer(unsigned ? BigInteger.ZERO : end.negate(), end.subtract(BigInteger.ONE)));
  }

  private static ColumnType bits(int bits) {
    ColumnType number = integer("", bits, true);
    return nonPortable(
        bits == 1 ? Kind.BOOLEAN : number.kind(),
        number.precision(),
        "bit(" + bits + ")",
        number.castTemplate());
  }

  private static ColumnType floating(String name, String declared, String rounded) {
    Kind kind = name.equals("float") ? Kind.REAL : Kind.DOUBLE;
    String casting = kind == Kind.REAL ? Casts.toFloat(rounded) : "CAST(" + rounded + " AS DOUBLE)";
    return declared.equals(name)
        ? plain(kind, 0, name, casting)
        : nonPortable(kind, 0, declared, casting);
  }

  /** Returns true for BIT, whose values are numbers but arrive as bytes. */
  static boolean isBits(ColumnType type) {
    return type.sqlName().startsWith("bit(");
  }

  /**
   * Returns a type's explicit collation, or "" for Lockstep's default and for types other than
   * text.
   */
  static String collationOf(ColumnType type) {
    int at = type.engine().isEmpty() ? -1 : type.sqlName().indexOf(" COLLATE ");
    return at < 0 ? "" : type.sqlName().substring(at + " COLLATE ".length());
  }

  /**
   * Returns the type for a column definition. A TIMESTAMP is declared NULL, because older servers
   * would otherwise add {@code ON UPDATE CURRENT_TIMESTAMP}.
   */
  String declaration(ColumnType type) {
    if (type.sqlName().matches("(var)?char.*|\\w*text.*") && collationOf(type).isEmpty()) {
      return type.sqlName().replaceFirst("^\\S+", "$0 COLLATE " + collation);
    }
    return type + (type.sqlName().startsWith("timestamp") ? " NULL" : "");
  }
}
