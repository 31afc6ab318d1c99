package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.InexactEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/** Looks for keys that are NULL or repeated, and builds error messages with examples. */
public record KeyCheck(SourceEngine engine, List<Column> key) {
  private static final int EXAMPLES = 5;

  /** The number of rows that the key cannot identify, and a message that describes them. */
  public record Violation(long rows, String message) {}

  /** Throws if a key column is NULL in any incoming row. */
  public void requireNoNulls(String relation) {
    nullRows(relation).ifPresent(KeyCheck::refuse);
  }

  /** Throws if two incoming rows have the same key. */
  public void requireUnique(String relation) {
    duplicateRows(relation).ifPresent(KeyCheck::refuse);
  }

  /**
   * True if the engine reads the rows in ascending order of the key. That needs no memory, and
   * stops at the first row that is out of order. False if the engine cannot tell.
   *
   * @param strictly whether a repeated key is out of order, so that true proves the key unique
   */
  public boolean ascends(String relation, boolean strictly) {
    return isOrdered()
        && !engine.exists(
            "(SELECT row_number() OVER () AS place, %s AS follows FROM %s AS source) AS compared"
                .formatted(followsPrevious(strictly), relation),
            "place > 1 AND NOT coalesce(follows, false)");
  }

  /** True if {@link #followsPrevious} can compare these keys in this engine. */
  public boolean isOrdered() {
    return engine.dialect().has(Feature.STREAMED_WINDOWS)
        && key.stream().allMatch(column -> column.type().kind().hasTotalOrder());
  }

  /** Returns a condition that is true if a row of {@code source} sorts after the last one read. */
  public String followsPrevious(boolean strictly) {
    Equality equality = new Equality(engine.dialect());
    String follows = "lag(%1$s) OVER () " + (strictly ? "<" : "<=") + " %1$s";
    String condition = follows.formatted(equality.exact("source", key.get(key.size() - 1)));
    for (int i = key.size() - 2; i >= 0; i--) {
      condition =
          "(lag(%1$s) OVER () < %1$s OR (lag(%1$s) OVER () = %1$s AND %2$s))"
              .formatted(equality.exact("source", key.get(i)), condition);
    }
    return condition;
  }

  private static void refuse(Violation fault) {
    throw Errors.refused("%s", fault.message);
  }

  /** Returns an SQL condition that is true if any key column is NULL. */
  public String anyNull() {
    return Sql.any(Sql.each(key, column -> engine.dialect().quote(column) + " IS NULL"));
  }

  /** Like the other, for the rows of an aliased relation. */
  public String anyNull(String alias) {
    return Sql.any(Sql.each(key, column -> engine.dialect().of(alias, column) + " IS NULL"));
  }

  /** Reports the source rows in which a key column is NULL, if there are any. */
  public Optional<Violation> nullRows(String relation) {
    if (engine instanceof InexactEngine) {
      // Such an engine may lack window functions.
      String rows = " FROM " + engine.dialect().aliased(relation, "source") + " WHERE " + anyNull();
      return engine.first("SELECT " + texts() + rows, 1).stream()
          .findFirst()
          .map(row -> nulls(row, engine.count("SELECT " + engine.dialect().count("*") + rows)));
    }
    return engine
        .first(
            "SELECT %s, count(*) OVER () FROM %s AS source WHERE %s"
                .formatted(texts(), relation, anyNull("source")),
            1)
        .stream()
        .findFirst()
        .map(row -> nulls(row, row.number(key.size())));
  }

  private Violation nulls(Row example, long rows) {
    return new Violation(
        rows,
        "The key column \"%s\" is NULL in the source: %s with a NULL in the key, such as %s. Choose a key that is never NULL, or leave those rows out with where."
            .formatted(
                key.get(example.values().indexOf(null)).name(),
                Words.count(rows, "row"),
                describe(example)));
  }

  /** Reports the source rows that repeat an earlier row's key, if there are any. */
  public Optional<Violation> duplicateRows(String relation) {
    return findRepeats(relation)
        .map(
            repeats ->
                new Violation(
                    repeats.rows,
                    "The key (%s) is not unique in the source, with %s: %s. Choose a key that identifies one row. To keep the newest row of each key, set version. To keep all its rows, use replace_groups with delete+insert."
                        .formatted(names(), Words.count(repeats.rows, "repeat"), repeats.message)));
  }

  /** Describes the keys that occur more than once in a relation, if there are any. */
  public Optional<String> describeDuplicates(String relation) {
    return findRepeats(relation).map(Violation::message);
  }

  /**
   * Describes the keys of a {@link InexactEngine} that become equal when their times are cut to the
   * precision of the destination, if there are any.
   */
  public Optional<String> describeDuplicatesAfterTruncation(String relation) {
    return findRepeatsInCopy((InexactEngine) engine, relation).map(Violation::message);
  }

  /**
   * True if the source's own GROUP BY finds a repeated key. If it finds none, the keys are
   * distinct. If it does, only an exact comparison of a copy can confirm that.
   */
  private boolean hasLooselyEqualKeys(String relation) {
    Dialect dialect = engine.dialect();
    String groups =
        "SELECT 1 FROM %s GROUP BY %s HAVING %s > 1"
            .formatted(
                dialect.aliased(relation, "source"),
                Sql.list(key, dialect::quote),
                dialect.count("*"));
    return !engine.first(groups, 1).isEmpty();
  }

  private Optional<Violation> findRepeatsInCopy(InexactEngine loose, String relation) {
    Dialect dialect = loose.dialect();
    String list =
        Sql.list(key, part -> dialect.quote(part) + " AS " + ReadRequest.alias(key.indexOf(part)));
    ReadRequest keys =
        new ReadRequest(
            loose,
            "SELECT " + list + " FROM " + dialect.aliased(relation, "source"),
            key,
            read -> {});
    return loose.inEmbeddedEngine(
        embedded -> {
          List<Column> landed =
              key.stream()
                  .map(part -> part.withType(embedded.dialect().stagingType(part.type())))
                  .toList();
          String copy = embedded.scratch("_lockstep_keys", landed);
          embedded.load(copy, landed, keys);
          return new KeyCheck(embedded, landed).findRepeats(copy);
        });
  }

  private Optional<Violation> findRepeats(String relation) {
    if (engine instanceof InexactEngine loose) {
      return hasLooselyEqualKeys(relation) ? findRepeatsInCopy(loose, relation) : Optional.empty();
    }
    Equality equality = new Equality(engine.dialect());
    // The exact forms get names, because not every engine can sort by an expression of GROUP BY.
    Function<Column, String> name = column -> "_lockstep_key" + key.indexOf(column);
    Function<Column, String> exact = column -> "source." + name.apply(column);
    List<Row> rows =
        engine.query(
            """
            SELECT %1$s, count(*), count(*) OVER (), sum(count(*) - 1) OVER ()
            FROM (SELECT %2$s FROM %3$s AS source) AS source
            GROUP BY %4$s HAVING count(*) > 1
            ORDER BY %4$s LIMIT %5$s"""
                .formatted(
                    Sql.list(
                        key, column -> engine.dialect().asText(exact.apply(column), column.type())),
                    Sql.list(
                        key,
                        column -> equality.exact("source", column) + " AS " + name.apply(column)),
                    relation,
                    Sql.list(key, exact),
                    EXAMPLES));
    return rows.stream()
        .findFirst()
        .map(
            first ->
                new Violation(
                    first.number(key.size() + 2),
                    Words.count(first.number(key.size() + 1), "key")
                        + " repeated, such as "
                        + Sql.list(
                            rows,
                            row ->
                                describe(row)
                                    + " ("
                                    + Words.count(row.number(key.size()), "row")
                                    + ")")));
  }

  /**
   * Finds a row that meets a condition, and returns a phrase such as ", at id=42" for a message.
   * The phrase is an empty string if there is no key.
   */
  public Optional<String> firstWhere(String relation, String condition) {
    return engine
        .first(
            "SELECT %s FROM %s AS source WHERE %s"
                .formatted(key.isEmpty() ? "1" : texts(), relation, condition),
            1)
        .stream()
        .findFirst()
        .map(row -> key.isEmpty() ? "" : ", at " + describe(row));
  }

  /** Returns a select list of the key columns as text, for {@link #describe}. */
  public String texts() {
    return Sql.list(
        key,
        column -> engine.dialect().asText(engine.dialect().of("source", column), column.type()));
  }

  /** Formats a key as in "id=42", from a row that starts with the key's values. */
  public String describe(Row row) {
    StringJoiner parts = new StringJoiner(" ");
    for (int i = 0; i < key.size(); i++) {
      parts.add(key.get(i).name() + "=" + key.get(i).shownAsKey(row.textOrNull(i)));
    }
    return parts.toString();
  }

  public String names() {
    return String.join(", ", Columns.names(key));
  }
}
