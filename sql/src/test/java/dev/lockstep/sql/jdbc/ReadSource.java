package dev.lockstep.sql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.text.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A fresh source, which tests write with plain JDBC, and a DuckDB file to sync it into. */
public abstract class ReadSource {
  protected TestDatabase destination;

  /** The source, as Lockstep spells it. */
  protected abstract String url();

  protected abstract Connection connect() throws SQLException;

  @BeforeEach
  final void createDestination(@TempDir Path folder) {
    destination = TestDatabase.duckdb(folder);
  }

  @AfterEach
  final void closeDestination() {
    destination.close();
  }

  protected final void execute(String... statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  protected final Pipeline pipeline(String... tables) {
    return Pipeline.to(destination.url()).from(url()).tables(tables);
  }

  protected final void assertRows(String query, String... expected) {
    assertThat(destination.rows(query)).as(query).containsExactlyInAnyOrder(expected);
  }

  /**
   * Syncs a row of samples and a row of NULLs, in a zone that skips 02:30 on 2026-03-29.
   *
   * @param samples each "type | value | its type in DuckDB | its text there"
   */
  protected final Outcome assertArrives(List<String> samples) {
    List<List<String>> parts =
        samples.stream().map(line -> List.of(line.split(" \\| ", -1))).toList();
    List<Integer> all = IntStream.range(0, parts.size()).boxed().toList();
    execute(
        "create table samples (id int primary key, "
            + Sql.list(all, i -> "v" + i + " " + parts.get(i).get(0))
            + ")",
        "insert into samples values (1, " + Sql.list(parts, sample -> sample.get(1)) + ")",
        "insert into samples (id) values (2)");
    TimeZone usual = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Europe/Madrid"));
    Outcome outcome;
    try {
      outcome = Outcome.sync(pipeline("samples")).counted(Outcome.inserted(2));
    } finally {
      TimeZone.setDefault(usual);
    }
    String values = Sql.list(all, i -> "typeof(v" + i + "), v" + i);
    assertThat(
            destination
                .rows("select " + values + " from samples where id = 1")
                .get(0)
                .split("\\|", -1))
        .containsExactlyElementsOf(
            parts.stream().flatMap(sample -> sample.stream().skip(2)).toList());
    assertRows(
        "select " + Sql.list(all, i -> "v" + i) + " from samples where id = 2",
        String.join("|", Collections.nCopies(all.size(), "NULL")));
    return outcome;
  }
}
