package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LineProgressTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final AtomicLong seconds = new AtomicLong();
  private final LineProgress progress =
      new LineProgress(
          new Output(new PrintWriter(out), new PrintWriter(err), false, false),
          () -> TimeUnit.SECONDS.toNanos(seconds.get()));

  @Test
  void lineComesEveryTenSecondsWithRateAndTimeLeft() {
    for (int second = 0; second <= 25; second++) {
      update(second, "orders", second * 1000L, 100_000);
    }

    assertThat(err.toString().lines())
        .containsExactly(
            "orders: reading, 10,000 rows, 1,000 rows/s, about 90 s left",
            "orders: reading, 20,000 rows, 1,000 rows/s, about 80 s left");
    assertThat(out.toString()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"50, 0", "50, 40", "0, 40"})
  void timeLeftIsNotGuessedWithoutGrounds(long rows, long expected) {
    update(0, "orders", 0, expected);
    update(10, "orders", rows, expected);

    assertThat(err.toString().lines())
        .containsExactly("orders: reading, " + rows + " rows, " + rows / 10 + " rows/s");
  }

  @Test
  void eachTableHasItsOwnClock() {
    update(0, "orders", 0, 0);
    update(9, "lines", 0, 0);
    update(10, "lines", 10, 0);
    update(10, "orders", 10, 0);

    assertThat(err.toString().lines()).containsExactly("orders: reading, 10 rows, 1 rows/s");
  }

  private void update(long second, String table, long rows, long expected) {
    seconds.set(second);
    progress.update(table, "reading", rows, expected);
  }
}
