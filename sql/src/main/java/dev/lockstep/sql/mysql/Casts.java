package dev.lockstep.sql.mysql;

import static dev.lockstep.types.ColumnType.VALUE;

import dev.lockstep.text.Sql;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The {@link ColumnType#casting castings} that give NULL for what a column would not store as it
 * is.
 */
final class Casts {
  private static final String WHOLE = "CAST(" + VALUE + " AS DECIMAL(65,0))";
  private static final String TEXT = "CAST(" + VALUE + " AS CHAR)";

  static final String YEAR =
      when(WHOLE + " BETWEEN 1901 AND 2155 OR " + WHOLE + " = 0", "CAST(" + WHOLE + " AS SIGNED)");

  static final String BYTES = roomy("CAST(" + VALUE + " AS BINARY)", "BINARY");

  /** MySQL's own JSON keeps a number as 64 bits, and would round a longer one. */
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
   * A scratch table's column is as long as its expression's type, and must hold stored keys too.
   */
  private static String roomy(String value, String type) {
    return "IF(TRUE, " + value + ", CAST(NULL AS " + type + "(65536)))";
  }

  static String integer(BigInteger least, BigInteger greatest) {
    return when(
        WHOLE + " BETWEEN " + least + " AND " + greatest,
        "CAST(" + WHOLE + (greatest.bitLength() < Long.SIZE ? " AS SIGNED)" : " AS UNSIGNED)"));
  }

  /** The widest decimal's last value is what a larger one is clamped to, so it cannot pass. */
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

  static String single(String value) {
    return when(
        "ABS(CAST(" + value + " AS DOUBLE)) <= " + (double) Float.MAX_VALUE,
        "CAST(" + value + " AS FLOAT)");
  }

  static String timestamp(int digits) {
    String time = "CAST(" + VALUE + " AS DATETIME(" + digits + "))";
    return when(time + " BETWEEN '1970-01-01 00:00:01' AND '2038-01-19 03:14:07.999999'", time);
  }

  /** Text of any length; a character that the collation's character set lacks becomes "?". */
  static String text(String collation) {
    return collated(roomy(TEXT, "CHAR"), collation);
  }

  /** CHAR forgets trailing spaces. */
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

  /** For a type whose name says how many bytes it holds. */
  static String large(String name, String casting) {
    if (name.startsWith("long")) {
      return casting;
    }
    return atMost(
        name.startsWith("tiny") ? 255 : name.startsWith("medium") ? 16_777_215 : 65_535, casting);
  }

  static String atMost(int bytes, String casting) {
    return when("LENGTH(" + casting + ") <= " + bytes, casting);
  }

  /** An enum or a set would take another case of a member, or its number, for the member. */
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
