package dev.lockstep.warehouse.bigquery;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Rejects SQL that would go wrong if a user's column had the name of one of its table aliases. So
 * every test checks that, whatever its columns are called. In GoogleSQL, an alias hides a column of
 * its own query, and a subquery's column hides an outer alias.
 *
 * <p>It relies on how Lockstep writes SQL: keywords in upper case, and users' columns in backticks.
 * An alias in backticks was chosen by the dialect, which knew the columns.
 */
final class HiddenColumns {
  private static final Pattern TOKEN =
      Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|`(?:[^`\\\\]++|\\\\.)*+`|STRUCT<[^()]*>|\\w++|\\S");
  private static final Set<String> CLAUSES =
      Set.of("FROM", "JOIN", "UPDATE", "ON", "WHERE", "SET", "GROUP", "ORDER");
  private static final Set<String> WITH_TABLES = Set.of("FROM", "JOIN", "UPDATE");
  private static final Pattern PLAIN_ALIAS = Pattern.compile("[a-z]\\w*");
  private static final Pattern PLAIN_COLUMN = Pattern.compile("`[a-z]\\w*`");

  /** What one SELECT, UPDATE or DELETE has shown so far, without its subqueries. */
  private static final class Query {
    final Set<String> aliases = new HashSet<>();
    String clause = "SELECT";
    boolean hasUnqualifiedColumn;
    boolean usesOuterAlias;
  }

  private HiddenColumns() {}

  static void reject(String sql) {
    List<String> tokens = TOKEN.matcher(". . " + sql).results().map(MatchResult::group).toList();
    Deque<Query> outer = new ArrayDeque<>();
    Query query = new Query();
    for (int at = 2; at < tokens.size(); at++) {
      String token = tokens.get(at);
      String before = tokens.get(at - 1);
      if (token.equals("(")) {
        outer.push(query);
      } else if (token.equals(")")) {
        query = outer.isEmpty() ? query : outer.pop();
      } else if (token.equalsIgnoreCase("SELECT")) {
        query = new Query();
      } else if (CLAUSES.contains(token) && !before.equals("DISTINCT")) {
        query.clause = token;
      } else if (WITH_TABLES.contains(query.clause)) {
        if (before.equals("AS") && PLAIN_ALIAS.matcher(token).matches()) {
          query.aliases.add(token);
        }
      } else if (token.startsWith("`") && before.equals(".")) {
        String alias = tokens.get(at - 2);
        query.usesOuterAlias |=
            query.clause.equals("WHERE")
                && PLAIN_ALIAS.matcher(alias).matches()
                && !query.aliases.contains(alias);
      } else if (PLAIN_COLUMN.matcher(token).matches()) {
        query.hasUnqualifiedColumn |= !List.of("AS", "INTO", "TABLE").contains(before);
      }
      if (!query.aliases.isEmpty() && (query.hasUnqualifiedColumn || query.usesOuterAlias)) {
        throw new Rejection(
            "invalidQuery", "An alias could clash with a column like " + token + " in " + sql);
      }
    }
  }
}
