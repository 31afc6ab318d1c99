package dev.lockstep.connector.capture;

import dev.lockstep.text.Json;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A source's record of changes, as one destination reads it. It uses its source's session, and ends
 * with it. What should outlive one table, such as an open stream, belongs in {@link
 * dev.lockstep.connector.Connectors#shared}. Not thread-safe.
 *
 * <p>A position is a JSON object with at least the text field {@link
 * dev.lockstep.state.CapturePosition#TEXT}. It should also hold a fingerprint of the table, to
 * reveal changes that log no rows.
 */
public interface ChangeLog {
  /** Says what is missing, and changes nothing. Throws if the table can never be captured. */
  CaptureSetup inspect(CapturedTable table);

  /** Creates whatever the source lacks for the table. Throws if a setting or a right is missing. */
  void setUp(CapturedTable table, Listener listener);

  /**
   * Offers, before a read, the positions of all tables that read this log. A log that does not know
   * its tables by itself can then serve them all in one pass.
   */
  default void expect(Supplier<Collection<Json>> positions) {}

  /**
   * Finds what has changed since a position. Unless the settings are read-only, it first sets up
   * what is missing.
   *
   * @param since null if the table has no usable position
   */
  Changes read(CapturedTable table, @Nullable Json since, Listener listener);

  /**
   * Keeps the log readable from here on for this run, even if a sync goes on and releases it. Only
   * a read-only log is asked.
   */
  default void retain() {}

  default Backlog backlog(Json position) {
    return Backlog.UNKNOWN;
  }

  /**
   * Lets the source discard the log that no table needs any more.
   *
   * @param positions by table, the durable position of every table that reads this log
   * @return by table, how far behind each one was, leaving out those that held no log anyway
   */
  default Map<String, Long> release(Map<String, Json> positions) {
    return Map.of();
  }

  /**
   * Like {@link #release}, for when the positions cannot be read. It discards the log only if there
   * is more than {@link CaptureSettings#maxLogBytes} of it, and returns how much there was.
   */
  default long releaseIfOverLimit() {
    return 0;
  }

  /** Undoes the set-up of any table whose owner's writes would now fail because of it. */
  default void protectWriters(Listener listener) {}

  /**
   * Removes what {@link #setUp} made for some tables, and the rest once no table is left. Doing so
   * twice is harmless.
   *
   * @param selects is asked about each table's name in the source, with and without its schema
   * @return a sentence for each thing that was removed
   */
  default List<String> drop(Predicate<String> selects) {
    return List.of();
  }

  /** Hears from work that may take long. */
  interface Listener {
    void warn(String message);

    /** Called often, with the number of changes read so far. Throws if the run was cancelled. */
    void progress(long changes);
  }
}
