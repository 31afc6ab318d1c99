package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.lockstep.Pipeline;
import dev.lockstep.TableDiff;
import dev.lockstep.TableDiff.Verdict;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@link Pipeline#diff} finds between tables that Lockstep did not write. */
final class DiffTest {
  @TempDir Path folder;

  private TestDatabase database(String scheme, String name) throws IOException {
    return TestDatabase.of(scheme, Files.createDirectory(folder.resolve(name)));
  }

  private static Pipeline between(String source, String destination) {
    return Pipeline.to(destination).from(source).tables("t");
  }

  private static TableDiff only(Pipeline pipeline) {
    TableDiff diff = pipeline.diff().tables().get(0);
    assertThat(diff.error()).isNull();
    return diff;
  }

  private static List<Long> counts(TableDiff diff) {
    return List.of(diff.onlyInSource(), diff.onlyInDestination(), diff.different());
  }

  private static List<String> rows(TableDiff diff) {
    return diff.rows().stream()
        .map(row -> row.key() + " " + row.source() + " " + row.destination())
        .toList();
  }

  private Pipeline csv(String source, String destination) throws IOException {
    return between(
        Files.writeString(folder.resolve("a.csv"), source).toString(),
        Files.writeString(folder.resolve("b.csv"), destination).toString());
  }

  @ParameterizedTest
  @CsvSource({
    "postgresql,postgresql",
    "sqlite,postgresql",
    "postgresql,duckdb",
    "duckdb,duckdb",
    "duckdb,sqlite"
  })
  void showsBothValuesAndWritesToNeitherSide(String from, String to) throws IOException {
    try (TestDatabase source = database(from, "a");
        TestDatabase destination = database(to, "b")) {
      source.execute(
          "create table t (id integer primary key, name text, price decimal(10,2))",
          "insert into t values (1, 'a', 1.5), (2, 'b', 2), (3, '', 3), (4, 'd', 4), (6, null, null)");
      destination.execute(
          "create table t (id bigint, name text, price decimal(12,2))",
          "insert into t values (1, 'a', 1.5), (2, 'B', 2), (3, null, 3), (5, 'e', 5.25), (6, null, null)");

      TableDiff diff =
          only(between(source.url(), destination.url()).option("columns", "id", "name"));

      assertThat(diff.verdict()).isEqualTo(Verdict.DIFFERENT);
      assertThat(List.of(diff.source().rows(), diff.destination().rows())).containsExactly(5L, 5L);
      assertThat(diff.columns()).containsExactly(entry("name", 2L));
      assertThat(rows(diff))
          .containsExactly(
              "{id=2} {name=b} {name=B}",
              "{id=3} {name=} {name=null}",
              "{id=4} {name=d} null",
              "{id=5} null {name=e}");
      assertThat(
              only(between(source.url(), destination.url()).option("scope", "id in (1, 6)"))
                  .verdict())
          .isEqualTo(Verdict.EQUAL);
      assertThat(source.tables()).containsExactly("t");
      assertThat(destination.tables()).containsExactly("t");
    }
  }

  @Test
  void needsOnlySelect() {
    try (PostgresDatabase source = TestDatabase.postgres();
        PostgresDatabase destination = TestDatabase.postgres()) {
      String role = "auditor_" + System.nanoTime();
      source.execute("create role " + role + " login password 'audit-secret'");
      for (PostgresDatabase side : List.of(source, destination)) {
        side.execute(
            "create table t as select i as id, md5(i::text) as name from generate_series(1, 50000) i",
            "grant select on t to " + role,
            "revoke temp on database "
                + side.rows("select current_database()").get(0)
                + " from public");
      }
      source.execute("alter role " + role + " set default_transaction_read_only = on");
      destination.execute(
          "update t set name = 'x' where id = 777", "delete from t where id = 50000");
      Pipeline pipeline =
          between(source.urlAs(role, "audit-secret"), destination.urlAs(role, "audit-secret"));

      TableDiff keyed = only(pipeline.option("key", "id"));
      assertThat(counts(keyed)).containsExactly(1L, 0L, 1L);
      assertThat(keyed.destination().rows()).isEqualTo(49_999);
      assertThat(counts(only(pipeline))).containsExactly(2L, 1L, 0L);

      source.execute("insert into t values (5, 'twice')");
      destination.execute("insert into t values (5, 'twice')");
      assertThat(only(pipeline.option("key", "id")).source().repeatedKeys()).isEqualTo(1);
    }
  }

  @Test
  void tableFormatsAndFilesWorkOnEitherSide() throws IOException {
    csv("id,name\n1,a\n2,b\n", "id,name\n1,a\n2,c\n");
    String lake = "parquet:" + folder.resolve("lake");
    assertThat(between(folder.resolve("a.csv").toString(), lake).sync().ok()).isTrue();
    String changed = folder.resolve("b.csv").toString();

    assertThat(rows(only(between(lake, changed).option("key", "id"))))
        .containsExactly("{id=2} {name=b} {name=c}");
    assertThat(rows(only(between(changed, lake).option("key", "id"))))
        .containsExactly("{id=2} {name=c} {name=b}");
  }

  @Test
  void rowsWithARepeatedOrNullKeyAreComparedWhole() throws IOException {
    TableDiff diff =
        only(
            csv("id,v\n1,a\n2,b\n,n\n3,c\n", "id,v\n1,a\n1,a\n2,x\n,n\n,m\n3,c\n")
                .option("key", "id"));

    assertThat(rows(diff))
        .containsExactly("{id=2} {v=b} {v=x}", "{id=1} null {v=a}", "{id=null} null {v=m}");
    assertThat(
            List.of(
                diff.source().nullKeys(),
                diff.destination().nullKeys(),
                diff.destination().repeatedKeys()))
        .containsExactly(1L, 2L, 1L);
  }

  @Test
  void withoutAKeyEveryCopyOfARowCounts() throws IOException {
    assertThat(rows(only(csv("n,v\n1,a\n1,a\n2,b\n", "n,v\n1,a\n2,b\n2,b\n"))))
        .containsExactly("{} {n=1, v=a} null", "{} null {n=2, v=b}");
  }

  @Test
  void columnThatOneSideLacksIsADifferenceUntilItIsExcluded() throws IOException {
    Pipeline pipeline =
        csv("OrderId,Note\n1,a\n", "order_id,loaded\n1,x\n").option("naming", "snake_case");

    TableDiff diff = only(pipeline);
    assertThat(diff.verdict()).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff.source().unmatchedColumns()).containsExactly("Note");
    assertThat(diff.destination().unmatchedColumns()).containsExactly("loaded");
    assertThat(pipeline.option("exclude_columns", "Note", "loaded").diff().ok()).isTrue();
    assertThat(pipeline.option("key", "Note").diff().tables().get(0).error())
        .contains("key column \"Note\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1.50::decimal(9,2)        | '1.5'                              | EQUAL     | 0
          0.5::decimal(2,2)         | '0.5'                              | EQUAL     | 0
          7                         | '007'                              | DIFFERENT | 1
          100                       | '1'                                | DIFFERENT | 0
          1                         | 1.4                                | DIFFERENT | 0
          0.1                       | 0.1::double                        | EQUAL     | 0
          9007199254740993          | 9007199254740992::double           | DIFFERENT | 1
          true                      | 1                                  | EQUAL     | 0
          true                      | 2                                  | DIFFERENT | 0
          date '2024-01-02'         | timestamp '2024-01-02 00:00:00'    | EQUAL     | 0
          date '2024-01-02'         | timestamp '2024-01-02 10:00:00'    | DIFFERENT | 0
          date '2024-01-02'         | '2024-01-02'                       | EQUAL     | 0
          null::date                | 'soon'                             | DIFFERENT | 1
          timestamp '2024-01-02'    | '2024-01-02 00:00:00.000000001'::timestamp_ns | DIFFERENT | 0
          '{"a":1}'::json           | '{"a": 1}'                         | EQUAL     | 0
          '{"a":1}'::json           | '{"a"'                             | DIFFERENT | 1
          [1, 2]                    | '[1,2]'::json                      | EQUAL     | 0
          'a' collate nocase        | 'A' collate nocase                 | DIFFERENT | 0
          """)
  void valuesOfDifferentTypesAreNeverRounded(
      String one, String other, Verdict verdict, long unconvertible) throws IOException {
    try (TestDatabase database = database("duckdb", "a")) {
      database.execute(
          "create table t as select 1 id, " + one + " as v",
          "create table u as select 1 id, " + other + " as v");

      TableDiff diff =
          only(
              between(database.url(), database.url())
                  .option("destination_table", "u")
                  .option("key", "id"));

      assertThat(diff.verdict()).isEqualTo(verdict);
      assertThat(diff.unconvertible().getOrDefault("v", 0L)).isEqualTo(unconvertible);
    }
  }

  @Test
  void valuesThatOnlyTextCanHoldAreComparedToo() {
    try (TestDatabase source = TestDatabase.postgres();
        TestDatabase destination = TestDatabase.postgres()) {
      source.execute(
          "create table t (id int primary key, n numeric(9,2), wide numeric, at timestamptz)",
          "insert into t values (1, 'NaN', 1.50, '2024-01-02Z'), (2, 'NaN', 1, null)");
      destination.execute(
          "create table t (id int, n numeric(9,3), wide numeric, at timestamp)",
          "insert into t values (1, 'NaN', 1.5, '2024-01-02'), (2, null, 1, null)");

      assertThat(rows(only(between(source.url(), destination.url()))))
          .containsExactly("{id=2} {n=NaN} {n=null}");
    }
  }

  @Test
  void missingTablesAndEmptySelectionsAreNotEqual() throws IOException {
    try (TestDatabase source = database("sqlite", "a");
        TestDatabase destination = database("sqlite", "b")) {
      source.execute("create table t (id integer)", "create table mine (id integer)");
      destination.execute("create table t (id integer)", "create table yours (id integer)");
      Pipeline both = Pipeline.to(destination.url()).from(source.url());

      assertThat(both.tables("*").diff().tables())
          .extracting(table -> table.table() + " " + table.verdict())
          .containsExactlyInAnyOrder(
              "t EQUAL", "mine MISSING_IN_DESTINATION", "yours MISSING_IN_SOURCE");
      assertThat(both.tables("t").option("where", "id > 1").diff().tables().get(0).error())
          .contains("nothing was compared");
      assertThat(both.tables("none").diff().tables().get(0).verdict()).isEqualTo(Verdict.ERROR);
    }
  }

  private Ended command(String... more) {
    List<String> words = new ArrayList<>(List.of("diff", "--table", "t", "--key", "id"));
    words.addAll(
        List.of(
            "--from",
            folder.resolve("a.csv").toString(),
            "--to",
            folder.resolve("b.csv").toString()));
    words.addAll(List.of(more));
    return Ended.inProcess(words.toArray(new String[0]));
  }

  @Test
  void commandPrintsSomeRowsAndWritesThemAll() throws IOException {
    csv("id,v\n1,=1+1\n2,b\n3,c\n", "id,v\n1,a\n2,b\n4,d\n");
    Path out = folder.resolve("out.csv");
    Path parquet = folder.resolve("it's.parquet");

    assertThat(command("--json", "--limit", "1", "--out", out.toString()).exited(3).onlyTable())
        .contains(
            entry("only_in_source", "1"),
            entry("only_in_destination", "1"),
            entry("different", "1"),
            entry("columns", Map.of("v", "1")),
            entry(
                "rows",
                List.of(
                    Map.of(
                        "key",
                        Map.of("id", "1"),
                        "source",
                        Map.of("v", "=1+1"),
                        "destination",
                        Map.of("v", "a")))));
    assertThat(Files.readString(out).replace("\"", "").lines())
        .containsExactly(
            "table,difference,key,column,source,destination",
            "t,different,{id:1},v,'=1+1,a",
            "t,only_in_source,{id:3},,{v:c},",
            "t,only_in_destination,{id:4},,,{v:d}");
    assertThat(command("--out", parquet.toString()).exited(3).out())
        .containsPattern("id=1 +v +=1\\+1 +a");
    try (TestDatabase reader = database("duckdb", "reader")) {
      assertThat(
              reader.rows(
                  "select source from '"
                      + parquet.toString().replace("'", "''")
                      + "' order by difference limit 1"))
          .containsExactly("=1+1");
      assertThat(
              reader.rows("select count(*) from '" + parquet.toString().replace("'", "''") + "'"))
          .containsExactly("3");
    }
    command("--scope", "id = 2").exited(0);
  }

  @Test
  void commandNeverWritesOverWhatItCompares() throws IOException {
    csv("id\n1\n", "id\n2\n");

    command("--out", folder.resolve("b.csv").toString()).exited(2).complained("which is compared");
    command("--out", folder.resolve("out.xlsx").toString())
        .exited(2)
        .complained(".csv or .parquet");
    assertThat(folder.resolve("b.csv")).hasContent("id\n2\n");
  }
}
