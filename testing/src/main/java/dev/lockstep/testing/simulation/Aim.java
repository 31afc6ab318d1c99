package dev.lockstep.testing.simulation;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/**
 * Chooses each run's {@link Strike}: every Nth call in turn, or else a commit or what follows one.
 * Not thread-safe.
 */
final class Aim {
  private static final int GUESSED_CALLS = 60;

  /** More than a store's request is repeated, so that some outages outlast that. */
  private static final int LONGEST_OUTAGE = 12;

  private final Random random;
  private final int every;
  private final Map<Object, Integer> calls = new HashMap<>();
  private final Map<Object, Integer> callsFromCommit = new HashMap<>();
  private long position;
  private int strikes;

  /** Goes on from where a simulation's earlier tables have stopped, so many strikes in all. */
  Aim(Random random, int every, long earlier) {
    this.random = random;
    this.every = every;
    this.position = earlier / 2 * every;
    this.strikes = random.nextInt(4);
  }

  /** Notes how many calls a run of some kind makes if none fails. */
  void learn(Object kind, Calls made) {
    calls.put(kind, made.made());
    if (made.madeFromCommit() > 0) {
      callsFromCommit.put(kind, made.madeFromCommit());
    }
  }

  /** For a run of some kind that makes about so many commits. */
  Strike next(Object kind, int commits) {
    int further =
        switch (random.nextInt(5)) {
          case 0, 1 -> 0;
          case 2 -> 1 + random.nextInt(LONGEST_OUTAGE);
          default -> Strike.DEATH;
        };
    boolean losesReply = random.nextBoolean();
    boolean cuts = random.nextBoolean();
    int commit = 1 + random.nextInt(commits);
    int later = random.nextInt(1 << 16) % callsFromCommit.getOrDefault(kind, GUESSED_CALLS / 3);
    return switch (strikes++ % 4) {
      case 0 -> new Strike(commit, 1, true, further, cuts);
      case 2 -> new Strike(1, 1 + later, losesReply, further, cuts);
      default -> {
        position += every;
        yield new Strike(
            0,
            1 + Math.floorMod(position, calls.getOrDefault(kind, GUESSED_CALLS)),
            losesReply,
            further,
            cuts);
      }
    };
  }
}
