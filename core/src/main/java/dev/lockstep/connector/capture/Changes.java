package dev.lockstep.connector.capture;

import dev.lockstep.text.Json;
import java.util.Optional;

/**
 * A table's changes since a position. Until this is closed, the source's engine reads from one
 * snapshot, and {@link #rows} covers every change that the snapshot sees.
 */
public interface Changes extends AutoCloseable {
  ChangedRows rows();

  /**
   * Returns the position to commit with the rows. No change before it may be missing from the
   * snapshot. If nothing has changed it may be the old position, which saves a commit. It is empty
   * if the table cannot be captured.
   */
  Optional<Json> position();

  /** Ends the snapshot, and releases the table's lock. It may be called twice. */
  @Override
  void close();
}
