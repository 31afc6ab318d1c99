package dev.lockstep.testing.world;

import static java.util.stream.Collectors.joining;

import dev.lockstep.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** An inbox's destination table, as programs other than Lockstep read and write it. */
final class InboxTable {
  static final String NAME = "items";

  private final InboxSetup setup;
  private final TestDatabase database;
  private final Consumer<String> story;

  /** Each different content that it has had, oldest first. */
  private final List<List<InboxRow>> backups = new ArrayList<>();

  private List<InboxRow> rows = List.of();
  private long edits;

  InboxTable(InboxSetup setup, TestDatabase database, Consumer<String> story) {
    this.setup = setup;
    this.database = database;
    this.story = story;
  }

  /** As it was last read; under scd2, its current rows. */
  List<InboxRow> rows() {
    return rows;
  }

  void readAgain() {
    String query = "select %s from %s where %s".formatted(InboxRow.COLUMNS, NAME, current());
    rows = InboxRow.sorted(database.rows(query).stream().map(InboxRow::parse).toList());
  }

  void backUp() {
    if (!rows.isEmpty() && !backups.contains(rows)) {
      backups.add(rows);
    }
  }

  private String current() {
    return setup.keepsHistory() ? "valid_to is null" : "1 = 1";
  }

  /** Changes a value, deletes a row or all rows, adds one, or swaps two rows' values. */
  void edit(Random random) {
    if (rows.isEmpty()) {
      return;
    }
    InboxRow row = Dice.pickFrom(random, rows);
    InboxRow other = Dice.pickFrom(random, rows);
    String history = setup.keepsHistory() ? ", valid_from, valid_to" : "";
    switch (random.nextInt(9)) {
      case 0, 1 -> execute(setNote(row, "edited" + ++edits));
      case 2, 3 -> execute("delete from " + NAME + where(row));
      case 4, 5 ->
          execute(
              "insert into %1$s (%2$s%3$s) select %4$s, seq, note, sold%3$s from %1$s%5$s"
                  .formatted(NAME, InboxRow.COLUMNS, history, - ++edits, where(row)));
      case 6, 7 -> execute(setNote(row, other.note()), setNote(other, row.note()));
      default -> execute("delete from " + NAME);
    }
  }

  private String setNote(InboxRow row, String note) {
    return "update %s set note = '%s'%s".formatted(NAME, note, where(row));
  }

  private String where(InboxRow row) {
    return " where id = %s and seq = %s and %s".formatted(row.id(), row.seq(), current());
  }

  /** Puts back the rows of an older backup, and leaves Lockstep's state as it is. */
  void rollBack(Random random) {
    List<List<InboxRow>> older = backups.stream().filter(backup -> !backup.equals(rows)).toList();
    if (!older.isEmpty()) {
      String values =
          Dice.pickFrom(random, older).stream()
              .map(
                  row ->
                      "(%s, %s, '%s', '%s')".formatted(row.id(), row.seq(), row.note(), row.sold()))
              .collect(joining(", "));
      execute(
          "delete from " + NAME,
          "insert into %s (%s) values %s".formatted(NAME, InboxRow.COLUMNS, values));
    }
  }

  private void execute(String... sql) {
    story.accept("by hand: " + String.join("; ", sql));
    database.execute(sql);
    readAgain();
  }
}
