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

/** Scans the user's Transact-SQL for what Lockstep needs to know to embed it in its own queries. */
final class TransactSql {
  /**
   * Matches a line comment, a string, a quoted name, a word, a comment's start, or one character.
   */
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

  /** Returns the position after a block comment. Transact-SQL's comments can nest. */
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

  /** Returns the statement's tokens in lower case, with names unquoted. */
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

  /**
   * Returns true if a statement may read another database or server, through a three-part name,
   * OPENQUERY or OPENROWSET. This database's catalog does not list those objects.
   */
  static boolean readsOtherDatabases(String sql) {
    String shape = tokens(sql).stream().map(token -> token.is(".") ? "." : "x").collect(joining());
    return shape.matches(".*\\.x?\\..*") || words(sql).stream().anyMatch(ELSEWHERE::contains);
  }

  /**
   * Finds a literal such as '2026-03-01', whose meaning as a datetime depends on the login's
   * language. It skips literals that are cast to a newer date type, which are unambiguous, and
   * N'...' literals, which Lockstep itself writes and which are not dates.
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

  /**
   * Moves a subquery's WITH clause to the start of the statement, the only place that allows one.
   */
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
          "SQL Server allows one WITH clause in a statement, and this table's options need several. Use :cursor only after the clause, or write its parts as subqueries.");
    }
    return clauses.isEmpty()
        ? sql
        : clauses.iterator().next() + "\n" + rest + sql.substring(copied);
  }

  /** Finds the last token of a WITH clause: a closing parenthesis not followed by AS or a comma. */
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
    throw Errors.refused(
        "The query's WITH clause is not followed by a SELECT. Complete the query.");
  }
}
