package dev.lockstep.engine;

import dev.lockstep.types.ColumnType;
import java.util.List;
import java.util.Optional;

/**
 * The SQL syntax that the merge rules need and that differs between engines. The defaults suit
 * PostgreSQL and DuckDB. Patterns and characters are passed as SQL literals. Immutable.
 */
public interface MergeSyntax {
  /**
   * Returns a user's condition for a query whose table has an alias that the user does not know of,
   * and that must not hide a column of the same name.
   */
  default String ignoringAlias(String alias, String condition) {
    return condition;
  }

  /** Returns a condition that is true if two values differ, where NULL equals NULL. */
  default String differs(String left, String right) {
    return left + " IS DISTINCT FROM " + right;
  }

  /** An ORDER BY term for the greatest value first, and NULL last. */
  default String descending(String value) {
    return value + " DESC NULLS LAST";
  }

  /**
   * Returns the end of a window definition for row_number() when the order does not matter. Some
   * engines require an ORDER BY there.
   */
  default String arbitraryOrder() {
    return "";
  }

  /**
   * Returns a condition that is true if a row of the query has these values, and otherwise false,
   * never NULL. Empty if a correlated EXISTS on the query's table is as good.
   *
   * @param query a SELECT whose columns are named by {@link #keyPart}
   */
  default Optional<String> isIn(List<String> values, String query) {
    return Optional.empty();
  }

  /** Returns a name for a key's column that no user's column has. */
  static String keyPart(int position) {
    return "_lockstep_part" + position;
  }

  /** Returns the start of a DELETE statement that gives the table an alias. */
  default String deleteFrom(String table, String alias) {
    return "DELETE FROM " + table + " AS " + alias;
  }

  default String concat(List<String> texts) {
    return String.join(" || ", texts);
  }

  /** Returns SQL that puts "|" between the texts that are not NULL. It is never NULL itself. */
  default String joined(List<String> texts) {
    return "concat_ws('|', " + String.join(", ", texts) + ")";
  }

  /**
   * Returns a form of a text in which {@code =} and GROUP BY count every character, for an engine
   * whose own text type ignores some. Most texts must stay as they are, since messages quote it.
   */
  default String exactText(String text) {
    return text;
  }

  /**
   * Returns SQL for the text before the first occurrence of a character, or the whole text if there
   * is none.
   */
  default String substringBefore(String text, String character) {
    return "split_part(" + text + ", " + character + ", 1)";
  }

  /** Returns SQL that removes every match of a regular expression from a text. */
  default String regexpRemove(String text, String pattern) {
    return "regexp_replace(" + text + ", " + pattern + ", '', 'g')";
  }

  /** Returns SQL that trims a character from both ends of a text. */
  default String trimmed(String text, String character) {
    return "trim(" + text + ", " + character + ")";
  }

  default String trimmedAtEnd(String text, String character) {
    return "rtrim(" + text + ", " + character + ")";
  }

  /**
   * Returns SQL for a hexadecimal digest of a text. The result is saved in table state, so it must
   * never change for an engine.
   */
  default String digest(String text) {
    return "md5(" + text + ")";
  }

  /**
   * Returns an aggregate that sums a hash of a text, exactly or modulo 2^64. The result is saved in
   * table state, so it must never change for an engine. The default, which suits DuckDB, sums the
   * first 60 bits of the digest.
   */
  default String sumOfHashes(String text) {
    return "sum(CAST('0x' || substr(" + digest(text) + ", 1, 15) AS BIGINT))";
  }

  /**
   * Normalizes a value that the engine can store in several ways, so that all of them compare as
   * equal.
   */
  default String canonical(String value, ColumnType type) {
    return value;
  }

  /**
   * Normalizes a JSON value, so that different spellings such as 1.50 and 1.5 compare as equal.
   * Empty if the engine cannot, in which case the text is compared.
   */
  default Optional<String> parsedJson(String json) {
    return Optional.empty();
  }

  /**
   * Returns a form of a value that is short enough for any sort or index, and that is equal only
   * for equal values.
   */
  default String indexable(String exact, ColumnType type) {
    return canonical(exact, type);
  }

  /** Returns an expression that sorts a non-text value in the natural order of its kind. */
  default String sortable(String value, ColumnType type) {
    return value;
  }

  /**
   * Wraps a query as a relation. An engine that lacks {@link Feature#HASH_JOIN} must run it only
   * once and index the join columns.
   */
  default String indexed(String query) {
    return "(" + query + ")";
  }

  /** True if a column of this type accepts a value of any other type through a plain cast. */
  default boolean acceptsAnyType(ColumnType type) {
    return false;
  }
}
