package dev.lockstep.testing.world;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;

/** Counts what happened in all worlds of a simulation. Not thread-safe. */
final class Totals {
  static final String WORLDS = "worlds";
  static final String RUNS = "runs";
  static final String INTERRUPTIONS = "runs with an event in their middle";
  static final String REFUSALS = "refusals";
  static final String PASSES = "passed checks";
  static final String WRITTEN = "rows written";
  static final String DELETED = "rows deleted";

  private final Map<String, Long> counts = new TreeMap<>();

  static String of(Event event) {
    return "events of " + event;
  }

  void count(String what) {
    add(what, 1);
  }

  void add(String what, long more) {
    counts.merge(what, more, Long::sum);
  }

  long get(String what) {
    return counts.getOrDefault(what, 0L);
  }

  @Override
  public String toString() {
    return counts.entrySet().stream()
        .map(count -> "%8d %s".formatted(count.getValue(), count.getKey()))
        .collect(joining("\n"));
  }
}
