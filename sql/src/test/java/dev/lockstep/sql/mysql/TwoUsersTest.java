package dev.lockstep.sql.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.MariaDbDatabase;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** MySQL's catalog shows each user only its own tables, and one run may write as several users. */
final class TwoUsersTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.sqlite(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.mariadb();
  }

  @Test
  void foreignKeyThatAnotherUserCannotSeeStillProtectsASyncedTable() {
    for (TestDatabase side : List.of(source(), destination())) {
      side.execute(
          "create table notes (id integer primary key)",
          "create table parents (id integer primary key)",
          "create table children (id integer primary key, parent integer, foreign key (parent) references parents (id) on delete cascade)");
    }
    source()
        .execute(
            "insert into parents values (1), (2)", "insert into children values (1, 1), (2, 2)");
    assertThat(pipeline("notes", "parents", "children").sync().ok()).isTrue();
    source().execute("insert into notes values (1)", "delete from parents where id = 2");
    Map<String, Object> tables = new LinkedHashMap<>();
    tables.put("notes", Map.of("destination", userOfNotes()));
    tables.put("parents", Map.of("strategy", "replace"));

    Pipeline both =
        Pipeline.of(
            Map.of("source", source().url(), "destination", destination().url(), "tables", tables));

    Outcome.of(both.sync().tables().get(1)).failed("children");
    assertRows("select id from children", "1", "2");
  }

  private String userOfNotes() {
    MariaDbDatabase database = (MariaDbDatabase) destination();
    String name = "notes_" + database.name();
    String account = name + "@'127.0.0.1'";
    database.executeOwn(
        "create user " + account + " identified by 'secret'",
        "grant create temporary tables on * to " + account);
    for (String table : List.of("notes", "_lockstep_state", "_lockstep_runs", "_lockstep_files")) {
      database.executeOwn("grant all on " + table + " to " + account);
    }
    return database.url(name, "secret", database.port());
  }
}
