package dev.lockstep.testing.world;

import static dev.lockstep.testing.Unchecked.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/**
 * Takes inbox tables through unfriendly events, one after another. The destinations take turns, and
 * so does the event that a table begins with. {@code docs/contributing/faults.md} has the system
 * properties.
 *
 * <p>A loaded file is renamed, moved, copied, extended, deleted, overwritten or sent again, or its
 * writer pauses during a sync. Someone edits, adds or deletes rows, empties the table, restores old
 * rows, or corrects a wrong {@code date_format}. File names and times never reveal the order of
 * arrival.
 *
 * <p>After every command, the table is read without Lockstep and compared with a model of the
 * files. A sync must keep a correct table correct, and must not damage or duplicate the rows of a
 * wrong one. A check must fail for a wrong table. It must pass for a correct one, unless rows are
 * waiting or an edited table's files cannot prove it. A heal may delete only rows that do not
 * belong. A repair must make the table correct. It may refuse only if a file is gone, and must then
 * change nothing.
 */
public final class InboxSimulation {
  static final String FAILS = "failed checks";
  static final String REPAIRS = "repairs that changed rows";

  private static final List<String> DESTINATIONS =
      List.of("duckdb", "postgresql", "sqlite", "mariadb", "parquet", "iceberg", "delta");
  private static final List<InboxEvent> EVENTS = List.of(InboxEvent.values());

  private final long seed = Long.getLong("lockstep.seed", 42);
  private final int episodes = Integer.getInteger("lockstep.episodes", 2);
  private final Totals totals = new Totals();

  private InboxSimulation() {}

  /** Fails with the seed, and with all that happened to the table. */
  public static void run(Path folder) {
    new InboxSimulation().runInboxes(folder);
  }

  private void runInboxes(Path folder) {
    int first = Integer.getInteger("lockstep.firstInbox", 0);
    int end = Integer.getInteger("lockstep.inboxes", EVENTS.size());
    for (int number = first; number < end; number++) {
      String destination = DESTINATIONS.get(number % DESTINATIONS.size());
      if (destination.matches(System.getProperty("lockstep.to", ".*"))) {
        runInbox(number, destination, folder.resolve("inbox" + number));
      }
    }
    System.out.printf("simulated inboxes, seed %s:%n%s%n", seed, totals);
    if (totals.get(Totals.WORLDS) >= EVENTS.size()) {
      assertThat(totals.get(Totals.PASSES)).as(Totals.PASSES).isPositive();
      assertThat(totals.get(FAILS) + totals.get(REPAIRS)).as("wrong tables").isPositive();
    }
  }

  private void runInbox(int number, String destination, Path folder) {
    Random random = new Random(new SplittableRandom(Objects.hash(seed, number)).nextLong());
    InboxEvent first = EVENTS.get(number % EVENTS.size());
    InboxSetup setup =
        Stream.generate(() -> InboxSetup.draw(destination, random))
            .limit(100)
            .filter(first::isPossible)
            .findFirst()
            .orElseGet(() -> InboxSetup.draw(destination, random));
    List<InboxEvent> events =
        Stream.concat(Stream.of(first), Stream.generate(() -> Dice.pickFrom(random, EVENTS)))
            .filter(event -> event.isPossible(setup))
            .limit(episodes)
            .toList();
    List<String> story = new ArrayList<>(List.of(setup.toString()));
    try (TestDatabase database =
        TestDatabase.of(destination, unchecked(() -> Files.createDirectories(folder)))) {
      boolean misreads = events.contains(InboxEvent.CORRECTED_OPTION);
      new InboxWorld(setup, misreads, database, folder, random, story::add, totals).live(events);
      totals.count(Totals.WORLDS);
    } catch (TestAbortedException noServer) {
      throw noServer;
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          """
          With seed %s, inbox %s %s
          Replay it with
            testing/faults/inboxes -Dlockstep.seed=%1$s -Dlockstep.episodes=%s -Dlockstep.firstInbox=%2$s -Dlockstep.inboxes=%s
          %s"""
              .formatted(
                  seed,
                  number,
                  (e instanceof AssertionError ? "broke a promise. " : "could not go on. ")
                      + e.getMessage(),
                  episodes,
                  number + 1,
                  String.join("\n", story)),
          e);
    }
  }
}
