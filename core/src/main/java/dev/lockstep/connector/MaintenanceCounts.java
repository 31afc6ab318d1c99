package dev.lockstep.connector;

import dev.lockstep.MaintenanceResult;

/** What maintenance did to a table's files, counted as {@link MaintenanceResult} says. */
public record MaintenanceCounts(
    long compactedFiles, long writtenFiles, long expiredSnapshots, long deletedFiles) {
  public static final MaintenanceCounts NONE = new MaintenanceCounts(0, 0, 0, 0);

  public MaintenanceCounts plus(MaintenanceCounts other) {
    return new MaintenanceCounts(
        compactedFiles + other.compactedFiles,
        writtenFiles + other.writtenFiles,
        expiredSnapshots + other.expiredSnapshots,
        deletedFiles + other.deletedFiles);
  }
}
