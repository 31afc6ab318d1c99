package dev.lockstep.testing.world;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Judges each run of one table by Lockstep's promises. It knows only what the independent readers
 * saw, and nothing of how Lockstep keeps its place. Not thread-safe.
 */
final class Referee {
  private final Setup setup;
  private final Totals totals;

  /** Each row and cursor value that has reached the destination, and that no run has taken away. */
  private final Set<String> delivered = new HashSet<>();

  Referee(Setup setup, Totals totals) {
    this.setup = setup;
    this.totals = totals;
  }

  /** Throws an AssertionError that names the broken rule and the rows. */
  void judge(Run run) {
    noLiveRowWasHarmed(run);
    noRowWasDoubled(run);
    onlyItsOwnKindOfChangeWasMade(run);
    passMeansEqual(run);
    String refusal = run.answer().refusal();
    if (refusal != null) {
      refusalHasReason(run, refusal);
    } else if (isQuiet(run)) {
      workWasDone(run);
    }
    record(run);
  }

  private void noLiveRowWasHarmed(Run run) {
    Set<Object> stored = identities(run.after().rows());
    none(
        "A live row was deleted",
        run.before().rows(),
        row ->
            !stored.contains(identity(row))
                && run.live().stream().allMatch(rows -> identities(rows).contains(identity(row))));
    none(
        "A live row was overwritten",
        removed(run),
        row -> run.live().stream().allMatch(rows -> rows.contains(row)));
    none("History was lost", run.before().closed(), row -> !run.after().closed().contains(row));
  }

  private void noRowWasDoubled(Run run) {
    Map<Object, Long> before = copies(run.before().rows());
    Map<Object, Long> after = copies(run.after().rows());
    none(
        "A row was stored twice",
        run.after().rows(),
        row -> after.getOrDefault(identity(row), 0L) > before.getOrDefault(identity(row), 1L));
  }

  private void onlyItsOwnKindOfChangeWasMade(Run run) {
    Set<Object> stored = identities(run.after().rows());
    switch (run.command()) {
      case SYNC ->
          none(
              "A sync by " + run.options().strategy() + " deleted a row",
              removed(run),
              row -> !run.options().deletesAbsentRows() && !stored.contains(identity(row)));
      case CHECK -> require(run.after().equals(run.before()), "A check changed the destination");
      case HEAL -> none("A heal wrote a row", added(run), row -> true);
      case REPAIR -> {}
    }
  }

  /** A check takes time, so each row may be as the source had it at the start or at the end. */
  private void passMeansEqual(Run run) {
    if (run.answer().passed()) {
      List<Row> stored = run.after().rows();
      none(
          "PASS was said although the tables differ",
          Stream.concat(stored.stream(), run.source().stream().flatMap(List::stream)).toList(),
          row ->
              run.source().stream().noneMatch(rows -> like(row, rows).equals(like(row, stored))));
    }
  }

  private void refusalHasReason(Run run, String refusal) {
    require(run.after().equals(run.before()), "A refusal changed the destination or its state");
    Obstacle reason =
        Stream.concat(run.obstacles().stream(), obstaclesInTable(run))
            .filter(obstacle -> obstacle.isNamedBy(refusal))
            .findFirst()
            .orElseThrow(() -> new AssertionError("The world gave no reason for this refusal"));
    totals.count("refusals for " + reason);
  }

  private Stream<Obstacle> obstaclesInTable(Run run) {
    List<Row> stored = run.before().rows();
    Set<Object> present = identities(run.source().get(0));
    long absent = stored.stream().filter(row -> !present.contains(identity(row))).count();
    Stream.Builder<Obstacle> found = Stream.builder();
    if (setup.keyed() && identities(stored).size() < stored.size()) {
      found.add(Obstacle.DUPLICATE_KEY);
    }
    if (absent == stored.size() || (stored.size() > 20 && absent > stored.size() / 2)) {
      found.add(Obstacle.SHRINKAGE);
    }
    return found.build();
  }

  /** Whether the run read the real source, and no commit changed that meanwhile. */
  private static boolean isQuiet(Run run) {
    return run.source().stream().distinct().count() == 1
        && !run.obstacles().contains(Obstacle.OLDER_SOURCE)
        && !run.obstacles().contains(Obstacle.OTHER_TABLE);
  }

  private void workWasDone(Run run) {
    List<Row> source = run.source().get(0);
    List<Row> stored = run.after().rows();
    boolean readsAll = run.command() == Command.REPAIR || !run.options().has("cursor");
    if (run.command() == Command.SYNC || run.command() == Command.REPAIR) {
      none(
          readsAll
              ? "A complete read did not bring a row"
              : "A row whose cursor moved did not come",
          source,
          row ->
              (readsAll || !delivered.contains(position(row)))
                  && !stored.contains(row)
                  && !isLeftAlone(row, run));
    } else if (run.obstacles().isEmpty() && stored.equals(source)) {
      require(run.answer().passed(), "The tables are equal, but the check did not pass");
    }
    boolean deletes =
        switch (run.command()) {
          case SYNC -> readsAll && run.options().deletesAbsentRows();
          case CHECK -> false;
          case HEAL -> setup.keyed() && run.obstacles().isEmpty();
          case REPAIR -> true;
        };
    Set<Object> present = identities(source);
    none("A row that is gone stayed", stored, row -> deletes && !present.contains(identity(row)));
  }

  /** Whether the options say that the stored row with this key is not to be updated. */
  private boolean isLeftAlone(Row row, Run run) {
    return like(row, run.before().rows()).stream()
        .anyMatch(
            stored ->
                run.options().appends()
                    || (run.options().has("version") && stored.amount() > row.amount()));
  }

  private void record(Run run) {
    removed(run).forEach(row -> delivered.remove(position(row)));
    run.source().stream()
        .flatMap(List::stream)
        .filter(run.after().rows()::contains)
        .forEach(row -> delivered.add(position(row)));
    Set<Object> stored = identities(run.after().rows());
    totals.count(Totals.RUNS);
    totals.add(Totals.REFUSALS, run.answer().refusal() == null ? 0 : 1);
    totals.add(Totals.PASSES, run.answer().passed() ? 1 : 0);
    totals.add(Totals.WRITTEN, added(run).size());
    totals.add(
        Totals.DELETED,
        removed(run).stream().filter(row -> !stored.contains(identity(row))).count());
  }

  /** After a restore the source gives out its old ids and stamps again, to other rows. */
  void forgetDeliveries() {
    delivered.clear();
  }

  private String position(Row row) {
    return row.id() + (setup.cursor() == CursorKind.ID ? "" : " at " + row.stamp());
  }

  /** What tells a row from all others: its id, or without a key all its values. */
  private Object identity(Row row) {
    return setup.keyed() ? row.id() : row;
  }

  private Set<Object> identities(List<Row> rows) {
    return rows.stream().map(this::identity).collect(toSet());
  }

  private Map<Object, Long> copies(List<Row> rows) {
    return rows.stream().collect(groupingBy(this::identity, counting()));
  }

  private List<Row> like(Row row, List<Row> rows) {
    return rows.stream().filter(other -> identity(other).equals(identity(row))).toList();
  }

  private static List<Row> removed(Run run) {
    return run.before().rows().stream().filter(row -> !run.after().rows().contains(row)).toList();
  }

  private static List<Row> added(Run run) {
    return run.after().rows().stream().filter(row -> !run.before().rows().contains(row)).toList();
  }

  private static void none(String fault, Collection<Row> rows, Predicate<Row> isWrong) {
    List<Row> wrong = rows.stream().filter(isWrong).distinct().toList();
    require(wrong.isEmpty(), fault + ": " + wrong);
  }

  private static void require(boolean condition, String fault) {
    if (!condition) {
      throw new AssertionError(fault);
    }
  }
}
