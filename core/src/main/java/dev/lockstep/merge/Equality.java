package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Defines when two values are equal: by their type and exactly, never by a collation. Outside keys
 * NULL equals NULL, and NaN equals NaN in the engines that have it.
 */
public record Equality(Dialect dialect) {
  /** Whether values that are equal here are also equal by the engine's own =. */
  public static boolean isPlain(Column column) {
    Kind kind = column.type().kind();
    return (kind.isExactNumber()
            || kind.isDateOrTimestamp()
            || kind == Kind.TEXT
            || kind == Kind.UUID)
        && !column.is(Column.Trait.PADDED)
        && !column.is(Column.Trait.CASE_INSENSITIVE)
        && !column.is(Column.Trait.NORMALIZED_JSON);
  }

  /**
   * Returns an expression for the column that is equal only for the same value, also in GROUP BY.
   */
  public String exact(String alias, Column column) {
    return exactValue(dialect.of(alias, column), column);
  }

  private String exactValue(String value, Column column) {
    return exactWithPadding(
        column.is(Column.Trait.PADDED) ? dialect.trimmedAtEnd(value, "' '") : value, column);
  }

  /**
   * Like {@link #exactValue}, but trailing spaces count. A row that differs only in its padding is
   * still matched by its key, and is then seen as changed.
   */
  private String exactWithPadding(String value, Column column) {
    Optional<String> parsed =
        column.is(Column.Trait.NORMALIZED_JSON) ? dialect.parsedJson(value) : Optional.empty();
    String text = column.is(Column.Trait.CASE_INSENSITIVE) ? "lower(" + value + ")" : value;
    Kind kind = column.type().kind();
    if (kind.hasLooseEquality() || column.is(Column.Trait.COLLATED)) {
      return parsed.orElse(
          dialect.exactText(dialect.bytewise(dialect.asText(text, column.type()))));
    }
    return parsed.orElse(kind == Kind.TEXT ? dialect.exactText(text) : text);
  }

  public String exact(String alias, List<Column> columns) {
    return Sql.list(columns, column -> exact(alias, column));
  }

  /** Returns a PARTITION BY list that groups the rows which are equal in these columns. */
  public String partition(String alias, List<Column> columns) {
    return Sql.list(columns, column -> brief(dialect.of(alias, column), column));
  }

  String brief(String value, Column column) {
    return dialect.indexable(exactValue(value, column), column.type());
  }

  /**
   * Returns an expression that sorts a version column the same way in every locale. Text that is
   * not a date or time sorts first by its length before any decimal point, so that 9 comes before
   * 10.
   */
  public String ordered(String alias, Column column) {
    String value = dialect.of(alias, column);
    if (column.type().kind() != Kind.TEXT) {
      return dialect.sortable(value, column.type());
    }
    String text = dialect.asText(value);
    String length = dialect.asText("length(" + dialect.substringBefore(text, "'.'") + ")");
    String rank =
        "CASE WHEN %s THEN '' ELSE lpad(%s, 9, '0') END"
            .formatted(dialect.matches(text, IsoTime.DATE_PATTERN + ".*"), length);
    return dialect.bytewise("(" + dialect.concat(List.of(rank, text)) + ")");
  }

  public String sameKey(String left, String right, List<Column> key) {
    List<String> conditions = new ArrayList<>();
    for (Column column : key) {
      if (column.is(Column.Trait.COLLATED) || column.type().kind() == Kind.OTHER) {
        // The plain comparison is less exact, but lets the engine use the column's index.
        conditions.add(dialect.of(left, column) + " = " + dialect.of(right, column));
      }
      conditions.add(exact(left, column) + " = " + exact(right, column));
    }
    return Sql.all(conditions);
  }

  public String differ(String left, String right, List<Column> columns) {
    return Sql.any(
        Sql.each(
            columns,
            column ->
                dialect.differs(
                    dialect.canonical(
                        exactWithPadding(dialect.of(left, column), column), column.type()),
                    dialect.canonical(
                        exactWithPadding(dialect.of(right, column), column), column.type()))));
  }
}
