package dev.lockstep.sql.postgres;

import dev.lockstep.LockstepException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Aborts a connection that is waiting for a reply which will never come. A fixed timeout would also
 * abort slow work, such as an index build. So after a period of silence, this opens a second
 * connection and asks the server whether the session is still working. If two checks in a row
 * cannot confirm that, it aborts the connection, and the waiting call fails.
 *
 * <p>The connection's thread reports its waits, and a timer thread watches them.
 */
final class StallWatch extends TimerTask {
  private static final int DEFAULT_SECONDS = 15;
  private static final Timer TIMER = new Timer("lockstep-stall-watch", true);

  private final PostgresAddress address;
  private final Connection watched;

  /** Goes up at the start and at the end of each wait, so it is odd during one. */
  private final AtomicLong waits = new AtomicLong();

  private volatile @Nullable Backend backend;
  private long lastSeen;
  private int failedChecks;

  private StallWatch(PostgresAddress address, Connection watched) {
    this.address = address;
    this.watched = watched;
  }

  /**
   * The server process that serves a session.
   *
   * @param server the server's address and port, as the server itself reports them
   * @param started when the server started, in microseconds since 1970
   * @param seen when this was read, by the same clock
   */
  record Backend(long processId, String server, long started, long seen) {
    /** The select list that {@link #read} takes. */
    static final String COLUMNS =
        "pg_backend_pid(), concat(inet_server_addr(), ':', inet_server_port()), CAST(extract(epoch FROM pg_postmaster_start_time()) * 1e6 AS bigint), CAST(extract(epoch FROM now()) * 1e6 AS bigint)";

    static Backend read(ResultSet row, int firstColumn) throws SQLException {
      return new Backend(
          row.getLong(firstColumn),
          row.getString(firstColumn + 1),
          row.getLong(firstColumn + 2),
          row.getLong(firstColumn + 3));
    }

    /**
     * Whether the probe reached this backend's server, or the one that has restarted in its place.
     */
    boolean isKnownTo(Backend probe) {
      return server.equals(probe.server) && (started == probe.started || probe.started > seen);
    }
  }

  /** Returns how many seconds of silence trigger a check, or 0 if checks are turned off. */
  static int seconds(PostgresAddress address) {
    return PostgresConnections.seconds(address, PostgresConnections.STALL_TIMEOUT, DEFAULT_SECONDS);
  }

  static StallWatch start(PostgresAddress address, Connection connection, int seconds) {
    StallWatch watch = new StallWatch(address, connection);
    if (seconds > 0) {
      TIMER.schedule(watch, seconds * 1000L, seconds * 1000L);
    }
    return watch;
  }

  void backend(Backend serving) {
    backend = serving;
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
    failedChecks = silent && !mayBeWorking() ? failedChecks + 1 : 0;
    if (failedChecks >= 2 && waits.get() == now) {
      abort();
    }
  }

  private boolean mayBeWorking() {
    Backend serving = backend;
    try (Connection probe = PostgresConnections.open(address);
        Statement statement = probe.createStatement()) {
      probe.setNetworkTimeout(Runnable::run, DEFAULT_SECONDS * 1000);
      try (ResultSet row =
          statement.executeQuery(
              "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event_type IS DISTINCT FROM 'Client' AND pid = %s), %s"
                  .formatted(serving == null ? 0 : serving.processId(), Backend.COLUMNS))) {
        row.next();
        // Behind a load balancer the probe may reach another server, which cannot tell.
        return row.getBoolean(1) || (serving != null && !serving.isKnownTo(Backend.read(row, 2)));
      }
    } catch (SQLException e) {
      // A server that rejects the probe, for example with too many connections, is still alive.
      return !PostgresFailures.isConnectionLost(e);
    } catch (LockstepException anotherServerIsTooOld) {
      return true;
    }
  }

  /** Closes the socket at once, whatever another thread is doing with it. */
  void abort() {
    try {
      watched.abort(Runnable::run);
    } catch (SQLException ignored) {
      // It is closed already.
    }
  }
}
