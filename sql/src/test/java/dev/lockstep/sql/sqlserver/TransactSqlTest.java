package dev.lockstep.sql.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TransactSqlTest {
  private static final SqlServerDialect DIALECT = SqlServerDialect.INSTANCE;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT a FROM t LIMIT 1",
        "SELECT a FROM t WHERE (a = 1) IS TRUE",
        "SELECT (a = 1) AS c0 FROM t",
        "SELECT a FROM t WHERE ([a], [b]) IN (SELECT a, b FROM u)",
        "SELECT * FROM (SELECT a FROM t)",
        "SELECT * FROM (SELECT max(a) FROM t) AS s",
        "SELECT * FROM (WITH c AS (SELECT 1 AS a) SELECT a FROM c) AS s",
        "SELECT a FROM t WHERE EXISTS (SELECT 1 FROM (SELECT a FROM t ORDER BY a) AS s)",
        "SELECT a FROM t WHERE"
      })
  void grammarRefusesWhatSqlServerWould(String sql) {
    assertThatExceptionOfType(SQLException.class).isThrownBy(() -> Grammar.check(sql));
  }

  @Test
  void withClauseMovesToTheFrontOnce() {
    String query =
        "(/* /* ( */ ( */ with [a)]]] AS (SELECT '(with' AS x FROM t WITH (INDEX(i))) SELECT x FROM [a)]]])";

    assertThat(TransactSql.withLeadingWith("SELECT 1 FROM " + query + " AS s, " + query + " AS o"))
        .isEqualToNormalizingWhitespace(
            "with [a)]]] AS (SELECT '(with' AS x FROM t WITH (INDEX(i))) SELECT 1 FROM"
                + " (/* /* ( */ ( */ SELECT x FROM [a)]]]) AS s, (/* /* ( */ ( */ SELECT x FROM [a)]]]) AS o");
    assertThatThrownBy(
            () ->
                TransactSql.withLeadingWith(
                    "SELECT 1 FROM " + query + " AS s, " + query.replace("(i)", "(j)") + " AS o"))
        .hasMessageContaining("one WITH clause");
  }

  @Test
  void backslashDoesNotContinueALine() {
    assertThat(DIALECT.literal("a\\\n'b\\c"))
        .isEqualTo("CAST(N'' AS nvarchar(max)) + N'a\\' + N'\n''b\\c'");
  }

  @Test
  void lookUpNeverLosesAKeyToACodePageOrALongList() {
    Column code =
        new Column("code", SqlServerTypes.inUnknownCodePage(SqlServerTypes.of("varchar", 9, 0)));
    List<String> many = IntStream.rangeClosed(-5, 2000).mapToObj(Integer::toString).toList();

    assertThat(DIALECT.inList(code, List.of("N'ж'"))).isEqualTo("[code] IN (N'ж')");
    assertThat(DIALECT.inList(code, Sql.each(many, DIALECT::literal))).isEqualTo("1 = 1");
    assertThat(DIALECT.inList(new Column("id", SqlServerTypes.of("int", 10, 0)), many))
        .isEqualTo("[id] BETWEEN -5 AND 2000");
  }

  @Test
  void typeThatIsNotKnownIsNotRead() {
    assertThat(SqlServerTypes.canRead(SqlServerTypes.of("vector", 3, 4))).isFalse();
    assertThat(SqlServerTypes.of("json", 0, 0).kind()).isEqualTo(Kind.JSON);
  }

  @ParameterizedTest
  @CsvSource({
    "1205, TRANSIENT",
    "601, TRANSIENT",
    "40613, TRANSIENT",
    "1222, LOCKED",
    "4060, FAILED",
    "8134, FAILED"
  })
  void failureIsSortedByItsNumber(int number, LockstepException.Kind kind) {
    SqlServerAddress address = new SqlServerAddress("host", "", "erp", Map.of());

    assertThat(
            SqlServerFailures.translate(address, new SQLException("Falló.", "S0001", number))
                .kind())
        .isEqualTo(kind);
  }
}
