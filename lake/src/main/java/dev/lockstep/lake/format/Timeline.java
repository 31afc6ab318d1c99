package dev.lockstep.lake.format;

import dev.lockstep.connector.MaintenanceCounts;
import dev.lockstep.connector.Snapshots;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A table's history, up to the version from which this object was obtained. */
public interface Timeline {
  /** As {@link Snapshots#list}. */
  List<Snapshots.Entry> list(int limit);

  /** As {@link Snapshots#idAt}. */
  Optional<String> idAt(Instant time);

  /** Returns a number that never decreases from one commit to the next, even after a rollback. */
  long sequence();

  /** Returns the version with this id, or empty if it has expired or never existed. */
  Optional<TableVersion> at(String id);

  /**
   * Expires the versions that had been superseded by the given time, and deletes the files that
   * only they use.
   */
  MaintenanceCounts expire(Instant before);
}
