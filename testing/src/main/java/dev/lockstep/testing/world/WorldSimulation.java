package dev.lockstep.testing.world;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/**
 * Takes tables through unfriendly worlds, one after another. The destinations take turns, and so
 * does the event that a world begins with. {@code docs/contributing/faults.md} has the system
 * properties. No other run may be under way in this JVM.
 *
 * <p>Transactions stay open across runs, sequences hand out cached numbers, and cursors get odd
 * values. The table is reloaded or rewritten during a read, or row security hides some of it. The
 * source is a paused standby, is restored from a backup, or fails over. The user changes {@code
 * where}, the key, the strategy, the predicates or the source table, or edits the destination by
 * hand.
 *
 * <p>After every command, both sides are read without Lockstep. No live row may have been deleted,
 * overwritten or doubled, and PASS may only be said of equal tables. Once the source is quiet, one
 * sync must bring every row whose cursor moved. A refusal needs a reason in the story, and must
 * change nothing.
 */
public final class WorldSimulation {
  private static final List<String> DESTINATIONS =
      List.of("postgresql", "duckdb", "sqlite", "mariadb", "parquet", "iceberg", "delta");

  private final long seed = Long.getLong("lockstep.seed", 42);
  private final String eventNames = System.getProperty("lockstep.events", ".*");
  private final List<Event> events =
      Stream.of(Event.values()).filter(event -> event.toString().matches(eventNames)).toList();
  private final int episodes = Integer.getInteger("lockstep.episodes", 1);
  private final Totals totals = new Totals();

  private WorldSimulation() {}

  /** Fails with the seed, and with all that happened to the table. */
  public static void run(Path folder) {
    new WorldSimulation().runWorlds(folder);
  }

  /** For a class path that has another release of Lockstep. The argument is an empty folder. */
  public static void main(String[] arguments) throws IOException {
    run(Files.createDirectories(Path.of(arguments[0])));
  }

  private void runWorlds(Path folder) {
    int first = Integer.getInteger("lockstep.firstWorld", 0);
    int end = Integer.getInteger("lockstep.worlds", Event.values().length);
    for (int number = first; number < end; number++) {
      String destination = DESTINATIONS.get(number % DESTINATIONS.size());
      if (destination.matches(System.getProperty("lockstep.to", ".*"))) {
        runWorld(number, destination, folder.resolve("world" + number));
      }
    }
    System.out.printf("simulated worlds, seed %s:%n%s%n", seed, totals);
    if (totals.get(Totals.WORLDS) >= Event.values().length) {
      assertProgress();
    }
  }

  private void runWorld(int number, String destination, Path folder) {
    Random random = new Random(new SplittableRandom(Objects.hash(seed, number)).nextLong());
    List<Event> inTurn = new ArrayList<>(events);
    Collections.rotate(inTurn, -number);
    Setup setup;
    do {
      setup = Setup.draw(destination, events.contains(Event.CACHED_SEQUENCE), random);
    } while (!inTurn.isEmpty() && !inTurn.get(0).isPossible(setup, setup.options()));
    List<String> story = Collections.synchronizedList(new ArrayList<>());
    try {
      new World(setup, inTurn, random, story::add, totals).live(episodes, folder);
    } catch (TestAbortedException noServer) {
      throw noServer;
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          """
          With seed %s, world %s %s
          Replay it with
            testing/faults/worlds -Dlockstep.seed=%1$s -Dlockstep.events='%s' -Dlockstep.episodes=%s -Dlockstep.firstWorld=%2$s -Dlockstep.worlds=%s
          %s"""
              .formatted(
                  seed,
                  number,
                  (e instanceof AssertionError ? "broke a promise. " : "could not go on. ")
                      + e.getMessage(),
                  eventNames,
                  episodes,
                  number + 1,
                  String.join("\n", story)),
          e);
    }
  }

  /** A product that refused everything would break no other rule. */
  private void assertProgress() {
    assertThat(totals.get(Totals.REFUSALS))
        .as(Totals.REFUSALS)
        .isLessThan(totals.get(Totals.RUNS) / 3);
    assertThat(totals.get(Totals.PASSES))
        .as(Totals.PASSES)
        .isGreaterThan(totals.get(Totals.WORLDS) / 2);
    assertThat(totals.get(Totals.WRITTEN)).as(Totals.WRITTEN).isPositive();
    assertThat(totals.get(Totals.DELETED)).as(Totals.DELETED).isPositive();
  }
}
