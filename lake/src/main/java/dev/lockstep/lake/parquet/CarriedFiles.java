package dev.lockstep.lake.parquet;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.lake.format.Draft;
import dev.lockstep.lake.storage.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Brings what a commit leaves alone from a table's folder into its next one. */
record CarriedFiles(FolderSwap swap) {
  /** Links the listed data files and all other files, but for those that go. */
  void link(Listing listing, Set<Path> removed) {
    Stream<Path> data =
        listing.data().stream()
            .map(Listing.Entry::name)
            .filter(name -> !removed.contains(swap.table().resolve(name)));
    Stream<Path> others =
        Listing.of(swap.table()).others().stream()
            .map(Listing.Entry::name)
            .filter(name -> !isOutdated(name, removed));
    Stream.concat(data, others)
        .map(this::link)
        .map(Disk::parent)
        .collect(toSet())
        .forEach(Disk::force);
  }

  /** Summaries of the old files, and the checksums of those that go. */
  private boolean isOutdated(Path name, Set<Path> removed) {
    String file = Disk.name(name);
    return file.matches("\\.?_(common_)?metadata(\\.crc)?")
        || (file.matches("\\..+\\.crc")
            && removed.contains(
                swap.table()
                    .resolve(name)
                    .resolveSibling(file.substring(1, file.length() - ".crc".length()))));
  }

  private Path link(Path name) {
    Path file = swap.table().resolve(name);
    Path link = Disk.withFolder(swap.next().resolve(name));
    Disk.run(
        link,
        () -> {
          try {
            Files.createLink(link, file.toRealPath());
          } catch (NoSuchFileException e) {
            throw Draft.overtaken();
          } catch (IOException | UnsupportedOperationException noLinksHere) {
            Disk.force(Files.copy(file, link, StandardCopyOption.COPY_ATTRIBUTES));
          }
        });
    return link;
  }

  /** Gives the new folders the group and the mode of the old ones, as far as this user may. */
  void keepPermissions(Path folder) {
    Path old = swap.table().resolve(swap.next().relativize(folder));
    if (!Files.isDirectory(old)
        || !Files.isDirectory(folder)
        || !old.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return;
    }
    Disk.list(folder).forEach(this::keepPermissions);
    for (String attribute : List.of("unix:gid", "unix:uid", "unix:mode")) {
      try {
        Files.setAttribute(folder, attribute, Files.getAttribute(old, attribute));
      } catch (IOException ignored) {
        // Only root gives a folder away.
      }
    }
  }
}
