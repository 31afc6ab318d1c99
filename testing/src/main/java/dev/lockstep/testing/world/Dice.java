package dev.lockstep.testing.world;

import java.util.List;
import java.util.Random;

/** Seeded choices among a few values. */
final class Dice {
  private Dice() {}

  @SafeVarargs
  static <T> T pick(Random random, T... values) {
    return values[random.nextInt(values.length)];
  }

  static <T> T pickFrom(Random random, List<T> values) {
    return values.get(random.nextInt(values.size()));
  }
}
