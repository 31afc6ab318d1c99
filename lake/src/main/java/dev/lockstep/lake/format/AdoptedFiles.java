package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Storage;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/**
 * The data files that a write by another engine, such as Spark, added to and removed from a table.
 *
 * @param added each new data file with its size in bytes
 */
public record AdoptedFiles(Map<Path, Long> added, Set<Path> removed) {
  /** Syncs the new files and their folders to disk, because Hadoop's file system does not. */
  public AdoptedFiles syncToDisk() {
    added.keySet().forEach(Storage::force);
    added.keySet().stream().map(Storage::parent).distinct().forEach(Storage::force);
    return this;
  }
}
