package dev.lockstep.text;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class UserSqlTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "select 1;",
        "select 1; -- done",
        "a = ';' and \"b;)\" = 1",
        "a = 'it''s ('",
        "a = E'\\';'",
        "a = $$;)'$$",
        "a = $x$ $$; $x$",
        "a /* ; ) ' */ = 1",
        "a -- it's;\n= 1"
      })
  void oneStatementIsAccepted(String sql) {
    assertThat(UserSql.problem(sql)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      select 1; select 2 | more than one statement
      a = 'open          | quote
      "a = 1             | quote
      (a = 1             | parentheses
      a = 1) or (b = 2   | parentheses
      """)
  void textThatCannotBeEnclosedIsExplained(String sql, String words) {
    assertThat(UserSql.problem(sql)).get().asString().contains(words);
  }

  @Test
  void enclosingDropsWhatWouldSwallowTheParenthesis() {
    assertThat(UserSql.parenthesize("select 1 -- one\n+ 1; -- two\n"))
        .isEqualTo("(select 1 -- one\n+ 1)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "':cursor'",
        "\":cursor\"",
        "-- :cursor",
        "/* :cursor */",
        "$$ :cursor $$",
        "a::cursor",
        ":cursor_2"
      })
  void lookAlikeOfAWordIsLeftAlone(String sql) {
    assertThat(UserSql.uses(sql, ":cursor")).isFalse();
    assertThat(UserSql.replace(sql, ":cursor", "5")).isEqualTo(sql);
  }

  @Test
  void wordIsReplacedEverywhereInAnyCase() {
    assertThat(UserSql.replace(":CURSOR is null or a>=:cursor::date", ":cursor", "'$1'"))
        .isEqualTo("'$1' is null or a>='$1'::date");
  }

  @Property(seed = "2")
  void anyQuotedTextIsInert(@ForAll String text) {
    String sql = "a = '" + text.replace("'", "''") + " :cursor;)'";

    assertThat(UserSql.problem(sql)).isEmpty();
    assertThat(UserSql.replace(sql, ":cursor", "5")).isEqualTo(sql);
  }
}
