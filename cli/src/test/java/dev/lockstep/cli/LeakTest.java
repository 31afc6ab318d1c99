package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Receiver;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value is planted in a row. The terminal may show it; no log, alert, page or history may. */
final class LeakTest {
  private static final String PLANTED = "s3cr3t";

  @TempDir Path folder;
  private final Receiver receiver = Receiver.start();
  private final List<TestDatabase> databases = new ArrayList<>();
  private String file;

  @AfterEach
  void stop() {
    receiver.close();
    databases.forEach(TestDatabase::close);
  }

  private TestDatabase database(String scheme, String... sql) throws IOException {
    TestDatabase database = TestDatabase.of(scheme, Files.createTempDirectory(folder, scheme));
    databases.add(database);
    if (sql.length > 0) {
      database.execute(sql);
    }
    return database;
  }

  private void pipeline(String source, TestDatabase destination, String options)
      throws IOException {
    String yaml =
        "source: '%s'\ndestination: '%s'\ntables: {t: {%s}}\nloki: '%s'\nwebhook: '%s'\n"
            .formatted(
                source, destination.url(), options, receiver.lokiUrl(), receiver.webhookUrl());
    file = Files.writeString(folder.resolve("lockstep.yaml"), yaml).toString();
  }

  private Ended lockstep(String command, String... flags) {
    return Ended.inProcess(
        Stream.concat(Stream.of(command, file), Stream.of(flags)).toArray(String[]::new));
  }

  /** Runs a check too, and gives all that the runs so far have sent or stored. */
  private Map<String, String> reports() throws IOException {
    Path page = folder.resolve("page.html");
    lockstep("check", "--html", page.toString());
    return Map.of(
        "Loki", receiver.lines().toString(),
        "alerts", receiver.alerts().toString(),
        "page", Files.readString(page),
        "history", lockstep("history", "--json").exited(0).out());
  }

  private void assertReportsSayOnly(String... words) throws IOException {
    reports()
        .forEach(
            (place, text) -> assertThat(text).as(place).doesNotContain(PLANTED).contains(words));
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "parquet"})
  void rowWithoutAKeyIsReportedAsADigest(String scheme) throws IOException {
    TestDatabase source =
        database(
            "sqlite",
            "create table t (n int, v text)",
            "insert into t values (1, 's3cr3t'), (2, 'b')");
    pipeline(source.url(), database(scheme), "strategy: append, heal: true");
    lockstep("sync").exited(0);
    source.execute("delete from t where n = 1");

    assertThat(lockstep("check", "--json").exited(3).out()).contains(PLANTED);
    assertReportsSayOnly("row_digest");
    assertThat(lockstep("repair", "--json").exited(0).out()).contains(PLANTED);
    assertReportsSayOnly("row_digest");
  }

  @Test
  void reportRowsAsksForTheValues() throws IOException {
    TestDatabase source =
        database(
            "sqlite",
            "create table t (n int, v text)",
            "insert into t values (1, 's3cr3t'), (2, 'b')");
    pipeline(source.url(), database("sqlite"), "strategy: append, report_rows: true");
    lockstep("sync").exited(0);
    source.execute("delete from t where n = 1");

    assertThat(reports().values()).allSatisfy(text -> assertThat(text).contains(PLANTED));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          postgresql | constraint short check (length(v) < 5) | short id=77
          postgresql | constraint once unique (u)             | once
          postgresql | check (cast(u as int) > 0)             | 22P02
          mariadb    | constraint once unique (u)             | 1062 once
          duckdb     | unique (u)                             | Constraint
          duckdb     | check (cast(u as int) > 0)             | CHECK
          """)
  void brokenConstraintIsReportedWithoutTheRow(String scheme, String constraint, String said)
      throws IOException {
    String table = "create table t (id int primary key, v varchar(20), u varchar(20)%s)";
    TestDatabase source =
        database("sqlite", table.formatted(""), "insert into t values (1, 'a', '1')");
    pipeline(source.url(), database(scheme, table.formatted(", " + constraint)), "key: id");
    lockstep("sync").exited(0);
    source.execute("insert into t values (76, 'b', 's3cr3t'), (77, 's3cr3t, too', 's3cr3t')");

    assertThat(lockstep("sync").exited(1).err()).contains(PLANTED);
    assertReportsSayOnly(said.split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          postgresql | 42501   | create function f() returns trigger language plpgsql as $$ begin raise 'No %', new.v using errcode = '42501'; end $$; create trigger x before update on t for each row execute function f()
          mariadb    | 1644    | create trigger x before update on t for each row signal sqlstate '45000' set message_text = new.v
          sqlite     | trigger | create trigger x before update on t begin select raise(abort, new.v); end
          """)
  void whatATriggerSaysIsWithheld(String scheme, String said, String trigger) throws IOException {
    String table = "create table t (id int primary key, v varchar(20))";
    TestDatabase source = database("sqlite", table, "insert into t values (1, 'a')");
    pipeline(source.url(), database(scheme, table, trigger), "key: id");
    lockstep("sync").exited(0);
    source.execute("update t set v = 's3cr3t'");

    assertThat(lockstep("sync").exited(1).err()).contains(PLANTED);
    assertReportsSayOnly(said);
  }

  @ParameterizedTest
  @CsvSource({"postgresql, fail", "duckdb, quarantine", "mariadb, set_null", "parquet, fail"})
  void badValueIsReportedByItsColumnAndKey(String scheme, String policy) throws IOException {
    TestDatabase source =
        database(
            "sqlite",
            "create table t (id int primary key, amount text)",
            "insert into t values (1, '5')");
    pipeline(
        source.url(),
        database(scheme),
        "key: id, types: {amount: integer}, on_bad_value: " + policy);
    lockstep("sync").exited(0);
    source.execute("insert into t values (77, 's3cr3t')");

    assertThat(lockstep("sync").err()).contains(PLANTED);
    assertThat(reports())
        .allSatisfy((place, text) -> assertThat(text).as(place).doesNotContain(PLANTED));
    assertThat(receiver.lines("lockstep_sync").get(1).text()).contains("amount", "id=77");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "duckdb"})
  void failedCastInTheSourceIsWithheld(String scheme) throws IOException {
    TestDatabase source =
        database(scheme, "create table u (id int, v text)", "insert into u values (1, '5')");
    pipeline(
        source.url(),
        database("sqlite"),
        "key: id, query: 'select id, cast(v as int) as v from u'");
    lockstep("sync").exited(0);
    source.execute("update u set v = 's3cr3t'");

    assertThat(lockstep("sync").exited(1).err()).contains(PLANTED);
    assertReportsSayOnly("withheld");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          csv   | id,v\\n1,2 | id,v\\n1,2\\n2,s3cr3t,extra
          csv   | id,v\\n1,2 | id,v\\n1,2\\n2,s3cr3t
          jsonl | {"id": 1} | {"id": s3cr3t}
          jsonl | {"id": 1} | {"id": 1}\\n"s3cr3t"
          """)
  void cellThatAFileReaderQuotesIsWithheld(String ending, String good, String bad)
      throws IOException {
    Path data = Files.writeString(folder.resolve("t." + ending), good.translateEscapes());
    pipeline(data.toString(), database("duckdb"), "key: id, strategy: replace");
    lockstep("sync").exited(0);
    Files.writeString(data, bad.translateEscapes());

    assertThat(lockstep("sync").exited(1).err()).contains(PLANTED);
    assertReportsSayOnly("withheld");
  }

  @Test
  void stateKnowsAKeyedRowByItsKeyAndDigests() throws IOException {
    TestDatabase source =
        database(
            "sqlite",
            "create table t (id int primary key, pay int, born date, v text)",
            "insert into t values (1, 98765432, '1961-02-03', 's3cr3t')");
    TestDatabase destination = database("sqlite");
    pipeline(source.url(), destination, "key: id");

    lockstep("sync").exited(0);

    assertThat(destination.rows("select state from _lockstep_state"))
        .singleElement()
        .asString()
        .contains("witness")
        .doesNotContain(PLANTED, "98765432", "1961-02");
    assertThat(lockstep("sync").exited(0).err()).isEmpty();
  }
}
