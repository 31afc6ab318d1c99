package dev.lockstep.cli;

import dev.lockstep.text.Words;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Shows progress in a log, as one line per table every ten seconds. A short run prints none. */
final class LineProgress implements Progress {
  private static final long EVERY_NANOS = Duration.ofSeconds(10).toNanos();

  private record Times(long started, long printed) {}

  private final Output output;
  private final LongSupplier nanos;
  private final Map<String, Times> tables = new HashMap<>();

  LineProgress(Output output, LongSupplier nanos) {
    this.output = output;
    this.nanos = nanos;
  }

  @Override
  public synchronized void update(String table, String step, long rows, long expectedRows) {
    long now = nanos.getAsLong();
    Times times = tables.computeIfAbsent(table, name -> new Times(now, now));
    if (now - times.printed < EVERY_NANOS) {
      return;
    }
    tables.put(table, new Times(times.started, now));
    long rate = Math.round(rows * 1e9 / (now - times.started));
    String line =
        "%s: %s, %s, %s rows/s"
            .formatted(table, step, Words.count(rows, "row"), Words.number(rate));
    if (expectedRows > rows && rate > 0) {
      line += ", about %s s left".formatted(Words.number((expectedRows - rows) / rate));
    }
    output.note(line);
  }

  @Override
  public synchronized void finish(String table) {
    tables.remove(table);
  }

  @Override
  public synchronized void interrupt(Runnable printing) {
    printing.run();
  }

  @Override
  public void close() {}
}
