package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.nulled;
import static dev.lockstep.testing.contract.Outcome.rejected;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A source database that stores text as any bytes. */
final class SqlAsciiTest {
  private static TestDatabase sqlAscii(String... sql) {
    TestDatabase source = TestDatabase.postgres();
    source.execute("update pg_database set encoding = 0 where datname = current_database()");
    source.execute(sql);
    return source;
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "duckdb"})
  void encodingDecodesEveryKindOfText(String scheme, @TempDir Path folder) {
    try (TestDatabase destination = TestDatabase.of(scheme, folder);
        TestDatabase source =
            sqlAscii(
                "create type drink as enum (E'th\\351')",
                "create table t (id varchar(4) primary key, padded char(3), tags varchar(1)[], doc jsonb, drink drink, n int)",
                "insert into t values (E'caf\\351', E'\\361', E'{\\351}', E'\"\\351\"', E'th\\351', 1)",
                "insert into t (id, n) values ('bare', 2)")) {
      Pipeline table =
          Pipeline.to(destination.url())
              .from(source.url())
              .tables("t")
              .option("encoding", "latin1");

      sync(table).counted(inserted(2));

      assertThat(destination.rows("select id, padded, tags[1], doc, drink from t"))
          .containsExactlyInAnyOrder("café|ñ  |é|\"é\"|thé", "bare|NULL|NULL|NULL|NULL");
      Checked.check(table).passed();
      sync(table.option("scope", "id = 'café'")).counted(unchanged(1));
      Pipeline query =
          table
              .option("query", "select id, n from t where :cursor is null or n >= :cursor - 1")
              .option("destination_table", "q")
              .option("key", "id")
              .option("cursor", "n");
      sync(query).counted(inserted(2));
      sync(query).counted(unchanged(2));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "duckdb"})
  void textThatIsNotUtf8IsABadValue(String scheme, @TempDir Path folder) {
    try (TestDatabase destination = TestDatabase.of(scheme, folder);
        TestDatabase source =
            sqlAscii(
                "create table t (id int primary key, v text)",
                "insert into t values (1, 'é€😀'), (2, E'caf\\351'), (3, null), (4, E'\\355\\240\\200')")) {
      Pipeline table = Pipeline.to(destination.url()).from(source.url()).tables("t");
      sync(table).failed("\"v\"", "caf\\351", "id=2", "--encoding");

      Pipeline quarantining = table.option("on_bad_value", "quarantine");
      sync(quarantining).counted(inserted(2), rejected(2));

      assertThat(destination.rows("select * from t")).containsExactlyInAnyOrder("1|é€😀", "3|NULL");
      assertThat(destination.rows("select quarantine_reason from t_quarantine where id = '2'"))
          .containsExactly("The column \"v\" holds \"caf\\351\", which is not UTF-8.");
      Checked.check(quarantining).failed(Checked.missing(2));
      sync(table.option("on_bad_value", "set_null")).counted(inserted(2), unchanged(2), nulled(2));
    }
  }
}
