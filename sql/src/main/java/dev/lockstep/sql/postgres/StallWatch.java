package dev.lockstep.sql.postgres;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Ends a wait that no answer will end. A fixed timeout would also end an index build that is merely
 * long, so after a silence this asks the server, on a second connection, whether the session is
 * working. Twice in a row without a yes, and it cuts the connection, which fails the wait.
 *
 * <p>One thread reports its waits; a timer thread watches them.
 */
final class StallWatch extends TimerTask {
  private static final int USUAL_SECONDS = 15;
  private static final Timer TIMER = new Timer("lockstep-stall-watch", true);

  private final PostgresAddress address;
  private final Connection watched;

  /** Goes up at the start and at the end of each wait, so it is odd during one. */
  private final AtomicLong waits = new AtomicLong();

  private volatile long backend;
  private long lastSeen;
  private int strikes;

  private StallWatch(PostgresAddress address, Connection watched) {
    this.address = address;
    this.watched = watched;
  }

  /** How long a silence may last, or 0 for no watch. */
  static int seconds(PostgresAddress address) {
    return PostgresConnections.seconds(address, PostgresConnections.STALL_TIMEOUT, USUAL_SECONDS);
  }

  static StallWatch start(PostgresAddress address, Connection connection, int seconds) {
    StallWatch watch = new StallWatch(address, connection);
    if (seconds > 0) {
      TIMER.schedule(watch, seconds * 1000L, seconds * 1000L);
    }
    return watch;
  }

  void backend(long processId) {
    backend = processId;
  }

  /** Marks the start or the end of a wait. */
  void toggle() {
    waits.setRelease(waits.getPlain() + 1);
  }

  @Override
  public void run() {
    long now = waits.get();
    boolean silent = now % 2 == 1 && now == lastSeen;
    lastSeen = now;
    strikes = silent && !isWorking() ? strikes + 1 : 0;
    if (strikes >= 2 && waits.get() == now) {
      cut();
    }
  }

  private boolean isWorking() {
    try (Connection probe = PostgresConnections.open(address);
        Statement statement = probe.createStatement()) {
      probe.setNetworkTimeout(Runnable::run, USUAL_SECONDS * 1000);
      try (ResultSet session =
          statement.executeQuery(
              "SELECT 1 FROM pg_stat_activity WHERE wait_event_type IS DISTINCT FROM 'Client'"
                  + " AND pid = "
                  + backend)) {
        return session.next();
      }
    } catch (SQLException e) {
      // A server that turns the probe away, say for want of slots, is at least there.
      return !PostgresFailures.isConnectionLost(e);
    }
  }

  /** Closes the socket at once, whatever another thread is doing with it. */
  void cut() {
    try {
      watched.abort(Runnable::run);
    } catch (SQLException ignored) {
      // It is closed already.
    }
  }
}
