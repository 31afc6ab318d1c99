package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.MariaDbDatabase;
import dev.lockstep.testing.MariaDbServer;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Change capture by real processes, under a steady load and random kills and restarts. {@code
 * testing/faults/capture} runs it.
 */
@EnabledIfSystemProperty(named = "lockstep.seconds", matches = "\\d+")
final class CaptureUnderLoadTest extends Launched {
  private static final long SEED = Long.getLong("lockstep.seed", 42);

  /** Test servers otherwise answer a commit before they log it. */
  private static final String DURABLE = "synchronous_commit = on";

  private enum Event {
    KILL,
    KILL_SOON_AFTER_START,
    SOURCE_CRASH,
    SOURCE_RESTART,
    DESTINATION_CRASH,
    CHECK
  }

  private final Random random = new Random(SEED);
  private final Map<String, Integer> counts = new TreeMap<>();
  private PostgresServer sourceServer;
  private MariaDbServer mariaDbServer;
  private PostgresServer destinationServer;

  static List<Arguments> pairs() {
    List<Arguments> pairs = new ArrayList<>();
    for (String from : List.of("postgresql", "mariadb")) {
      for (String to : List.of("postgresql", "duckdb", "iceberg", "delta")) {
        if (from.matches(System.getProperty("lockstep.from", ".*"))
            && to.matches(System.getProperty("lockstep.to", ".*"))) {
          pairs.add(Arguments.of(from, to));
        }
      }
    }
    return pairs;
  }

  @AfterEach
  void stopServers() {
    if (sourceServer != null) {
      sourceServer.stopAndRemove();
    }
    if (mariaDbServer != null) {
      mariaDbServer.close();
    }
    if (destinationServer != null) {
      destinationServer.stopAndRemove();
    }
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void tablesEndEqualAndNoCheckFails(String from, String to) throws Exception {
    sourceServer = from.equals("postgresql") ? PostgresServer.startAnother(DURABLE) : null;
    mariaDbServer = from.equals("mariadb") ? MariaDbServer.startOwn() : null;
    destinationServer = to.equals("postgresql") ? PostgresServer.startAnother(DURABLE) : null;
    try (TestDatabase source =
            sourceServer == null
                ? TestDatabase.mariadb(mariaDbServer)
                : TestDatabase.postgres(sourceServer);
        TestDatabase destination =
            destinationServer == null
                ? TestDatabase.of(to, folder)
                : TestDatabase.postgres(destinationServer);
        Follower follower = new Follower(source, destination, shell)) {
      Bookkeepers load = new Bookkeepers(source, Integer.getInteger("lockstep.rate", 1000), random);
      try (load) {
        follower.start();
        Instant end = Instant.now().plusSeconds(Long.getLong("lockstep.seconds"));
        do {
          List<Event> events = new ArrayList<>(List.of(Event.values()));
          Collections.shuffle(events, random);
          for (Event event : events) {
            meet(event, follower, source);
          }
        } while (Instant.now().isBefore(end));
        for (int attempt = 0; attempt < 10 && !counts.containsKey("WARN"); attempt++) {
          meet(Event.CHECK, follower, source);
        }
      }
      follower.assertEndsEqual();
      follower.assertReadOnlyChanges();
      assertThat(counts).as("a check met pending changes").containsKey("WARN");
      System.out.printf(
          "captured %s into %s, seed %s: %s changes in %s rounds, %s%n",
          from, to, SEED, load.changes(), follower.rounds(), counts);
    }
  }

  private void meet(Event event, Follower follower, TestDatabase source) throws Exception {
    if (event == Event.DESTINATION_CRASH && destinationServer == null) {
      return;
    }
    follower.awaitProgress();
    count(event.name());
    boolean checks = event == Event.CHECK || random.nextInt(3) == 0;
    try (Shell.Started check = checks ? follower.startCheck() : null) {
      Thread.sleep(random.nextInt(2000));
      cause(event, follower, source);
      if (check != null) {
        judge(check.await(), event);
      }
    }
    if (event == Event.KILL) {
      follower.assertBalanced();
      follower.start();
    }
  }

  private void cause(Event event, Follower follower, TestDatabase source)
      throws IOException, InterruptedException {
    switch (event) {
      case KILL -> follower.kill();
      case KILL_SOON_AFTER_START -> {
        follower.kill();
        follower.start();
        Thread.sleep(random.nextInt(4000));
        follower.kill();
        follower.start();
      }
      case SOURCE_CRASH -> {
        if (source instanceof MariaDbDatabase mariadb) {
          mariadb.crashServer();
        } else {
          sourceServer.crash();
        }
      }
      case SOURCE_RESTART -> {
        if (sourceServer == null) {
          mariaDbServer.restart();
        } else {
          sourceServer.restart();
        }
      }
      case DESTINATION_CRASH -> destinationServer.crash();
      case CHECK -> {}
    }
  }

  /**
   * A check may find a DuckDB file in use, and may end in an error if a server went away under it.
   * It may never fail.
   */
  private void judge(Ended check, Event during) {
    boolean lostServer = during.name().matches("(SOURCE|DESTINATION)_.*");
    if (check.code() == ExitCode.LOCKED) {
      count("LOCKED");
      return;
    } else if (lostServer
        && check.code() == ExitCode.FAILED
        && !check.json().containsKey("tables")) {
      count("ERROR");
      return;
    }
    for (Map<String, Object> table : check.list("tables")) {
      String verdict = (String) table.get("verdict");
      assertThat(verdict)
          .as("seed %s, during %s: %s", SEED, during, table)
          .matches(lostServer ? "PASS|WARN|ERROR" : "PASS|WARN");
      // Unless MariaDB has just crashed, no check may expect a complete read. That would make every
      // difference pending, and so any verdict harmless.
      if (mariaDbServer == null || !table.toString().contains("has crashed")) {
        assertThat(table.get("warnings")).asString().doesNotContain("whole table", "read again");
      }
      count(verdict);
    }
  }

  private void count(String what) {
    counts.merge(what, 1, Integer::sum);
  }
}
