package dev.lockstep.command.alert;

import dev.lockstep.SyncListener;
import dev.lockstep.SyncResult;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.ReportTargets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a loop's results on a thread of its own, so that a slow receiver delays no table. An
 * alert that the webhook does not confirm is sent again, because no later round repeats it.
 * Thread-safe.
 */
public final class BackgroundPublisher implements AutoCloseable {
  /** Beyond this many alerts, or this many lines for Loki, the oldest are dropped. */
  private static final int BACKLOG = 1000;

  private static final Duration RESEND = Duration.ofSeconds(30);
  private static final int MOST_ATTEMPTS = 20;
  private static final Duration LAST_CHANCE = Duration.ofSeconds(5);

  /** A receiver that keeps failing in one way is mentioned this often. */
  private static final Duration REPEAT_WARNING = Duration.ofMinutes(10);

  private final ReportTargets targets;
  private final ResultPublisher publisher;
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final BlockingQueue<Alert> alerts = new ArrayBlockingQueue<>(BACKLOG);
  private final BlockingQueue<SyncResult> runs = new ArrayBlockingQueue<>(BACKLOG);
  private final AtomicBoolean beats = new AtomicBoolean();
  private final AtomicBoolean isScheduled = new AtomicBoolean();

  /** Used only by the thread. */
  private @Nullable Alert unconfirmed;

  private int attempts;

  public BackgroundPublisher(PipelineSpec spec, SyncListener listener) {
    this.targets = spec.reportTargets();
    this.publisher = new ResultPublisher(spec, withoutRepeats(listener));
    if (targets.webhook() != null) {
      Future<?> unused =
          thread.scheduleWithFixedDelay(
              () -> sendAlerts(true), RESEND.toSeconds(), RESEND.toSeconds(), TimeUnit.SECONDS);
    }
  }

  private static SyncListener withoutRepeats(SyncListener listener) {
    Map<String, Instant> warned = new HashMap<>();
    return new SyncListener() {
      @Override
      public void warning(String receiver, String message) {
        Instant now = Instant.now();
        warned.values().removeIf(time -> time.plus(REPEAT_WARNING).isBefore(now));
        if (warned.putIfAbsent(receiver + message.replaceFirst("[\\d,]+ events?", ""), now)
            == null) {
          listener.warning(receiver, message);
        }
      }
    };
  }

  /**
   * Queues a round's reports.
   *
   * @param news the results that changed or failed
   * @param isHealthy whether to call the heartbeat
   */
  public void publish(List<Alert> newAlerts, List<SyncResult> news, boolean isHealthy) {
    if (!targets.any()) {
      return;
    }
    newAlerts.forEach(alert -> add(alerts, alert));
    news.forEach(run -> add(runs, run));
    if (isHealthy) {
      beats.set(true);
    }
    if (!isScheduled.getAndSet(true)) {
      thread.execute(this::send);
    }
  }

  private static <T> void add(BlockingQueue<T> queue, T item) {
    while (!queue.offer(item)) {
      queue.poll();
    }
  }

  private void send() {
    isScheduled.set(false);
    sendAlerts(false);
    if (beats.getAndSet(false)) {
      publisher.heartbeat();
    }
    List<SyncResult> lines = new ArrayList<>();
    if (runs.drainTo(lines) > 0) {
      publisher.log(lines);
    }
  }

  /** Alerts stay in order, so that a recovery never arrives before its failure. */
  private void sendAlerts(boolean resends) {
    if (unconfirmed != null && !resends) {
      return;
    }
    Alert next = unconfirmed == null ? alerts.poll() : unconfirmed;
    // An alert that the webhook will never accept must not block the later ones for ever.
    while (next != null && (publisher.send(next) || ++attempts == MOST_ATTEMPTS)) {
      attempts = 0;
      next = alerts.poll();
    }
    unconfirmed = next;
  }

  @Override
  public void close() {
    thread.shutdown();
    try {
      thread.awaitTermination(LAST_CHANCE.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      thread.shutdownNow();
    }
  }
}
