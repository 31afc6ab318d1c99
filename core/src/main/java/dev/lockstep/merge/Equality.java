package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The one meaning of equal: typed and exact, never by a collation. NULL equals NULL in values, and
 * the engines that have NaN hold it equal to itself.
 */
public record Equality(Dialect dialect) {
  /** A form of the column that is equal, in GROUP BY too, only for the same value. */
  public String exact(String alias, Column column) {
    return exactValue(dialect.of(alias, column), column);
  }

  private String exactValue(String value, Column column) {
    return spelled(
        column.is(Column.Trait.PADDED) ? dialect.trimmedAtEnd(value, "' '") : value, column);
  }

  /** Like {@link #exactValue}, but padding counts: a row that lacks it is found, and is stale. */
  private String spelled(String value, Column column) {
    Optional<String> parsed =
        column.is(Column.Trait.PARSED) ? dialect.parsedJson(value) : Optional.empty();
    String text = column.is(Column.Trait.CASELESS) ? "lower(" + value + ")" : value;
    return parsed.orElse(
        column.type().kind().hasLooseEquality() || column.is(Column.Trait.COLLATED)
            ? dialect.bytewise(dialect.asText(text, column.type()))
            : text);
  }

  public String exact(String alias, List<Column> columns) {
    return Sql.list(columns, column -> exact(alias, column));
  }

  /** What follows PARTITION BY to put rows together that are equal in these columns. */
  public String partition(String alias, List<Column> columns) {
    return Sql.list(columns, column -> brief(dialect.of(alias, column), column));
  }

  String brief(String value, Column column) {
    return dialect.brief(exactValue(value, column), column.type());
  }

  /**
   * A form of a version column that sorts the same way in every locale. Text that is not a time
   * sorts by its length up to any point first, so that 9 comes before 10.
   */
  String ordered(String alias, Column column) {
    String value = dialect.of(alias, column);
    if (column.type().kind() != Kind.TEXT) {
      return dialect.sortable(value, column.type());
    }
    String text = dialect.asText(value);
    String length = dialect.asText("length(" + dialect.before(text, "'.'") + ")");
    String rank =
        "CASE WHEN %s THEN '' ELSE lpad(%s, 9, '0') END"
            .formatted(dialect.matches(text, IsoTime.DATE_PATTERN + ".*"), length);
    return dialect.bytewise("(" + dialect.concat(List.of(rank, text)) + ")");
  }

  public String sameKey(String left, String right, List<Column> key) {
    List<String> conditions = new ArrayList<>();
    for (Column column : key) {
      if (column.is(Column.Trait.COLLATED) || column.type().kind() == Kind.OTHER) {
        // The loose comparison finds candidates through the column's index.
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
                    dialect.canonical(spelled(dialect.of(left, column), column), column.type()),
                    dialect.canonical(spelled(dialect.of(right, column), column), column.type()))));
  }
}
