package dev.lockstep.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncLoop;
import dev.lockstep.SyncResult;
import dev.lockstep.connector.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A {@link SyncLoop} on a thread of its own, until it is closed. */
public final class RunningLoop implements AutoCloseable {
  /** Only ends a hang. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final SyncLoop loop;
  private final List<SyncResult> reported = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> endedInterrupted = new CompletableFuture<>();
  private final Thread thread;

  public RunningLoop(SyncLoop loop) {
    this.loop = loop;
    this.thread = new Thread(this::run, "loop");
    thread.start();
  }

  /** Starts rounds with hardly a pause between them. */
  public static RunningLoop of(Pipeline pipeline) {
    return new RunningLoop(pipeline.syncEvery(Duration.ofMillis(20)));
  }

  private void run() {
    try {
      loop.run(round -> reported.addAll(round.tables()));
      endedInterrupted.complete(Thread.interrupted());
    } catch (RuntimeException | Error e) {
      endedInterrupted.completeExceptionally(e);
    }
  }

  public SyncLoop loop() {
    return loop;
  }

  /** The table's results that changed or failed, oldest first. */
  public List<SyncResult> reported(String table) {
    return reported.stream().filter(run -> run.table().equals(table)).toList();
  }

  /** Waits for a successful run of the table that started after this call. */
  public void awaitSync(String table) {
    awaitRun(table, SyncResult.Status.OK);
  }

  /** Waits for a run of the table that started after this call, and ended in this way. */
  public SyncResult awaitRun(String table, SyncResult.Status status) {
    Instant now = Instant.now();
    List<SyncResult> found = new ArrayList<>();
    await(
        table + " to end as " + status,
        () ->
            found.addAll(
                loop.status().stream()
                    .flatMap(known -> Stream.ofNullable(known.lastRun()))
                    .filter(run -> run.table().equals(table) && run.status() == status)
                    .filter(run -> run.startedAt().isAfter(now))
                    .toList()));
    return found.get(0);
  }

  /** Waits for a condition, and fails at once if the loop has thrown. */
  public void await(String what, BooleanSupplier condition) {
    await(
        () -> what + ", with " + loop.status(),
        () -> !endedInterrupted.getNow(false) && condition.getAsBoolean());
  }

  public static void await(Supplier<String> what, BooleanSupplier condition) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!condition.getAsBoolean()) {
      if (Instant.now().isAfter(deadline)) {
        throw new AssertionError("Waited in vain for " + what.get());
      }
      Waits.pause(Duration.ofMillis(10));
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    assertThat(endedInterrupted).succeedsWithin(PATIENCE).isEqualTo(true);
  }
}
