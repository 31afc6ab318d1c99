package dev.lockstep.connector;

import dev.lockstep.MaintenanceResult;

/** What maintenance did to a table's files, counted as {@link MaintenanceResult} says. */
public record Upkeep(
    long compactedFiles, long writtenFiles, long expiredSnapshots, long deletedFiles) {
  public static final Upkeep NONE = new Upkeep(0, 0, 0, 0);

  public Upkeep plus(Upkeep other) {
    return new Upkeep(
        compactedFiles + other.compactedFiles,
        writtenFiles + other.writtenFiles,
        expiredSnapshots + other.expiredSnapshots,
        deletedFiles + other.deletedFiles);
  }
}
