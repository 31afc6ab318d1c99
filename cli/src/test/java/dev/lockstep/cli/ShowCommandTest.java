package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"postgresql", "duckdb"})
final class ShowCommandTest {
  @Parameter String to;
  private TestDatabase database;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    database = to.equals("duckdb") ? TestDatabase.duckdb(folder) : TestDatabase.postgres();
    database.execute(
        "create table t (id bigint primary key, note text, ratio double precision, paid boolean)",
        """
        insert into t values (9007199254740993, 'a,"b"' || chr(10), 'NaN', null), (3, '=1+1', -1.5, null),
          (10, '@x' || chr(27), null, null), (2, null, null, false), (1, '', 0.25, true)
        """);
  }

  @AfterEach
  void dropDatabase() {
    if (database != null) {
      database.close();
    }
  }

  @Test
  void csvKeepsNullApartFromEmptyAndDisarmsFormulasButNotNumbers() {
    assertThat(show("--csv").exited(0).out().split("\n", -1))
        .containsExactly(
            "id,note,ratio,paid",
            "1,\"\",0.25,true",
            "2,,,false",
            "3,'=1+1,-1.5,",
            "10,'@x\033,,",
            "9007199254740993,\"a,\"\"b\"\"",
            to.equals("duckdb") ? "\",nan," : "\",NaN,",
            "");
  }

  @Test
  void jsonKeepsTypesAndEveryDigit() {
    Ended shown = show("--json").exited(0);

    assertThat(shown.list("rows"))
        .map(row -> row.get("note"))
        .containsExactly("", null, "=1+1", "@x\033", "a,\"b\"\n");
    assertThat(shown.out())
        .contains(
            "{\"id\":1,\"note\":\"\",\"ratio\":0.25,\"paid\":true}", "\"id\":9007199254740993,");
  }

  @Test
  void tableForPeopleIsLimitedAndCannotDriveTheTerminal() {
    assertThat(show("--limit", "4").exited(0).out())
        .hasLineCount(5)
        .contains("NULL", "@x\\x1b")
        .doesNotContain("\033");
  }

  @Test
  void csvAndJsonTogetherAreWrongUsage() {
    assertThat(show("--csv", "--json").exited(2).json().get("error"))
        .asString()
        .contains("not both");
  }

  private Ended show(String... flags) {
    return Ended.inProcess(
        Stream.concat(Stream.of("show", "--to", database.url(), "--table", "t"), Stream.of(flags))
            .toArray(String[]::new));
  }
}
