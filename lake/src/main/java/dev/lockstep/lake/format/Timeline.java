package dev.lockstep.lake.format;

import dev.lockstep.connector.Snapshots;
import dev.lockstep.connector.Upkeep;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A table's versions, up to the one that it was taken from. */
public interface Timeline {
  /** As {@link Snapshots#list}. */
  List<Snapshots.Entry> list(int limit);

  /** As {@link Snapshots#idAt}. */
  Optional<String> idAt(Instant time);

  /** A number that never falls from one of the table's commits to the next, not even a rollback. */
  long sequence();

  /** Empty if the version is not kept. */
  Optional<TableVersion> at(String id);

  /**
   * Expires the versions that were no longer current at a time, and deletes what only they need.
   */
  Upkeep expire(Instant before);
}
