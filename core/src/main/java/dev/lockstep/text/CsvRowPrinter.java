package dev.lockstep.text;

import static java.util.stream.Collectors.joining;

import dev.lockstep.RowReceiver;
import java.io.PrintWriter;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Prints rows as CSV: NULL is an empty field, and the empty string is two quotes. */
public final class CsvRowPrinter implements RowReceiver {
  private static final Pattern FORMULA = Pattern.compile("[\\t\\r]|[\\s\\h]*[=+\\-@＝＋－＠]");
  private static final Pattern NEGATIVE = Pattern.compile("(?i)-[0-9]*\\.?[0-9]+(e[-+]?[0-9]+)?");
  private static final Pattern MINUS_INFINITY = Pattern.compile("(?i)-inf(inity)?");
  private static final Pattern SPECIAL = Pattern.compile("[\",;\\t\\r\\n]");

  private final PrintWriter out;
  private List<Content> contents = List.of();

  public CsvRowPrinter(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void columns(String table, List<String> names, List<Content> contents) {
    this.contents = contents;
    out.print(names.stream().map(CsvRowPrinter::text).collect(joining(",", "", "\n")));
  }

  @Override
  public void row(List<@Nullable String> values) {
    StringJoiner line = new StringJoiner(",", "", "\n");
    for (int i = 0; i < values.size(); i++) {
      String value = values.get(i);
      line.add(value == null ? "" : isNegativeNumber(value, contents.get(i)) ? value : text(value));
    }
    out.print(line);
  }

  /**
   * A spreadsheet does not run a plain negative number as a formula, so it needs no leading quote.
   * The column's type does not matter, because a number that is too wide for the destination's
   * decimals is stored as text.
   */
  private static boolean isNegativeNumber(String value, Content content) {
    return NEGATIVE.matcher(value).matches()
        || (content == Content.NUMBER && MINUS_INFINITY.matcher(value).matches());
  }

  /** Puts a single quote before a value that a spreadsheet would otherwise run as a formula. */
  private static String text(String value) {
    return quoted(FORMULA.matcher(value).lookingAt() ? "'" + value : value);
  }

  private static String quoted(String value) {
    return value.isEmpty() || SPECIAL.matcher(value).find()
        ? '"' + value.replace("\"", "\"\"") + '"'
        : value;
  }
}
