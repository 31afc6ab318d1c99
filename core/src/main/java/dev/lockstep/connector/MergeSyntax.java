package dev.lockstep.connector;

import dev.lockstep.types.ColumnType;
import java.util.List;
import java.util.Optional;

/**
 * The spellings in which the merge rules differ between engines. The defaults are PostgreSQL's and
 * DuckDB's. Patterns and characters arrive as literals. Immutable.
 */
public interface MergeSyntax {
  /** True for two different values, where NULL equals NULL. */
  default String differs(String left, String right) {
    return left + " IS DISTINCT FROM " + right;
  }

  /** An ORDER BY term for the greatest value first, and NULL last. */
  default String descending(String value) {
    return value + " DESC NULLS LAST";
  }

  /** What ends a window that numbers its rows in no particular order. */
  default String inAnyOrder() {
    return "";
  }

  /** How a DELETE starts whose condition knows the table by an alias. */
  default String deleteFrom(String table, String alias) {
    return "DELETE FROM " + table + " AS " + alias;
  }

  default String concat(List<String> texts) {
    return String.join(" || ", texts);
  }

  /** A text up to the first of a character; all of it, if it has none. */
  default String before(String text, String character) {
    return "split_part(" + text + ", " + character + ", 1)";
  }

  /** A text without any match of a regular expression. */
  default String without(String text, String pattern) {
    return "regexp_replace(" + text + ", " + pattern + ", '', 'g')";
  }

  /** A text without the runs of a character at both its ends. */
  default String trimmed(String text, String character) {
    return "trim(" + text + ", " + character + ")";
  }

  default String trimmedAtEnd(String text, String character) {
    return "rtrim(" + text + ", " + character + ")";
  }

  /** A digest of a text, in hexadecimal. States hold it, so an engine's may never change. */
  default String digest(String text) {
    return "md5(" + text + ")";
  }

  /**
   * An aggregate that sums a hash of a text, exactly or modulo 2^64. States hold it, so an engine's
   * may never change. The default is DuckDB's: the digest's first 60 bits.
   */
  default String sumOfHashes(String text) {
    return "sum(CAST('0x' || substr(" + digest(text) + ", 1, 15) AS BIGINT))";
  }

  /** A form of a value that is equal for all the ways in which the engine may store it. */
  default String canonical(String value, ColumnType type) {
    return value;
  }

  /**
   * A form of a JSON value that is equal for other spellings of it, such as 1.50 for 1.5. Empty if
   * the engine has none, and so compares the text.
   */
  default Optional<String> parsedJson(String json) {
    return Optional.empty();
  }

  /** A form of an exact value that is equal only for equal ones, and fits any sort or index. */
  default String brief(String exact, ColumnType type) {
    return canonical(exact, type);
  }

  /** A form of a value that is not text, which sorts as its kind does. */
  default String sortable(String value, ColumnType type) {
    return value;
  }

  /** Whether a join on any expressions takes linear time without an index. */
  default boolean joinsByHash() {
    return true;
  }

  /**
   * A query as a relation. An engine that does not {@link #joinsByHash join by hash} runs it once,
   * and indexes the columns by which it is joined.
   */
  default String indexed(String query) {
    return "(" + query + ")";
  }

  /** Whether a cast gives NULL, and no error, for a value that its type cannot hold. */
  default boolean castsToNull() {
    return false;
  }

  /** Whether a cast between nested types converts each part, and matches fields by name. */
  default boolean castsNestedByName() {
    return false;
  }

  /** Whether a column of this type takes a value of any other, with no conversion but its cast. */
  default boolean holdsAnything(ColumnType type) {
    return false;
  }
}
