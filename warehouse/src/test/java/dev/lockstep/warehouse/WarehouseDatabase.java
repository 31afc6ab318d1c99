package dev.lockstep.warehouse;

import dev.lockstep.testing.StoredState;
import dev.lockstep.testing.TestDatabase;
import java.util.List;
import java.util.stream.Stream;

/** A test's schema in a warehouse, where each target has a state table of its own. */
public abstract class WarehouseDatabase extends TestDatabase {
  @Override
  public boolean hasLocks() {
    return false;
  }

  /** Only the rows go back. Tables and columns stay as they are. */
  @Override
  public Runnable backUp() {
    List<String> tables = tables();
    tables.forEach(table -> execute("create table backup_" + table + " as select * from " + table));
    return () ->
        tables.forEach(
            table ->
                execute(
                    "delete from " + table,
                    "insert into " + table + " select * from backup_" + table,
                    "drop table backup_" + table));
  }

  private Stream<String> stateTables() {
    return tables().stream().filter(table -> table.startsWith(StateTableCommits.PREFIX));
  }

  @Override
  public List<StoredState> states() {
    return stateTables()
        .flatMap(
            table ->
                rows(
                    "select table_name, format_version, state from %s where part = 0 and commit_id <> ''"
                        .formatted(table))
                    .stream())
        .sorted()
        .map(row -> row.split("\\|", 3))
        .map(row -> new StoredState(row[0], Long.parseLong(row[1]), row[2]))
        .toList();
  }

  @Override
  public void setStateFormat(String table, int version) {
    stateTables()
        .forEach(
            state ->
                execute(
                    "update %s set format_version = %s where table_name = '%s'"
                        .formatted(state, version, table)));
  }
}
