package dev.lockstep.read.buckets;

import dev.lockstep.engine.Dialect;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A hash of integers in plain arithmetic, so that all engines get the same number. Sums of it are
 * saved with a cursor, so its value must not change.
 */
public final class IntegerHash {
  // Primes just above 2^31. Every engine reads them as 64-bit numbers, and two remainders multiply
  // without overflow.
  private static final long FIRST_PRIME = 2_147_483_659L;
  private static final long SECOND_PRIME = 2_147_483_693L;
  private static final long MULTIPLIER = 1_103_515_245L;

  private IntegerHash() {}

  /**
   * Returns SQL for the hash of a number and some integer columns, or empty if the engine's syntax
   * is not known. The hash is squared modulo a second prime, so that different sets of rows rarely
   * have the same sum.
   */
  public static Optional<String> of(Dialect dialect, String number, List<Column> columns) {
    if (dialect.remainder(number, FIRST_PRIME).isEmpty()) {
      return Optional.empty();
    }
    UnaryOperator<String> reduced = value -> dialect.remainder(value, FIRST_PRIME).orElseThrow();
    String mixed = reduced.apply(number);
    for (Column column : columns) {
      mixed =
          reduced.apply(
              "(%s * %s + %s)".formatted(mixed, MULTIPLIER, reduced.apply(dialect.quote(column))));
    }
    mixed = reduced.apply("(" + mixed + " * " + MULTIPLIER + ")");
    return dialect.remainder("(" + mixed + " * " + mixed + ")", SECOND_PRIME);
  }
}
