package dev.lockstep.sql.duckdb;

/**
 * Controls which commits are written straight to the DuckDB file, bypassing the write-ahead log.
 */
final class WriteAheadLog {
  /** The size in bytes from which a commit counts as large. */
  static final long LARGE = 2_000_000;

  private WriteAheadLog() {}

  static void bypassForLargeCommits(DuckDbEngine engine) {
    engine.execute("SET checkpoint_threshold = '" + LARGE + "B'");
    engine.execute("RESET auto_checkpoint_skip_wal_threshold");
  }

  /** DuckDB still uses the log for a commit while another session is writing. */
  static void bypassForAllCommits(DuckDbEngine engine) {
    engine.execute("SET checkpoint_threshold = '1B'");
    engine.execute("SET auto_checkpoint_skip_wal_threshold = 0");
  }
}
