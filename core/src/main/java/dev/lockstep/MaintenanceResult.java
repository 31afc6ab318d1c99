package dev.lockstep;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@link Pipeline#maintain} did to one table. Only Lockstep implements it. */
public interface MaintenanceResult {
  String table();

  SyncResult.Status status();

  /** The data files whose rows were moved into new ones. */
  long compactedFiles();

  /** The data files that took their place. */
  long writtenFiles();

  long expiredSnapshots();

  /** The files that expired snapshots and killed runs had left on the disk. */
  long deletedFiles();

  List<String> warnings();

  /** Why the table failed or was locked; null if it is OK. */
  @Nullable String error();
}
