package dev.lockstep.command.status;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableStatus;
import dev.lockstep.text.IsoTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * Says what is wrong with a table, for {@code status --strict}, {@code /health} and the metrics.
 */
public final class Health {
  private Health() {}

  /**
   * Returns why the table's syncs need attention. A table that is only locked needs none until it
   * is late, because the lock's holder may be syncing it.
   */
  public static Optional<String> ofSync(TableStatus table, Instant now) {
    SyncResult run = table.lastRun();
    Instant synced = table.lastSync();
    if (run != null && run.status() == SyncResult.Status.FAILED) {
      return Optional.of("The last sync failed.");
    } else if (synced == null) {
      return Optional.of("No sync has succeeded yet.");
    } else if (Duration.between(synced, now).compareTo(table.maxLag()) > 0) {
      return Optional.of(
          "The last successful sync, at %s, is older than max_lag."
              .formatted(IsoTime.format(synced.truncatedTo(ChronoUnit.SECONDS))));
    }
    return Optional.empty();
  }

  /** Returns why the table's last check needs attention. A table need not have been checked. */
  public static Optional<String> ofCheck(TableStatus table) {
    return Optional.ofNullable(table.lastCheck())
        .map(TableCheck::verdict)
        .filter(
            verdict -> verdict == TableCheck.Verdict.FAIL || verdict == TableCheck.Verdict.ERROR)
        .map(verdict -> "The last check ended in " + verdict + ".");
  }
}
