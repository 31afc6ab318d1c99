package dev.lockstep.sql.jdbc;

import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Errors;
import dev.lockstep.types.ColumnType;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The dialect for an unknown database: SQL-92, with JDBC escapes for dates and times. */
final class GenericDialect extends ReadOnlyDialect {
  static final String NAME = "jdbc";

  /** The type name given to all text types that {@code =} can compare, unlike large objects. */
  static final String SHORT_TEXT = "VARCHAR";

  /** The most values in an IN list. This is Oracle's limit, the lowest known. */
  private static final int MAX_IN_LIST = 1000;

  /**
   * Literals that mean the same in any character set, and under any rule for backslashes or empty
   * strings.
   */
  private static final Pattern PLAIN = Pattern.compile("'[\\w .,:/@#+-]{1,255}'");

  private static final DateTimeFormatter SPACED =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.MICRO_OF_SECOND, 0, ColumnType.MICROSECONDS, true)
          .toFormatter(Locale.ROOT);

  private final String quoteMark;

  /**
   * Creates a dialect with this identifier quote, which is blank if the database cannot quote
   * names.
   */
  GenericDialect(String quoteMark) {
    super(MAX_IN_LIST);
    this.quoteMark = quoteMark.strip();
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String quote(String name) {
    if (!quoteMark.isEmpty()) {
      return quoteMark + name.replace(quoteMark, quoteMark + quoteMark) + quoteMark;
    } else if (!name.matches("\\p{L}[\\p{L}\\w]*")) {
      throw Errors.refused(
          "The driver cannot quote names, and \"%s\" needs it. Rename it in a view.", name);
    }
    return name;
  }

  /** Omits AS, which Oracle does not accept before a table alias. */
  @Override
  public String aliased(String relation, String alias) {
    return relation + " " + alias;
  }

  @Override
  protected Optional<String> lookupLiteral(String literal, ColumnType type) {
    return Optional.of(literal)
        .filter(text -> type.sqlName().equals(SHORT_TEXT) && PLAIN.matcher(text).matches());
  }

  /** Excludes text and floats, because standard SQL can neither parse a time nor detect NaN. */
  @Override
  public boolean canBeCursor(ColumnType type) {
    return type.kind().isExactNumber() || type.kind().isDateOrTimestamp();
  }

  /** There is no portable syntax: some databases have MOD, and others only the % operator. */
  @Override
  public Optional<String> remainder(String dividend, long divisor) {
    return Optional.empty();
  }

  @Override
  public String cursorLiteral(CursorValue value) {
    if (!(value instanceof CursorValue.Temporal moment)) {
      return "(" + value + ")";
    }
    return switch (moment.kind()) {
      case DATE -> "{d '" + moment + "'}";
      case TIMESTAMP -> "{ts '" + SPACED.format(moment.time()) + "'}";
      default -> "TIMESTAMP '" + SPACED.format(moment.time()) + "+00:00'";
    };
  }
}
