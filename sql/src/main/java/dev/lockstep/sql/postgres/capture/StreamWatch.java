package dev.lockstep.sql.postgres.capture;

import dev.lockstep.LockstepException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks after an open stream while nobody reads it. It answers the server, which would otherwise
 * drop the stream. It also notices a shutdown, which waits until a stream has confirmed the whole
 * log or is closed. The stream itself gives no sign of that, but ordinary sessions are ended first.
 */
final class StreamWatch implements AutoCloseable {
  private static final int SECONDS = 1;
  private static final int REPLY_SECONDS = 10;

  private final Server server;
  private final ScheduledExecutorService timer;
  private @Nullable Connection session;

  /** {@code tick} is told, on another thread, whether the server still takes queries. */
  StreamWatch(Server server, Consumer<Boolean> tick) {
    this.server = server;
    this.timer =
        Executors.newSingleThreadScheduledExecutor(
            task -> {
              Thread thread = new Thread(task, "lockstep-stream-watch");
              thread.setDaemon(true);
              return thread;
            });
    Future<?> unused =
        timer.scheduleWithFixedDelay(
            () -> tick.accept(isServerUp()), SECONDS, SECONDS, TimeUnit.SECONDS);
  }

  private boolean isServerUp() {
    try {
      if (session == null) {
        session = server.connect();
      }
      return session.isValid(REPLY_SECONDS);
    } catch (SQLException e) {
      // A server that has no connection to spare is still up.
      return "53300".equals(e.getSQLState());
    } catch (LockstepException e) {
      return false;
    }
  }

  private void disconnect() {
    try {
      if (session != null) {
        session.close();
      }
    } catch (SQLException ignored) {
      // An idle session has nothing to lose.
    }
  }

  @Override
  public void close() {
    timer.execute(this::disconnect);
    timer.shutdown();
  }
}
