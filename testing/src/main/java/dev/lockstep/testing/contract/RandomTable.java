package dev.lockstep.testing.contract;

import dev.lockstep.testing.contract.ReferenceModel.Row;
import dev.lockstep.testing.contract.ReferenceModel.Setup;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Source rows that change by a seed, from few values so that ties and repeats are common. */
final class RandomTable {
  private static final int CHANGES_PER_ROUND = 15;

  private final Setup setup;
  private final Random random;
  private final List<Row> rows = new ArrayList<>();
  private int clock;

  RandomTable(Setup setup, long seed) {
    this.setup = setup;
    this.random = new Random(seed);
  }

  /** Inserts, updates and deletes some rows, and returns all that remain. */
  List<Row> nextRound() {
    for (int change = 0; change < CHANGES_PER_ROUND; change++) {
      clock += random.nextInt(8) == 0 ? 1 : 0;
      if (!rows.isEmpty() && random.nextInt(4) == 0) {
        rows.remove(random.nextInt(rows.size()));
      } else if (!rows.isEmpty() && random.nextInt(4) == 0) {
        put(rows.get(random.nextInt(rows.size())));
      } else {
        put(randomRow(orNull(clock)));
      }
    }
    // The source keeps a row at its newest time, so that its greatest cursor never moves back.
    put(randomRow(clock));
    return List.copyOf(rows);
  }

  private Row randomRow(@Nullable Integer stamp) {
    return new Row(
        random.nextInt(20),
        orNull((long) random.nextInt(2)),
        orNull(random.nextBoolean() ? "" : "a"),
        stamp,
        null);
  }

  private void put(Row row) {
    if (setup.keyed) {
      rows.removeIf(old -> old.id() == row.id());
    }
    rows.add(row);
  }

  private <T> @Nullable T orNull(T value) {
    return random.nextInt(4) == 0 ? null : value;
  }
}
