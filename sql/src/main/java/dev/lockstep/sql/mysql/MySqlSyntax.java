package dev.lockstep.sql.mysql;

import dev.lockstep.engine.MergeSyntax;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;

/** The SQL fragments that merges need, in the syntax of MySQL and MariaDB. */
interface MySqlSyntax extends MergeSyntax {
  @Override
  default String differs(String left, String right) {
    return "(NOT (" + left + " <=> " + right + "))";
  }

  @Override
  default String descending(String value) {
    return value + " DESC";
  }

  @Override
  default String deleteFrom(String table, String alias) {
    return "DELETE " + alias + " FROM " + table + " AS " + alias;
  }

  @Override
  default String concat(List<String> texts) {
    return "CONCAT(" + String.join(", ", texts) + ")";
  }

  @Override
  default String substringBefore(String text, String character) {
    return "SUBSTRING_INDEX(" + text + ", " + character + ", 1)";
  }

  @Override
  default String regexpRemove(String text, String pattern) {
    return "REGEXP_REPLACE(" + text + ", " + pattern + ", '')";
  }

  @Override
  default String trimmed(String text, String character) {
    return "TRIM(BOTH " + character + " FROM " + text + ")";
  }

  @Override
  default String trimmedAtEnd(String text, String character) {
    return "TRIM(TRAILING " + character + " FROM " + text + ")";
  }

  @Override
  default String sumOfHashes(String text) {
    return "sum(CAST(CONV(LEFT(" + digest(text) + ", 15), 16, 10) AS UNSIGNED))";
  }

  @Override
  default String digest(String text) {
    return "LEFT(SHA2(" + text + ", 256), 32)";
  }

  @Override
  default String canonical(String value, ColumnType type) {
    if (MySqlTypes.isBits(type)) {
      return "CAST(" + value + " AS UNSIGNED)";
    }
    return type.kind() == Kind.BYTES && type.engine().isEmpty()
        ? "CAST(" + value + " AS BINARY)"
        : value;
  }

  /**
   * Hashes long values, because a window function compares only the first {@code max_sort_length}
   * bytes.
   */
  @Override
  default String indexable(String exact, ColumnType type) {
    return isLong(type) ? sha256(canonical(exact, type)) : canonical(exact, type);
  }

  /** Returns true for text, binary and similar types, whose values can be long. */
  static boolean isLong(ColumnType type) {
    return type.kind() == Kind.TEXT || type.kind() == Kind.BYTES || type.kind().hasLooseEquality();
  }

  static String sha256(String value) {
    return "CAST(UNHEX(SHA2(" + value + ", 256)) AS BINARY(32))";
  }

  /** The LIMIT makes the optimizer materialize the subquery, which it can then index. */
  @Override
  default String indexed(String query) {
    return "(" + query + " LIMIT " + Long.MAX_VALUE + ")";
  }
}
