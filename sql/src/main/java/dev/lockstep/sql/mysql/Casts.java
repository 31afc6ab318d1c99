package dev.lockstep.sql.mysql;

import static dev.lockstep.types.ColumnType.VALUE;

import dev.lockstep.text.Sql;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * SQL templates for {@link ColumnType#castTemplate}. Most give NULL for a value that a column of
 * the type would clamp or otherwise alter.
 */
final class Casts {
  private static final String AS_INTEGER = "CAST(" + VALUE + " AS DECIMAL(65,0))";
  private static final String TEXT = "CAST(" + VALUE + " AS CHAR)";

  static final String YEAR =
      when(
          AS_INTEGER + " BETWEEN 1901 AND 2155 OR " + AS_INTEGER + " = 0",
          "CAST(" + AS_INTEGER + " AS SIGNED)");

  static final String BYTES = widened("CAST(" + VALUE + " AS BINARY)", "BINARY");

  /**
   * Gives NULL for JSON with a long number, because MySQL's JSON type rounds numbers to 64 bits.
   */
  static final String JSON =
      when(
          "REGEXP_REPLACE("
              + TEXT
              + ", '\"([^\"\\\\\\\\]++|\\\\\\\\.)*+\"', '') NOT REGEXP '[0-9]{20}|(?=[0-9]*[.])[0-9.]{17}'",
          "CAST(" + VALUE + " AS JSON)");

  private static final Pattern MEMBER = Pattern.compile("'(?:[^']|'')*+'");

  private Casts() {}

  static String when(String condition, String value) {
    return "(CASE WHEN " + condition + " THEN " + value + " END)";
  }

  /**
   * Widens an expression's declared length. A temporary table's column takes its length from the
   * expression, and must also be able to hold keys from the destination table.
   */
  private static String widened(String value, String type) {
    return "IF(TRUE, " + value + ", CAST(NULL AS " + type + "(65536)))";
  }

  static String integer(BigInteger least, BigInteger greatest) {
    return when(
        AS_INTEGER + " BETWEEN " + least + " AND " + greatest,
        "CAST("
            + AS_INTEGER
            + (greatest.bitLength() < Long.SIZE ? " AS SIGNED)" : " AS UNSIGNED)"));
  }

  /** At precision 65 the maximum itself is rejected, because larger values are clamped to it. */
  static String decimal(int precision, int scale, boolean unsigned) {
    String wide = "CAST(" + VALUE + " AS DECIMAL(65," + scale + "))";
    String last =
        new BigDecimal(new BigInteger("9".repeat(Math.max(1, precision))), scale).toPlainString();
    return when(
        (unsigned ? wide + " >= 0 AND " : "")
            + "ABS("
            + wide
            + ")"
            + (precision < 65 ? " <= " : " < ")
            + last,
        "CAST(" + VALUE + " AS DECIMAL(" + Math.min(precision, 65) + "," + scale + "))");
  }

  static String toFloat(String value) {
    return when(
        "ABS(CAST(" + value + " AS DOUBLE)) <= " + (double) Float.MAX_VALUE,
        "CAST(" + value + " AS FLOAT)");
  }

  static String timestamp(int digits) {
    String time = "CAST(" + VALUE + " AS DATETIME(" + digits + "))";
    return when(time + " BETWEEN '1970-01-01 00:00:01' AND '2038-01-19 03:14:07.999999'", time);
  }

  /**
   * Casts to text of any length. A character that the collation's character set lacks becomes "?".
   */
  static String text(String collation) {
    return collated(widened(TEXT, "CHAR"), collation);
  }

  /** Casts to CHAR or VARCHAR. A CHAR column drops trailing spaces, so its cast does too. */
  static String characters(String name, int length, String collation) {
    String cut = "CAST(" + VALUE + " AS CHAR(" + length + "))";
    return collated(name.equals("char") ? "RTRIM(" + cut + ")" : cut, collation);
  }

  private static String collated(String text, String collation) {
    return collation.isEmpty()
        ? text
        : "(CONVERT(%s USING %s) COLLATE %s)".formatted(text, characterSet(collation), collation);
  }

  static String characterSet(String collation) {
    return collation.replaceFirst("_.*", "");
  }

  /** Adds the byte limit of a TEXT or BLOB type, which depends on its prefix, such as "tiny". */
  static String withByteLimit(String name, String casting) {
    if (name.startsWith("long")) {
      return casting;
    }
    return atMost(
        name.startsWith("tiny") ? 255 : name.startsWith("medium") ? 16_777_215 : 65_535, casting);
  }

  static String atMost(int bytes, String casting) {
    return when("LENGTH(" + casting + ") <= " + bytes, casting);
  }

  /**
   * Casts to an ENUM or SET by exact match. The server would also accept a member in another letter
   * case, or its ordinal number.
   */
  static String members(String name, String list) {
    List<String> members = MEMBER.matcher(list).results().map(MatchResult::group).toList();
    String fits =
        name.equals("enum")
            ? TEXT + " IN (" + String.join(", ", members) + ")"
            : "%s = CONCAT_WS(',', %s)"
                .formatted(
                    TEXT,
                    Sql.list(
                        members,
                        member -> when("FIND_IN_SET(" + member + ", " + TEXT + ")", member)));
    return when(fits, text(""));
  }
}
