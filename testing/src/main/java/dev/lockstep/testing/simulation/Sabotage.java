package dev.lockstep.testing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;

/** Makes one chosen call of a run fail, for a test that tries each in turn. Calls count from 1. */
public final class Sabotage {
  private Sabotage() {}

  /** That call alone fails. Says whether the run got so far. */
  public static boolean failingAt(int call, Runnable run) throws SQLException {
    return strike(new Strike(0, call, false, 0, false), run);
  }

  /**
   * Every call from that one on fails, where the run's first commit is call 1. Says whether it got
   * so far.
   */
  public static boolean dyingAfterCommit(int call, Runnable run) throws SQLException {
    return strike(new Strike(1, call, false, Strike.DEATH, false), run);
  }

  private static boolean strike(Strike strike, Runnable run) throws SQLException {
    Calls calls = new Calls(strike);
    try (Saboteur saboteur = new Saboteur(calls)) {
      run.run();
      assertThat(saboteur.closeConnections())
          .as("connections left open after %s", calls.struck())
          .isZero();
    }
    return calls.struck().isPresent();
  }
}
