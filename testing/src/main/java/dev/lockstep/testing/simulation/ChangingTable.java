package dev.lockstep.testing.simulation;

import static java.util.stream.Collectors.joining;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.ReferenceModel.Row;
import dev.lockstep.testing.contract.ReferenceModel.Setup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** A source table whose rows and columns change by a seed. Not thread-safe. */
final class ChangingTable implements AutoCloseable {
  static final int LOOKBACK = 2;

  private static final int IDS = 24;

  private final TestDatabase database;
  private final Setup setup;
  private final Random random;
  private final List<Row> rows = new ArrayList<>();
  private final boolean isLogged;
  private List<Row> stored = List.of();
  private int clock = 10;
  private int unusedId = IDS;
  private boolean hasExtra;
  private long amounts;

  /** A row that keeps a value too large for an integer, so that the next sync must widen. */
  private int wideId = -1;

  /**
   * Creates the table with some rows.
   *
   * @param isLogged whether it has a primary key, and only the rows that change are written
   */
  ChangingTable(TestDatabase database, Setup setup, boolean isLogged, Random random) {
    this.isLogged = isLogged;
    this.database = database;
    this.setup = setup;
    this.random = random;
    database.execute(
        "create table items (id integer%s, amount integer, note varchar(9), stamp integer)"
            .formatted(isLogged ? " primary key" : ""));
    for (int row = 0; row < IDS / 2; row++) {
      put(random.nextInt(IDS), tick());
    }
    store();
  }

  String url() {
    return database.url();
  }

  List<Row> rows() {
    return List.copyOf(rows);
  }

  /** Changes that a cursor sees, and those that it does not. */
  void changeRows() {
    for (int change = random.nextInt(8); change >= 0; change--) {
      Row some = rows.get(random.nextInt(rows.size()));
      switch (random.nextInt(8)) {
        case 0, 1 -> {
          if (rows.size() > 1 && some.id() != wideId) {
            rows.remove(some);
          }
        }
        // An edit that leaves the cursor alone; without a key, a second row that is the same.
        case 2 -> {
          if (setup.keyed) {
            put(some.id(), some.stamp());
          } else {
            rows.add(some);
          }
        }
        // A late commit, within the lookback or beyond it.
        case 3 -> put(random.nextInt(IDS), clock - 1 - random.nextInt(2 * LOOKBACK));
        case 4 -> put(random.nextInt(IDS), null);
        default -> put(random.nextInt(IDS), tick());
      }
    }
    put(random.nextInt(IDS), tick());
    store();
  }

  /** Only such changes as every strategy but scd2 takes over without a trace of the rows before. */
  void changeRowsVisibly() {
    clock++;
    for (int edit = 0; edit < 3 && setup.keyed && setup != Setup.APPEND; edit++) {
      put(rows.get(random.nextInt(rows.size())).id(), clock);
    }
    // The lookback would make up for a resumed load that saves too late a cursor.
    clock += LOOKBACK + 1;
    put(unusedId++, clock);
    store();
  }

  void addExtra() {
    database.execute("alter table items add column extra integer");
    hasExtra = true;
    rows.replaceAll(row -> row.withExtra(row.id() * 7));
    store();
  }

  void dropExtra() {
    database.execute("alter table items drop column extra");
    hasExtra = false;
    rows.replaceAll(row -> row.withExtra(null));
    stored = rows();
  }

  /** SQLite's integers are wide from the start. */
  boolean canWiden() {
    return amounts == 0 && !url().startsWith("sqlite:");
  }

  void widenAmount() {
    database.execute("alter table items alter column amount type bigint");
    amounts = 1L << 40;
    wideId = unusedId;
    put(unusedId++, clock);
    store();
  }

  /** Mostly the same time again, so that ties are common. */
  private int tick() {
    clock += random.nextInt(3) == 0 ? 1 : 0;
    return clock;
  }

  private void put(int id, @Nullable Integer stamp) {
    if (setup.keyed) {
      rows.removeIf(old -> old.id() == id);
    }
    rows.add(
        new Row(
            id,
            random.nextInt(5) == 0 && id != wideId ? null : amounts + random.nextInt(3),
            Arrays.asList("a", "b", null).get(random.nextInt(3)),
            stamp,
            hasExtra ? id * 7 : null));
  }

  private void store() {
    if (isLogged) {
      database.execute(edits().toArray(String[]::new));
    } else {
      database.execute(
          "delete from items",
          rows.stream().map(Row::literal).collect(joining(", ", "insert into items values ", "")));
    }
    stored = rows();
  }

  /** The statements that turn the stored rows into the wanted ones, some by changing a key. */
  private List<String> edits() {
    List<Integer> storedIds = stored.stream().map(Row::id).toList();
    List<Integer> gone = new ArrayList<>(storedIds);
    gone.removeAll(rows.stream().map(Row::id).toList());
    List<String> edits = new ArrayList<>();
    for (Row row : rows.stream().filter(each -> !stored.contains(each)).toList()) {
      if (storedIds.contains(row.id())) {
        edits.add(update(row.id(), row));
      } else if (!gone.isEmpty() && random.nextBoolean()) {
        edits.add(update(gone.remove(0), row));
      } else {
        edits.add("insert into items values " + row.literal());
      }
    }
    gone.forEach(id -> edits.add("delete from items where id = " + id));
    return edits;
  }

  private String update(int id, Row row) {
    return "update items set id = %s, amount = %s, note = %s, stamp = %s%s where id = %s"
        .formatted(
            row.id(),
            row.amount(),
            row.note() == null ? null : "'" + row.note() + "'",
            row.stamp(),
            hasExtra ? ", extra = " + row.extra() : "",
            id);
  }

  @Override
  public void close() {
    database.close();
  }
}
