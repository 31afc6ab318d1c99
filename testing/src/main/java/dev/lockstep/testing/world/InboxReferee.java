package dev.lockstep.testing.world;

import static java.util.Collections.frequency;

import java.util.List;
import java.util.function.Predicate;

/**
 * Judges one command on an inbox table by what an independent reader saw around it.
 *
 * @param wasRight the rows that the table had to hold before the command
 * @param right those that it has to hold after it
 * @param provable whether the checksum or the files can show that a right table is right
 */
record InboxReferee(
    Command.Answer answer,
    List<InboxRow> before,
    List<InboxRow> after,
    List<InboxRow> wasRight,
    List<InboxRow> right,
    boolean provable) {

  /**
   * A sync keeps a right table right. It need not mend a wrong one, but must not make it worse.
   *
   * @param loaded every row that the files have had
   */
  void judgeSync(List<InboxRow> loaded) {
    if (answer.refusal() != null) {
      require(!before.equals(wasRight), "A sync of a table that was right was refused");
      judgeRefusal("repair|Put that file back");
      return;
    }
    require(
        !before.equals(wasRight) || after.equals(right),
        "The files' rows were not loaded once, whole and in order");
    noRightRowWasHarmed();
    none("A row came from no file", after, row -> !before.contains(row) && !loaded.contains(row));
    none(
        "A row was stored twice",
        after,
        row ->
            frequency(after, row)
                > Math.max(1, Math.max(frequency(before, row), frequency(right, row))));
    none(
        "A new row did not arrive",
        right,
        row ->
            !after.contains(row)
                && !wasRight.contains(row)
                && before.stream().noneMatch(stored -> stored.id() == row.id()));
  }

  /**
   * @param heals whether it may delete orphans
   * @param rowsWait whether files have rows that no sync has loaded
   */
  void judgeCheck(boolean heals, boolean rowsWait) {
    require(heals || after.equals(before), "A check changed the table");
    none("A heal wrote a row", after, row -> frequency(after, row) > frequency(before, row));
    noRightRowWasHarmed();
    if (!after.equals(right)) {
      require(
          answer.summary().startsWith("FAIL"), "The table is wrong, but the check did not fail");
    } else if (rowsWait) {
      require(!answer.passed(), "PASS was said although rows wait in the inbox");
    } else if (provable) {
      require(answer.passed(), "The table is right, but the check did not pass");
    }
  }

  /**
   * @param hasAllFiles whether every file that was loaded is in the inbox or the archive
   */
  void judgeRepair(boolean hasAllFiles) {
    if (answer.refusal() == null) {
      require(after.equals(right), "A repair left the table wrong");
    } else {
      require(!hasAllFiles, "A repair was refused although all files are there");
      judgeRefusal("Put the files back|Restore the files");
    }
  }

  private void judgeRefusal(String remedy) {
    require(after.equals(before), "A refusal changed the table");
    require(
        String.valueOf(answer.refusal()).matches("(?s).*(" + remedy + ").*"),
        "The world gave no reason for this refusal");
  }

  private void noRightRowWasHarmed() {
    none(
        "A right row was deleted or overwritten",
        before,
        row -> frequency(after, row) < Math.min(frequency(before, row), frequency(right, row)));
  }

  private static void none(String fault, List<InboxRow> rows, Predicate<InboxRow> isWrong) {
    List<InboxRow> wrong = rows.stream().filter(isWrong).distinct().toList();
    require(wrong.isEmpty(), fault + ": " + wrong);
  }

  private static void require(boolean condition, String fault) {
    if (!condition) {
      throw new AssertionError(fault);
    }
  }
}
