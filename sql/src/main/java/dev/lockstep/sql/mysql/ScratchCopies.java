package dev.lockstep.sql.mysql;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MySQL, unlike MariaDB, cannot open a temporary table twice in one statement. */
final class ScratchCopies {
  /** Quoted text and names are matched only to be passed over. */
  private static final String TOKENS =
      "%s\\.(?<table>_lockstep_\\w++)|'(?:[^'\\\\]++|\\\\.)*+'|`[^`]*+`";

  private ScratchCopies() {}

  /**
   * The statement with a copy, which this makes, in place of each further use of a scratch table.
   */
  static String inPlaceOfRepeats(String sql, String schema, Consumer<String> execute) {
    Map<String, Integer> uses = new HashMap<>();
    StringBuilder rewritten = new StringBuilder();
    Matcher token =
        Pattern.compile(TOKENS.formatted(Pattern.quote(schema)), Pattern.DOTALL).matcher(sql);
    while (token.find()) {
      int use = token.group("table") == null ? 1 : uses.merge(token.group(), 1, Integer::sum);
      if (use > 1) {
        String copy = token.group() + "_use" + use;
        execute.accept("DROP TEMPORARY TABLE IF EXISTS " + copy);
        execute.accept("CREATE TEMPORARY TABLE " + copy + " LIKE " + token.group());
        execute.accept("INSERT INTO " + copy + " SELECT * FROM " + token.group());
        token.appendReplacement(rewritten, Matcher.quoteReplacement(copy));
      }
    }
    return token.appendTail(rewritten).toString();
  }
}
