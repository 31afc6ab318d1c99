package dev.lockstep.connector;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The past versions of a table, for a format that keeps them. */
public interface Snapshots {
  /** One version. */
  record Entry(String id, Instant committedAt, String operation, @Nullable String runId) {}

  /** Newest first. */
  List<Entry> list(int limit);

  /** The id of the version that was current at a time; empty if it is not kept. */
  Optional<String> idAt(Instant time);

  /** The rows of a version; empty if it is not kept. */
  Optional<SourceTable> read(String id);
}
