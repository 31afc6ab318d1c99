package dev.lockstep.lake.table;

import dev.lockstep.connector.Snapshots;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.lake.format.TableFile;
import dev.lockstep.lake.format.Timeline;
import dev.lockstep.lake.scan.Scan;
import dev.lockstep.lake.storage.Parallel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Lists a table's snapshots, and reads their rows. */
record LakeSnapshots(Timeline timeline, Scan scan, Path folder) implements Snapshots {
  @Override
  public List<Entry> list(int limit) {
    return timeline.list(limit);
  }

  @Override
  public Optional<String> idAt(Instant time) {
    return timeline.idAt(time);
  }

  /**
   * Returns empty if data files are missing, since a Delta log may still list a version that was
   * vacuumed.
   */
  @Override
  public Optional<SourceTable> read(String id) {
    return timeline
        .at(id)
        .filter(
            version ->
                !Parallel.overFiles(
                        version.files().stream().map(TableFile::path).toList(), Files::exists)
                    .contains(false))
        .map(version -> scan.table(version, folder, false));
  }
}
