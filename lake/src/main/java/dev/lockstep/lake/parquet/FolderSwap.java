package dev.lockstep.lake.parquet;

import dev.lockstep.lake.format.Draft;
import dev.lockstep.lake.format.SideFolder;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.storage.Disk;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a table's folder by two renames: the table to {@code previous}, then {@code next} to the
 * table. The first is the commit, since {@code next} is complete by then.
 */
record FolderSwap(Path table) {
  private static final int LISTINGS = 20;

  Path next() {
    return SideFolder.of(table).resolve("next");
  }

  private Path previous() {
    return SideFolder.of(table).resolve("previous");
  }

  /** Whether a swap stands between its renames. */
  boolean isHalfway() {
    return Files.exists(previous()) && Files.exists(next());
  }

  /** Lists the table's last commit, even while another process swaps it. */
  Listing list() {
    for (int attempt = 1; ; attempt++) {
      Path folder = isHalfway() ? next() : table;
      Optional<Object> before = identity(folder);
      Listing listing = Listing.of(folder);
      if (folder.equals(isHalfway() ? next() : table)
          && identity(folder).equals(before)
          && listing
              .state()
              .equals(Disk.read(folder.resolve(TableVersion.OWN_FOLDER).resolve(Listing.STATE)))) {
        return listing;
      } else if (attempt == LISTINGS) {
        throw Errors.passing("%s kept changing while it was being listed.", table);
      }
    }
  }

  private static Optional<Object> identity(Path folder) {
    try {
      return Optional.ofNullable(Files.readAttributes(folder, BasicFileAttributes.class).fileKey());
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Makes {@code next} the table, if that still has the files of the listing. */
  void swap(Listing read) {
    Disk.force(Disk.parent(next()));
    if (!Listing.of(table).data().equals(read.data())) {
      throw Draft.overtaken();
    }
    if (!Files.exists(table)) {
      Disk.rename(next(), Disk.withFolder(table));
      return;
    }
    Disk.replace(
        known(), Json.write(read.data().stream().map(entry -> entry.name().toString()).toList()));
    Disk.rename(table, previous());
    recover();
  }

  /** The names of the files that the swap accounts for. */
  private Path known() {
    return SideFolder.of(table).resolve("swap.json");
  }

  /**
   * Completes a swap that has begun, or else discards its preparation; returns the files discarded.
   */
  long recover() {
    if (isHalfway()) {
      if (Files.exists(table)) {
        // Another writer made the folder again in the instant when it was away.
        Listing.of(table).data().forEach(entry -> adopt(table, entry.name(), next()));
        Listing.of(table).others().forEach(entry -> adopt(table, entry.name(), next()));
        Disk.deleteTree(table);
      }
      Disk.rename(next(), table);
    }
    Disk.read(known())
        .filter(names -> Files.exists(previous()) && Files.exists(table))
        .ifPresent(
            names -> {
              Set<@Nullable String> accounted = new HashSet<>(Json.parseTexts(names));
              // Another writer's files that arrived between the last look and the rename.
              Listing.of(previous()).data().stream()
                  .filter(entry -> !accounted.contains(entry.name().toString()))
                  .forEach(entry -> adopt(previous(), entry.name(), table));
            });
    Disk.delete(known());
    return Disk.deleteTree(previous()) + Disk.deleteTree(next());
  }

  private static void adopt(Path from, Path name, Path to) {
    Path target = Disk.withFolder(to.resolve(name));
    while (Files.exists(target)) {
      target = target.resolveSibling("late-" + Disk.name(target));
    }
    Disk.rename(from.resolve(name), target);
  }
}
