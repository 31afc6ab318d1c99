package dev.lockstep.lake.parquet;

import dev.lockstep.connector.TableTransaction;
import dev.lockstep.lake.format.SideFolder;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.format.UncommittedFiles;
import dev.lockstep.lake.storage.LocalDisk;
import dev.lockstep.lake.storage.Storage;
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
 * Replaces a local table folder with two renames: the table to {@code previous}, then {@code next}
 * to the table. The first rename is the commit point, because {@code next} is complete by then.
 */
record RenamingSwap(@Override Path table) implements FolderSwap {
  @Override
  public Path next(String id) {
    return next();
  }

  /**
   * Files need no tracking, because recovery deletes all of {@code next} if the swap never began.
   */
  @Override
  public Path register(Path file, UncommittedFiles uncommitted) {
    return Storage.withFolder(file);
  }

  @Override
  public Path stateFolder(boolean exists) {
    return (exists ? table : next()).resolve(TableVersion.OWN_FOLDER);
  }

  Path next() {
    return SideFolder.of(table).resolve("next");
  }

  private Path previous() {
    return SideFolder.of(table).resolve("previous");
  }

  @Override
  public boolean isInProgress() {
    return Files.exists(previous()) && Files.exists(next());
  }

  @Override
  public FolderListing list() {
    for (int attempt = 1; ; attempt++) {
      Path folder = isInProgress() ? next() : table;
      Optional<Object> before = identity(folder);
      FolderListing listing = FolderListing.of(folder);
      if (folder.equals(isInProgress() ? next() : table)
          && identity(folder).equals(before)
          && listing.state().equals(Storage.read(FolderListing.stateFile(folder)))) {
        return listing;
      } else if (attempt == MAX_LIST_ATTEMPTS) {
        throw keptChanging();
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

  @Override
  public void commit(Change change) {
    UnchangedFiles carried = new UnchangedFiles(this);
    carried.link(change.read(), change.removed());
    Storage.replace(stateFolder(false).resolve(FolderListing.DEFINITION), change.definition());
    Storage.replace(stateFolder(false).resolve(FolderListing.STATE), change.state());
    carried.keepPermissions(next());
    swap(change.read());
  }

  /**
   * Renames {@code next} to the table, unless the table's data files have changed since they were
   * listed.
   */
  private void swap(FolderListing read) {
    Storage.force(Storage.parent(next()));
    if (!FolderListing.of(table).data().equals(read.data())) {
      throw TableTransaction.conflict();
    }
    if (!Files.exists(table)) {
      LocalDisk.rename(next(), Storage.withFolder(table));
      return;
    }
    Storage.replace(
        knownFiles(),
        Json.write(read.data().stream().map(entry -> entry.name().toString()).toList()));
    LocalDisk.rename(table, previous());
    recover();
  }

  /**
   * The file that lists the data files known before the swap, so that recovery can recognise
   * another writer's files.
   */
  private Path knownFiles() {
    return SideFolder.of(table).resolve("swap.json");
  }

  @Override
  public long recover() {
    if (isInProgress()) {
      if (Files.exists(table)) {
        // Another writer recreated the folder between the two renames. Keep its files.
        FolderListing.of(table).data().forEach(entry -> adopt(table, entry.name(), next()));
        FolderListing.of(table).others().forEach(entry -> adopt(table, entry.name(), next()));
        Storage.deleteTree(table);
      }
      LocalDisk.rename(next(), table);
    }
    Storage.read(knownFiles())
        .filter(names -> Files.exists(previous()) && Files.exists(table))
        .ifPresent(
            names -> {
              Set<@Nullable String> accounted = new HashSet<>(Json.parseTexts(names));
              // Keep files that another writer added between the last listing and the rename.
              FolderListing.of(previous()).data().stream()
                  .filter(entry -> !accounted.contains(entry.name().toString()))
                  .forEach(entry -> adopt(previous(), entry.name(), table));
            });
    Storage.delete(knownFiles());
    return Storage.deleteTree(previous()) + Storage.deleteTree(next());
  }

  private static void adopt(Path from, Path name, Path to) {
    Path target = Storage.withFolder(to.resolve(name));
    while (Files.exists(target)) {
      target = target.resolveSibling("late-" + Storage.name(target));
    }
    LocalDisk.rename(from.resolve(name), target);
  }
}
