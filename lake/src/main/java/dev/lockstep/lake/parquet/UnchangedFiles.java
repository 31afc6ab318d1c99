package dev.lockstep.lake.parquet;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.connector.TableTransaction;
import dev.lockstep.lake.storage.LocalDisk;
import dev.lockstep.lake.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Hard-links the files that a commit does not change from the table's folder into its replacement.
 */
record UnchangedFiles(RenamingSwap swap) {
  /** Links the listed data files and all non-data files, except those that the commit removes. */
  void link(FolderListing listing, Set<Path> removed) {
    Stream<Path> data =
        listing.data().stream()
            .map(FolderListing.Entry::name)
            .filter(name -> !removed.contains(swap.table().resolve(name)));
    Stream<Path> others =
        FolderListing.of(swap.table()).others().stream()
            .filter(entry -> !listing.isOutdated(entry, removed))
            .map(FolderListing.Entry::name);
    Stream.concat(data, others)
        .map(this::link)
        .map(Storage::parent)
        .collect(toSet())
        .forEach(Storage::force);
  }

  private Path link(Path name) {
    Path file = swap.table().resolve(name);
    Path link = Storage.withFolder(swap.next().resolve(name));
    Storage.run(
        link,
        () -> {
          try {
            LocalDisk.link(file, link);
          } catch (NoSuchFileException e) {
            throw TableTransaction.conflict();
          }
        });
    return link;
  }

  /**
   * Copies the group, owner and mode of the old folders to the new ones, where this user is allowed
   * to.
   */
  void keepPermissions(Path folder) {
    Path old = swap.table().resolve(swap.next().relativize(folder));
    if (!Files.isDirectory(old)
        || !Files.isDirectory(folder)
        || !old.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return;
    }
    Storage.list(folder).forEach(this::keepPermissions);
    for (String attribute : List.of("unix:gid", "unix:uid", "unix:mode")) {
      try {
        Files.setAttribute(folder, attribute, Files.getAttribute(old, attribute));
      } catch (IOException ignored) {
        // Best effort: only root may change a folder's owner.
      }
    }
  }
}
