package dev.lockstep.sql.h2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.connector.FailurePoints;
import dev.lockstep.testing.Proxies;
import dev.lockstep.testing.contract.Outcome;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Stops syncs before chosen statements, so that a test decides their order. One runs at a time. */
final class TakingTurns implements FailurePoints.Interference {
  static final String NO_RETRY = "the test allows no second attempt";

  private final Queue<String> awaited = new ArrayDeque<>();
  private volatile Runnable stop = () -> {};

  /**
   * Runs a sync until statements with these words have come in this order, and stops it before the
   * last of them. The result lets it finish.
   */
  Supplier<Outcome> syncUntil(Pipeline pipeline, String... words) {
    CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    CompletableFuture<Boolean> resumed = new CompletableFuture<>();
    awaited.addAll(List.of(words));
    stop =
        () -> {
          stopped.complete(true);
          resumed.join();
        };
    CompletableFuture<Outcome> run =
        CompletableFuture.supplyAsync(
            () -> Outcome.sync(pipeline), work -> new Thread(work).start());
    CompletableFuture.anyOf(stopped, run).join();
    assertThat(stopped).as("The sync stopped").isDone();
    return () -> {
      resumed.complete(true);
      return run.join();
    };
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> T watched(T real, Object place) {
    return place.equals(H2Engine.class)
        ? (T)
            Proxies.standIn(
                Connection.class,
                (proxy, method, arguments) -> {
                  Object result = Proxies.invoke(real, method, arguments);
                  return method.getName().equals("createStatement") ? watching(result) : result;
                })
        : real;
  }

  private Statement watching(Object real) {
    return Proxies.standIn(
        Statement.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("execute")
              && !awaited.isEmpty()
              && arguments[0].toString().contains(awaited.peek())) {
            awaited.remove();
            if (awaited.isEmpty()) {
              stop.run();
            }
          }
          return Proxies.invoke(real, method, arguments);
        });
  }

  @Override
  public void pause(Duration duration) {
    throw new IllegalStateException(NO_RETRY);
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }
}
