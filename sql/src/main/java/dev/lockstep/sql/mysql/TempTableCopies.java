package dev.lockstep.sql.mysql;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Works around MySQL's rule that a statement cannot open a temporary table twice. MariaDB has no
 * such rule.
 */
final class TempTableCopies {
  /**
   * Matches temporary table names. It also matches strings and quoted names, in order to skip them.
   */
  private static final String TOKENS =
      "%s\\.(?<table>_lockstep_\\w++)|'(?:[^'\\\\]++|\\\\.)*+'|`[^`]*+`";

  private TempTableCopies() {}

  /**
   * Copies a temporary table for each reference after the first, and rewrites the statement to use
   * the copies.
   */
  static String replaceRepeatedUses(
      String sql, String schema, Consumer<String> execute, Consumer<String> copies) {
    Map<String, Integer> uses = new HashMap<>();
    StringBuilder rewritten = new StringBuilder();
    Matcher token =
        Pattern.compile(TOKENS.formatted(Pattern.quote(schema)), Pattern.DOTALL).matcher(sql);
    while (token.find()) {
      int use = token.group("table") == null ? 1 : uses.merge(token.group(), 1, Integer::sum);
      if (use > 1) {
        String copy = token.group() + "_use" + use;
        copies.accept(copy);
        execute.accept("DROP TEMPORARY TABLE IF EXISTS " + copy);
        execute.accept("CREATE TEMPORARY TABLE " + copy + " LIKE " + token.group());
        execute.accept("INSERT INTO " + copy + " SELECT * FROM " + token.group());
        token.appendReplacement(rewritten, Matcher.quoteReplacement(copy));
      }
    }
    return token.appendTail(rewritten).toString();
  }
}
