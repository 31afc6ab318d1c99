package dev.lockstep.command.loop;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The threads of a loop. New tables, failing tables and healthy tables each have their own, so that
 * a first load, or a wait for a lock or a server, does not delay the tables that are in step.
 * Thread-safe.
 */
final class Lanes implements AutoCloseable {
  /** A healthy table that has run for this long no longer holds up the others. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** How many threads may stand in for such tables. Each one may need a table's worth of memory. */
  private static final int SPARE_THREADS = 2;

  private final int threads;
  private final ThreadPoolExecutor firstRuns;
  private final ThreadPoolExecutor failing;
  private final ThreadPoolExecutor healthy;

  /** The healthy tables that have been submitted and have not ended. */
  private int unfinished;

  /** When each running healthy table started. */
  private final Map<Runnable, Long> started = new HashMap<>();

  Lanes(int threads) {
    this.threads = threads;
    this.firstRuns = pool(threads);
    this.failing = pool(threads);
    this.healthy = pool(threads);
  }

  private static ThreadPoolExecutor pool(int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(threads, threads, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  Executor firstRuns() {
    return firstRuns;
  }

  Executor failing() {
    return failing;
  }

  Executor healthy() {
    return this::submit;
  }

  private synchronized void submit(Runnable table) {
    unfinished++;
    healthy.execute(
        () -> {
          begin(table);
          try {
            table.run();
          } finally {
            end(table);
          }
        });
  }

  private synchronized void begin(Runnable table) {
    started.put(table, System.nanoTime());
  }

  private synchronized void end(Runnable table) {
    started.remove(table);
    unfinished--;
    replaceSlowThreads();
  }

  /** Lends the healthy tables a thread for each one that a slow table occupies. */
  synchronized void replaceSlowThreads() {
    int size = threads + Math.min(SPARE_THREADS, slow());
    if (size > healthy.getMaximumPoolSize()) {
      healthy.setMaximumPoolSize(size);
      healthy.setCorePoolSize(size);
    } else if (size < healthy.getMaximumPoolSize()) {
      healthy.setCorePoolSize(size);
      healthy.setMaximumPoolSize(size);
    }
  }

  /** Whether a healthy table is waiting for its turn, or is likely to end soon. */
  synchronized boolean isBusy() {
    return unfinished > slow();
  }

  private int slow() {
    long limit = System.nanoTime() - PATIENCE.toNanos();
    return (int) started.values().stream().filter(start -> start - limit < 0).count();
  }

  @Override
  public void close() {
    List.of(firstRuns, failing, healthy).forEach(ThreadPoolExecutor::shutdown);
  }
}
