package dev.lockstep.testing.world;

import dev.lockstep.connector.FailurePoints;
import dev.lockstep.testing.Proxies;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets something happen in the middle of a run: just before or after one of its statements that
 * name the source table. Thread-safe.
 */
final class Interruption implements FailurePoints.Interference {
  private static final String COPY = "COPY";
  private static final int MOST_STATEMENTS = 4;

  private final String databaseName;
  private final boolean onlyCopies;
  private final boolean before;
  private final AtomicInteger statementsLeft;
  private final Runnable action;

  /** The action does not happen if the run ends before the chosen statement. */
  Interruption(SourceTable source, Random random, Runnable action) {
    this.databaseName = source.database().url().replaceFirst(".*/", "");
    this.onlyCopies = source.setup.source() == Setup.Source.POSTGRESQL && random.nextBoolean();
    this.before = random.nextBoolean();
    this.statementsLeft = new AtomicInteger(onlyCopies ? 1 : 1 + random.nextInt(MOST_STATEMENTS));
    this.action = action;
  }

  /** No other run may be under way in this JVM. */
  <T> T during(Supplier<T> run) {
    FailurePoints.install(this);
    try {
      return run.get();
    } finally {
      FailurePoints.install(null);
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> T watched(T real, Object place) {
    return real instanceof Connection connection && isSource(connection)
        ? (T) watching(connection)
        : real;
  }

  private boolean isSource(Connection connection) {
    try {
      return connection.getMetaData().getURL().matches(".*/" + databaseName + "(\\?.*)?");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private Connection watching(Connection real) {
    return Proxies.standIn(
        Connection.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("unwrap")) {
            // PostgreSQL's driver starts a COPY from the unwrapped connection.
            return call(COPY, real, method, arguments);
          }
          Object result = Proxies.invoke(real, method, arguments);
          if (result instanceof PreparedStatement prepared) {
            return watching(PreparedStatement.class, prepared, sql(arguments));
          }
          return result instanceof Statement plain ? watching(Statement.class, plain, "") : result;
        });
  }

  private <T extends Statement> T watching(Class<T> type, T real, String prepared) {
    return Proxies.standIn(
        type,
        (proxy, method, arguments) ->
            method.getName().startsWith("execute")
                ? call(prepared + sql(arguments), real, method, arguments)
                : Proxies.invoke(real, method, arguments));
  }

  private static String sql(Object @Nullable [] arguments) {
    return arguments != null && arguments[0] instanceof String sql ? sql : "";
  }

  private @Nullable Object call(
      String sql, Object real, Method method, Object @Nullable [] arguments) throws Throwable {
    boolean counts = sql.equals(COPY) || (!onlyCopies && sql.contains(SourceTable.NAME));
    boolean chosen = counts && statementsLeft.decrementAndGet() == 0;
    if (chosen && before) {
      action.run();
    }
    Object result = Proxies.invoke(real, method, arguments);
    if (chosen && !before) {
      action.run();
    }
    return result;
  }

  @Override
  public void pause(Duration duration) throws InterruptedException {
    Thread.sleep(duration.toMillis());
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }
}
