package dev.lockstep.sql.mysql.binlog;

/** Tells from the binary log whether a server is idle, so that a short lock is unlikely to hurt. */
public final class QuietLog {
  private QuietLog() {}

  /** Returns false if the log moves between two looks, or may not show the server's commits. */
  public static boolean isQuiet(BinlogServer server) {
    BinlogSettings settings = new BinlogSettings(server);
    return settings.showsActivity()
        && settings.status().orElseThrow().end() == settings.currentStatus().end();
  }
}
