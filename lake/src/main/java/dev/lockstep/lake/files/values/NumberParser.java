package dev.lockstep.lake.files.values;

import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.pipeline.Option;
import dev.lockstep.types.ColumnType;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses numbers as people write them. The regular expressions must work in both Java and DuckDB.
 *
 * @param mark null unless decimal_mark is set
 */
public record NumberParser(@Nullable Convention mark) implements ValueParser {
  /** The {@link #PLAIN} numbers that have no point. */
  static final String WHOLE = "0|-?[1-9][0-9]*";

  /** No leading zero, plus sign or exponent. */
  static final String PLAIN = WHOLE + "|-?(0|[1-9][0-9]*)[.][0-9]+";

  /** Numbers such as 1.234, whose point could be a thousands separator. */
  static final String AMBIGUOUS = "-?[1-9][0-9]{0,2}[.][0-9]{3}";

  /**
   * Phone numbers, lot numbers, IP addresses, footnotes, and long ids that Excel shortened. These
   * count as numbers only in a column that is known to be numeric.
   */
  static final String CODES =
      "[+][0-9 ]+|[0-9]+[eE][0-9]+|[0-9]+( [0-9]{3})+|[0-9]+([.][12][0-9]{2}){3}|[0-9]+-|[(][0-9]+[)]"
          + "|[1-9]([.,][0-9]{1,5})?E[+][12][0-9]";

  /** Indian grouping puts the digits above the thousands in pairs, as in 1,23,456. */
  private static final String LAKHS = "[1-9][0-9]?(?:,[0-9]{2}){1,12},[0-9]{3}";

  /** A number as East Asian keyboards type it. */
  private static final Pattern FULL_WIDTH = Pattern.compile("[-－]?[０-９][０-９．，.,]*");

  private static final Pattern WITH_POINT = numberPattern('.', ',');
  private static final Pattern WITH_COMMA = numberPattern(',', '.');
  private static final Pattern CODE = Pattern.compile(CODES);
  private static final int LONGEST_CODE = 100;

  /** Some countries put letters before the dollar's sign, as in R$ and US$. */
  private static final String SIGN = "(?:[A-Z]{1,2}[$]|\\p{Sc})";

  private static final String GAP = "[ \u00A0\u202F]?";

  /** A currency's sign before a number or after it, within any minus or brackets. */
  private static final Pattern CURRENCY =
      Pattern.compile("^[-+−(]?(" + SIGN + GAP + ")|(" + GAP + SIGN + ")[-)]?$");

  /**
   * A regular expression for every number format. It also matches a few texts that are not numbers.
   */
  static final String ANY =
      "(?:[-+−(]?%1$s%2$s)?(?:%3$s|%4$s)[)]?|[(]?(?:%3$s|%4$s)%2$s%1$s[-)]?|%5$s"
          .formatted(SIGN, GAP, WITH_POINT, WITH_COMMA, FULL_WIDTH);

  static final Pattern EXPONENT = Pattern.compile("[0-9][eE][-+]?[0-9]");

  private static Pattern numberPattern(char mark, char group) {
    String whole =
        "(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:["
            + group
            + " '’\u00A0\u202F][0-9]{3}){1,12}"
            + (group == ',' ? "|" + LAKHS : "")
            + ")";
    String fraction = "[" + mark + "][0-9]+";
    String digits = "(?:" + whole + "(?:" + fraction + ")?|" + fraction + ")";
    return Pattern.compile(
        "[-+−]?" + digits + "(?:[eE][-+]?[0-9]{1,3})?|" + digits + "-|[(]" + digits + "[)]");
  }

  public static boolean looksLikeNumber(String text) {
    String number = withoutCurrency(toHalfWidth(text));
    return WITH_POINT.matcher(number).matches() || WITH_COMMA.matcher(number).matches();
  }

  /** The currency sign that a number is written with; empty if it has none. */
  static String currency(String text) {
    if (!hasCurrencySign(text)) {
      return "";
    }
    Matcher sign = CURRENCY.matcher(text);
    return sign.find()
        ? new Cell(sign.group(sign.group(1) == null ? 2 : 1), Cell.Type.STRING).trimmed()
        : "";
  }

  /** A quick test that avoids the regular expression for most values. */
  private static boolean hasCurrencySign(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (Character.getType(text.charAt(at)) == Character.CURRENCY_SYMBOL) {
        return true;
      }
    }
    return false;
  }

  private static String toHalfWidth(String text) {
    return !text.isEmpty()
            && text.charAt(text.length() - 1) >= '０'
            && FULL_WIDTH.matcher(text).matches()
        ? Normalizer.normalize(text, Normalizer.Form.NFKC)
        : text;
  }

  private static String withoutCurrency(String text) {
    String sign = currency(text);
    return sign.isEmpty() ? text : text.replaceFirst(GAP + Pattern.quote(sign) + GAP, "");
  }

  /** A spreadsheet shows a long id as 4.00638E+12, and saves it so, without its last digits. */
  static boolean hasExponent(Cell cell) {
    return cell.type() != Cell.Type.NUMBER
        && !isWhole(cell.text())
        && EXPONENT.matcher(cell.text()).find();
  }

  static boolean isCode(Cell cell) {
    String text = cell.trimmed();
    return cell.type() != Cell.Type.NUMBER
        && !isWhole(text)
        && text.length() < LONGEST_CODE
        && CODE.matcher(text).matches();
  }

  /**
   * Whether it is a positive integer in plain digits. This avoids the regular expressions for the
   * most common values.
   */
  static boolean isWhole(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (text.charAt(at) < (at == 0 ? '1' : '0') || text.charAt(at) > '9') {
        return false;
      }
    }
    return !text.isEmpty();
  }

  @Override
  public Option option() {
    return Option.DECIMAL_MARK;
  }

  @Override
  public List<Convention> conventions() {
    return mark == null ? List.of(Convention.POINT, Convention.COMMA) : List.of(mark);
  }

  @Override
  public @Nullable String normalize(Cell cell, Convention convention) {
    if (isWhole(cell.trimmed())) {
      return cell.trimmed();
    }
    String text = withoutCurrency(toHalfWidth(cell.trimmed()));
    boolean point = convention == Convention.POINT || cell.type() == Cell.Type.NUMBER;
    if (!(point ? WITH_POINT : WITH_COMMA).matcher(text).matches()) {
      return null;
    }
    boolean negative = "-−(".indexOf(text.charAt(0)) >= 0 || text.endsWith("-");
    StringBuilder plain = new StringBuilder(negative ? "-" : "");
    int start = plain.length();
    for (int at = 0; at < text.length(); at++) {
      char next = text.charAt(at);
      if (next >= '0' && next <= '9') {
        plain.append(next);
      } else if (next == (point ? '.' : ',')) {
        plain.append(plain.length() == start ? "0." : ".");
      } else if (next == 'e' || next == 'E') {
        return withoutExponent(plain + text.substring(at));
      }
    }
    return "-0".contentEquals(plain) ? "0" : plain.toString();
  }

  /** Expands an exponent, unless the number is too large or too small for a decimal. */
  private static String withoutExponent(String number) {
    if (number.length() > LONGEST_CODE) {
      return number;
    }
    BigDecimal value = new BigDecimal(number).stripTrailingZeros();
    return Math.abs(value.scale()) > ColumnType.MAX_PORTABLE_DIGITS
        ? value.toString()
        : value.toPlainString();
  }

  @Override
  public boolean isUnambiguous(Cell cell) {
    return cell.type() == Cell.Type.NUMBER;
  }

  /**
   * Prices do not have three decimal places, so $1,234 is whole dollars and 1.234 € is ambiguous.
   */
  @Override
  public boolean defaultApplies(Cell cell, RowFile file, ColumnFacts column) {
    String sign = currency(cell.trimmed());
    boolean comma = cell.text().indexOf(',') >= 0;
    return sign.isEmpty()
        ? !comma && file.impliesDecimalPoint() && column.allowsDefaultPoint()
        : comma && sign.matches("[$£¥₹]|US[$]");
  }

  @Override
  public Optional<Convention> configured() {
    return Optional.ofNullable(mark);
  }

  @Override
  public String suggestedOptions(Cell cell) {
    return "\".\" or \",\"";
  }
}
