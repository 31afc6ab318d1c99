package dev.lockstep.lake.table;

import dev.lockstep.connector.DestinationTable.ForeignWrites;
import dev.lockstep.lake.format.Leftovers;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.format.Timeline;
import java.util.Optional;

/** Counts what others have written to a table since Lockstep's last commit. */
final class OtherWriters {
  private static final int RECENT_SNAPSHOTS = 100;

  /** The operations that change no row. */
  private static final String NO_WRITE = "replace|state|OPTIMIZE|VACUUM.*|SET TBLPROPERTIES";

  private OtherWriters() {}

  /** In commits, or in files where the format keeps no past; empty if there are none. */
  static Optional<ForeignWrites> in(TableVersion version) {
    Optional<Timeline> timeline = version.timeline();
    long count =
        timeline.isPresent()
            ? timeline.get().list(RECENT_SNAPSHOTS).stream()
                .takeWhile(entry -> entry.runId() == null)
                .filter(entry -> !entry.operation().matches(NO_WRITE))
                .count()
            : version.newerFiles().stream().filter(file -> !Leftovers.isOwnFile(file)).count();
    return count == 0
        ? Optional.empty()
        : Optional.of(new ForeignWrites(count, timeline.isPresent() ? "commit" : "file"));
  }
}
