package dev.lockstep.sql.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.text.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A column of a table's key, which turns a logged value into an SQL literal. Immutable. */
final class KeyColumn {
  private static final Pattern DECLARED = Pattern.compile("([a-z0-9]*)(\\([\\d,]+\\))?(?s:.*)");
  private static final Pattern MEMBER = Pattern.compile("'((?:[^']|'')*+)'");

  private final int place;
  private final String declared;
  private final String charset;
  private final String type;

  /** The part of the type that is in parentheses, with them. */
  private final String size;

  private final List<String> members = new ArrayList<>();

  /**
   * Describes a column as SHOW COLUMNS does.
   *
   * @param place its place in the table, from 0
   * @param charset empty unless it holds text
   */
  KeyColumn(int place, String declared, String charset) {
    Matcher parts = DECLARED.matcher(declared);
    this.place = place;
    this.declared = declared;
    this.charset = charset;
    this.type = parts.matches() ? parts.group(1) : "";
    this.size = parts.group(2) == null ? "" : parts.group(2);
    // An invalid value is stored as member 0, which reads as an empty text.
    members.add("");
    MEMBER.matcher(declared).results().forEach(m -> members.add(m.group(1).replace("''", "'")));
  }

  static KeyColumn fromJson(Json json) {
    return new KeyColumn((int) json.number("place"), json.text("type"), json.text("charset"));
  }

  Json toJson() {
    return new Json().put("place", place).put("type", declared).put("charset", charset);
  }

  int place() {
    return place;
  }

  boolean isDecodable() {
    return loggedType() >= 0;
  }

  /** Returns the type that the log must show for the column, or -1 if there is no decoder. */
  int loggedType() {
    if (declared.contains("COMPRESSED") || declared.contains("mariadb-5.3")) {
      return -1;
    }
    return switch (type) {
      case "tinyint" -> LoggedColumn.TINY;
      case "smallint" -> LoggedColumn.SHORT;
      case "mediumint" -> LoggedColumn.INT24;
      case "int" -> LoggedColumn.LONG;
      case "bigint" -> LoggedColumn.LONGLONG;
      case "decimal" -> LoggedColumn.DECIMAL;
      case "year" -> size.equals("(2)") ? -1 : LoggedColumn.YEAR;
      case "date" -> LoggedColumn.DATE;
      case "time" -> LoggedColumn.TIME;
      case "datetime" -> LoggedColumn.DATETIME;
      case "timestamp" -> LoggedColumn.TIMESTAMP;
      case "char", "binary", "uuid" -> LoggedColumn.STRING;
      case "varchar", "varbinary" -> LoggedColumn.VARCHAR;
      case "tinytext", "text", "mediumtext", "longtext" -> LoggedColumn.BLOB;
      case "tinyblob", "blob", "mediumblob", "longblob" -> LoggedColumn.BLOB;
      // The catalog shows some characters of a member as "?", and escapes others.
      case "enum" -> declared.contains("?") || declared.contains("\\") ? -1 : LoggedColumn.ENUM;
      default -> -1;
    };
  }

  /** Returns a literal that the column's index can be searched for. */
  String literal(LoggedColumn logged, byte[] value) {
    Bytes bytes = new Bytes(value);
    return switch (logged.type()) {
      case LoggedColumn.STRING, LoggedColumn.VARCHAR, LoggedColumn.BLOB -> string(logged, value);
      case LoggedColumn.ENUM ->
          "_utf8mb4 " + hex(members.get((int) bytes.littleEndian(value.length)).getBytes(UTF_8));
      case LoggedColumn.DECIMAL -> LoggedValues.decimal(logged, value);
      case LoggedColumn.YEAR -> value[0] == 0 ? "0" : Integer.toString(1900 + bytes.oneByte());
      case LoggedColumn.DATE -> "'" + LoggedValues.date(bytes) + "'";
      case LoggedColumn.TIME -> "'" + LoggedValues.time(logged, bytes) + "'";
      case LoggedColumn.DATETIME -> "'" + LoggedValues.datetime(logged, bytes) + "'";
      case LoggedColumn.TIMESTAMP -> "'" + LoggedValues.timestamp(logged, bytes) + "'";
      default -> integer(bytes.littleEndian(value.length), Long.SIZE - 8 * value.length);
    };
  }

  private String integer(long bits, int unused) {
    return declared.contains("unsigned")
        ? Long.toUnsignedString(bits)
        : Long.toString(bits << unused >> unused);
  }

  /** Text stays in its own bytes, so that only the server needs to know the character set. */
  private String string(LoggedColumn logged, byte[] value) {
    if (!charset.isEmpty()) {
      return "_" + charset + " " + hex(value);
    }
    // The log leaves out the zeros that end a value of fixed length.
    return hex(logged.type() == LoggedColumn.STRING ? Arrays.copyOf(value, logged.size()) : value);
  }

  private static String hex(byte[] value) {
    return "x'" + HexFormat.of().formatHex(value) + "'";
  }

  /** Converts an expression that holds the result of {@link #literal} to the column's type. */
  String typed(String value) {
    String target =
        switch (type) {
          case "date", "time", "datetime", "decimal", "uuid" -> type + size;
          case "timestamp" -> "datetime" + size;
          case "bigint" -> declared.contains("unsigned") ? "unsigned" : "signed";
          default -> "";
        };
    return target.isEmpty() ? value : "CAST(" + value + " AS " + target + ")";
  }
}
