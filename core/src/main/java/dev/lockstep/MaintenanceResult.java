package dev.lockstep;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@link Pipeline#maintain} did to one table. Only Lockstep implements it. */
public interface MaintenanceResult {
  String table();

  SyncResult.Status status();

  /** The data files whose rows were moved into new ones. */
  long compactedFiles();

  /** The new data files that replaced the compacted ones. */
  long writtenFiles();

  long expiredSnapshots();

  /** The deleted files, which expired snapshots and killed runs had left behind. */
  long deletedFiles();

  List<String> warnings();

  /** Why the table failed or was locked; null if it is OK. */
  @Nullable String error();
}
