package dev.lockstep.testing.world;

import dev.lockstep.testing.StoredState;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.simulation.Site;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** The destination table, as programs other than Lockstep read and write it. */
final class DestinationTable implements AutoCloseable {
  /**
   * @param rows under scd2, the current ones
   * @param closed the rows that scd2 has closed
   * @param states Lockstep's progress
   */
  record Contents(List<Row> rows, List<Row> closed, List<StoredState> states) {}

  private static final String NAME = SourceTable.NAME;

  private final Setup setup;
  private final Site site;
  private Contents contents = new Contents(List.of(), List.of(), List.of());
  private long edits;

  DestinationTable(Setup setup, Path folder) {
    this.setup = setup;
    this.site = new Site(setup.destination(), folder);
    if (setup.handMade()) {
      String stamp =
          switch (setup.cursor()) {
            case TIME -> setup.destination().equals("sqlite") ? "timestamptz text" : "timestamptz";
            case LOCAL_TIME -> "timestamp";
            default -> "bigint";
          };
      database()
          .execute(
              "create table %s (id bigint, shop bigint, amount bigint, note text, stamp %s)"
                  .formatted(NAME, stamp));
    }
  }

  TestDatabase database() {
    return site.database();
  }

  /** As it was last read; empty until a sync has created the table. */
  Contents contents() {
    return contents;
  }

  /** Call this after anything that may have changed the table, once that exists. */
  void readAgain() {
    boolean history = setup.options().keepsHistory();
    contents =
        new Contents(
            rows(current()),
            history ? rows("valid_to is not null") : List.of(),
            database().states());
  }

  private String current() {
    return setup.options().keepsHistory() ? "valid_to is null" : "1 = 1";
  }

  private List<Row> rows(String condition) {
    return Row.parse(
        database().rows("select %s from %s where %s".formatted(Row.COLUMNS, NAME, condition)));
  }

  /** Makes one edit of the kind that people make by hand, and returns its SQL. */
  String edit(Random random) {
    List<Row> rows = contents.rows();
    if (rows.isEmpty()) {
      return "none, as the table is empty";
    }
    Row row = Dice.pickFrom(random, rows);
    String chosen =
        " where id = %s and amount = %s and %s".formatted(row.id(), row.amount(), current());
    String history = setup.options().keepsHistory() ? ", valid_from, valid_to" : "";
    String copy =
        "insert into %s select %%s, shop, amount, note, stamp%s from %1$s%s"
            .formatted(NAME, history, chosen);
    boolean takesDuplicates = setup.handMade() || !setup.keyed();
    String sql =
        switch (random.nextInt(takesDuplicates ? 8 : 7)) {
          case 0, 1 -> "delete from " + NAME + chosen;
          case 2 -> "update " + NAME + " set note = 'edited'" + chosen;
          case 3 -> "update " + NAME + " set amount = amount + 100000" + chosen;
          case 4 -> "update " + NAME + " set stamp = null" + chosen;
          case 5 -> copy.formatted(--edits);
          case 6 -> "delete from " + NAME + " where " + current();
          default -> copy.formatted("id");
        };
    database().execute(sql);
    readAgain();
    return sql;
  }

  @Override
  public void close() {
    site.close();
  }
}
