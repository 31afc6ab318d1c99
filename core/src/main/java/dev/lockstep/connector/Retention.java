package dev.lockstep.connector;

import dev.lockstep.text.Errors;
import java.time.Duration;

/**
 * Which past versions of a table are kept while it is synced all the time. A version expires only
 * if neither limit keeps it.
 *
 * @param age how long a version is kept after it was replaced
 * @param versions how many of the newest versions are kept
 * @param isDefault true if the user chose nothing, so that a longer age in the table's own
 *     properties applies
 */
public record Retention(Duration age, int versions, boolean isDefault) {
  /** Long enough for most running queries, and short enough for a commit every second. */
  public static final Retention DEFAULT = new Retention(Duration.ofMinutes(15), 100, true);

  public Retention {
    if (age.isNegative()) {
      throw Errors.usage("The time to retain snapshots cannot be negative.");
    }
  }

  public static Retention of(Duration age) {
    return new Retention(age, 1, false);
  }
}
