package dev.lockstep.lake.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.lake.format.TableFormats;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.storage.FolderDepth;
import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The contents of a table's folder at one moment.
 *
 * @param data the data files, in order of name
 * @param others all other files, which a commit keeps unchanged
 * @param streamLog the log of the Spark stream that writes to the folder, if any
 */
record FolderListing(
    Path folder,
    List<Entry> data,
    List<Entry> others,
    Optional<String> state,
    Optional<String> definition,
    Optional<Path> streamLog) {
  static final String STATE = "state.json";
  static final String DEFINITION = "table.json";

  /**
   * A file in the listing.
   *
   * @param name its path relative to the table's folder
   * @param path its actual path, which during a swap may be in the staging folder
   * @param stamp the version stamp of an object; empty for a local file, whose stamp changes
   *     whenever a swap links it
   */
  record Entry(Path name, Path path, long bytes, FileTime modified, String stamp) {}

  static FolderListing of(Path folder) {
    if (Storage.isLocal(folder) && Files.exists(folder) && !Files.isDirectory(folder)) {
      throw Errors.refused(
          "%s is a file, and a table is a folder. Move it into a folder of that name.", folder);
    }
    Path listedRecursively = Storage.listedRecursively(folder);
    Optional<String> state = own(listedRecursively, STATE);
    Optional<String> definition = own(listedRecursively, DEFINITION);
    FolderListing found =
        new FolderListing(
            folder, new ArrayList<>(), new ArrayList<>(), state, definition, Optional.empty());
    TableFormats formats = new TableFormats();
    found.walk(formats, listedRecursively, false, 0);
    return new FolderListing(
        folder, found.data, found.others, state, definition, formats.streamLog());
  }

  static Path stateFile(Path folder) {
    return folder.resolve(TableVersion.OWN_FOLDER).resolve(STATE);
  }

  private static Optional<String> own(Path listedRecursively, String name) {
    return Storage.hasAny(listedRecursively, TableVersion.OWN_FOLDER::equals)
        ? Storage.read(listedRecursively.resolve(TableVersion.OWN_FOLDER).resolve(name))
        : Optional.empty();
  }

  /**
   * True for a _metadata summary file, or the checksum file of a removed file. A commit makes both
   * stale.
   */
  boolean isOutdated(Entry other, Set<Path> removed) {
    String file = Storage.name(other.name());
    return file.matches("\\.?_(common_)?metadata(\\.crc)?")
        || (file.matches("\\..+\\.crc")
            && removed.contains(
                other.path().resolveSibling(file.substring(1, file.length() - ".crc".length()))));
  }

  private void walk(TableFormats formats, Path current, boolean hidden, int depth) {
    FolderDepth.check(current, depth);
    for (Path path : formats.plainEntries(current, Storage.list(current))) {
      String name = Storage.name(path);
      boolean unseen = hidden || PathEncoding.isHidden(name);
      BasicFileAttributes attributes = attributes(path);
      if (attributes.isDirectory()) {
        walk(formats, path, unseen, depth + 1);
      } else {
        boolean isData =
            !unseen
                && (name.toLowerCase(Locale.ROOT).endsWith(".parquet") || startsAsParquet(path));
        (isData ? data : others)
            .add(
                new Entry(
                    folder.relativize(path),
                    path,
                    attributes.size(),
                    attributes.lastModifiedTime(),
                    Storage.isLocal(path) ? "" : Storage.stamp(path)));
      }
    }
  }

  private static BasicFileAttributes attributes(Path path) {
    return Storage.get(
        path,
        () -> {
          try {
            return Files.readAttributes(path, BasicFileAttributes.class);
          } catch (NoSuchFileException e) {
            throw Errors.retryable(
                "%s disappeared while its folder was being listed, or is a broken link.", path);
          }
        });
  }

  /** Checks the magic bytes, because Hive's data files have no extension. */
  private static boolean startsAsParquet(Path file) {
    return Files.isRegularFile(file)
        && Storage.get(
            file,
            () -> {
              try (InputStream in = Files.newInputStream(file)) {
                return Arrays.equals(in.readNBytes(4), "PAR1".getBytes(UTF_8));
              }
            });
  }

  /**
   * Throws if a Spark stream writes the folder. Spark reads only the files in the stream's log,
   * which Lockstep cannot update.
   */
  void requireNoStream() {
    if (streamLog.isPresent()) {
      throw Errors.refused(
          "%s is the output of a Spark stream, and Spark reads only the files that %s lists. Load into a new folder.",
          folder, streamLog.get());
    }
  }

  /** Finds a symbolic link in the folder, which a swap would not preserve. */
  Optional<Path> link() {
    if (!Storage.isLocal(folder)) {
      return Optional.empty();
    }
    return Storage.get(
        folder,
        () -> {
          try (Stream<Path> links =
              Files.find(
                  folder,
                  FolderDepth.MAX_DEPTH,
                  (path, attributes) -> attributes.isSymbolicLink())) {
            return links.findFirst();
          }
        });
  }

  /** Finds a hidden .parquet file, which a glob reads as data but Spark and Arrow skip. */
  Optional<Path> hiddenParquet() {
    return others.stream()
        .map(Entry::name)
        .filter(name -> name.toString().endsWith(".parquet"))
        .findFirst()
        .map(folder::resolve);
  }
}
