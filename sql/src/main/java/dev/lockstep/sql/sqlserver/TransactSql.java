package dev.lockstep.sql.sqlserver;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What has to be known of a user's Transact-SQL to embed it. */
final class TransactSql {
  /** A line comment, text, a name in brackets or quotes, a word, a comment's marks, any other. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "--[^\\n]*+|'[^']*+'|\\[(?:[^]]++|]])*+]|\"[^\"]*+\"|[\\p{L}\\w@#$]++|/\\*|.",
          Pattern.DOTALL);

  private static final Pattern COMMENT_MARK = Pattern.compile("/\\*|\\*/");
  private static final Pattern DIRTY_HINT = Pattern.compile("(?i)NOLOCK|READUNCOMMITTED|READPAST");

  private static final Set<String> ELSEWHERE = Set.of("openquery", "openrowset");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("'\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?( [^']*)?'");

  /** A token that is neither space nor comment. */
  private record Token(String text, int start, int end) {
    boolean is(String word) {
      return text.equalsIgnoreCase(word);
    }
  }

  private TransactSql() {}

  private static List<Token> tokens(String sql) {
    List<Token> tokens = new ArrayList<>();
    Matcher token = TOKEN.matcher(sql);
    for (int at = 0; token.find(at); ) {
      at = token.end();
      if (token.group().equals("/*")) {
        at = afterComment(sql, at);
      } else if (!token.group().isBlank() && !token.group().startsWith("--")) {
        tokens.add(new Token(token.group(), token.start(), at));
      }
    }
    return tokens;
  }

  /** Comments nest. */
  private static int afterComment(String sql, int inside) {
    Matcher mark = COMMENT_MARK.matcher(sql).region(inside, sql.length());
    for (int depth = 1; mark.find(); ) {
      depth += mark.group().equals("/*") ? 1 : -1;
      if (depth == 0) {
        return mark.end();
      }
    }
    return sql.length();
  }

  static boolean readsUncommittedRows(String sql) {
    return tokens(sql).stream().anyMatch(token -> DIRTY_HINT.matcher(token.text).matches());
  }

  /** The names in a statement, without their quotes, and its keywords, in lower case. */
  static Set<String> words(String sql) {
    return tokens(sql).stream()
        .map(
            token ->
                token
                    .text
                    .replaceFirst("(?s)^[\\[\"](.*).$", "$1")
                    .replace("]]", "]")
                    .toLowerCase(Locale.ROOT))
        .collect(toSet());
  }

  /** Whether a statement may read another database or server, whose objects the catalog lacks. */
  static boolean reachesElsewhere(String sql) {
    String shape = tokens(sql).stream().map(token -> token.is(".") ? "." : "x").collect(joining());
    return shape.matches(".*\\.x?\\..*") || words(sql).stream().anyMatch(ELSEWHERE::contains);
  }

  /**
   * A literal such as '2026-03-01', which as a datetime follows the login's language. A CAST to one
   * of the newer types does not. Lockstep's own texts, which start with N, are no dates.
   */
  static Optional<String> languageDependentDate(String sql) {
    List<Token> tokens = tokens(sql);
    for (int at = 1; at < tokens.size(); at++) {
      boolean castsSafely =
          at + 2 < tokens.size()
              && tokens.get(at + 1).is("AS")
              && tokens.get(at + 2).text.matches("(?i)date|datetime2|datetimeoffset");
      if (YEAR_FIRST.matcher(tokens.get(at).text).matches()
          && !tokens.get(at - 1).is("N")
          && !castsSafely) {
        return Optional.of(tokens.get(at).text);
      }
    }
    return Optional.empty();
  }

  /** Moves the WITH clause of an embedded query to the statement's start, its only place. */
  static String withLeadingWith(String sql) {
    List<Token> tokens = tokens(sql);
    StringBuilder rest = new StringBuilder();
    Set<String> clauses = new HashSet<>();
    int copied = 0;
    for (int at = 1; at < tokens.size(); at++) {
      if (tokens.get(at).is("WITH") && tokens.get(at - 1).is("(")) {
        int start = tokens.get(at).start;
        at = lastOfClause(tokens, at);
        rest.append(sql, copied, start);
        copied = tokens.get(at).end;
        clauses.add(sql.substring(start, copied));
      }
    }
    if (clauses.size() > 1) {
      throw Errors.refused(
          "SQL Server takes one WITH clause in a statement, and this table's options need several. Use :cursor only after the clause, or write its parts as subqueries.");
    }
    return clauses.isEmpty()
        ? sql
        : clauses.iterator().next() + "\n" + rest + sql.substring(copied);
  }

  /** The clause ends at a parenthesis that neither AS nor a comma follows. */
  private static int lastOfClause(List<Token> tokens, int with) {
    int depth = 0;
    for (int at = with; at + 1 < tokens.size(); at++) {
      Token token = tokens.get(at);
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (depth == 0
          && token.is(")")
          && !tokens.get(at + 1).is("AS")
          && !tokens.get(at + 1).is(",")) {
        return at;
      }
    }
    throw Errors.refused("The query's WITH clause is followed by no SELECT. Complete it.");
  }
}
