package dev.lockstep.lake.table;

import dev.lockstep.connector.DestinationTable.ExternalWriteCount;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.format.Timeline;
import dev.lockstep.lake.format.UncommittedFiles;
import java.util.Optional;

/** Counts other programs' writes to a table since Lockstep's last commit. */
final class OtherWriters {
  private static final int RECENT_SNAPSHOTS = 100;

  /** Matches the snapshot operations that change no rows. */
  private static final String NO_WRITE = "replace|state|OPTIMIZE|VACUUM.*|SET TBLPROPERTIES";

  private OtherWriters() {}

  /** Counts commits, or files if the format has no snapshots. Returns empty if there are none. */
  static Optional<ExternalWriteCount> in(TableVersion version) {
    Optional<Timeline> timeline = version.timeline();
    long count =
        timeline.isPresent()
            ? timeline.get().list(RECENT_SNAPSHOTS).stream()
                .takeWhile(entry -> entry.runId() == null)
                .filter(entry -> !entry.operation().matches(NO_WRITE))
                .count()
            : version.newerFiles().stream()
                .filter(file -> !UncommittedFiles.isOwnFile(file))
                .count();
    return count == 0
        ? Optional.empty()
        : Optional.of(new ExternalWriteCount(count, timeline.isPresent() ? "commit" : "file"));
  }
}
