package dev.lockstep.lake.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.lake.format.TableFormats;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.storage.Disk;
import dev.lockstep.lake.storage.PathText;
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
import java.util.stream.Stream;

/**
 * What a table's folder held at one moment.
 *
 * @param data the files of rows, in order of name
 * @param others the files that a commit carries over as they are
 */
record Listing(
    Path folder,
    List<Entry> data,
    List<Entry> others,
    Optional<String> state,
    Optional<String> definition) {
  static final String STATE = "state.json";
  static final String DEFINITION = "table.json";
  private static final int DEEPEST = 32;

  /** A file, by its path below the folder. */
  record Entry(Path name, long bytes, FileTime modified) {}

  static Listing of(Path folder) {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw Errors.refused(
          "%s is a file, and a table is a folder. Move it into a folder of that name.", folder);
    }
    Path own = folder.resolve(TableVersion.OWN_FOLDER);
    Listing listing =
        new Listing(
            folder,
            new ArrayList<>(),
            new ArrayList<>(),
            Disk.read(own.resolve(STATE)),
            Disk.read(own.resolve(DEFINITION)));
    listing.walk(folder, false, 0);
    return listing;
  }

  private void walk(Path current, boolean hidden, int depth) {
    if (depth > DEEPEST) {
      throw Errors.refused(
          "%s is more than %d folders deep. Look for a link that loops.", current, DEEPEST);
    }
    TableFormats.refuse(current);
    for (Path path : Disk.list(current)) {
      String name = Disk.name(path);
      boolean unseen = hidden || PathText.isHidden(name);
      BasicFileAttributes attributes = attributes(path);
      if (attributes.isDirectory()) {
        walk(path, unseen, depth + 1);
      } else {
        boolean isData =
            !unseen
                && (name.toLowerCase(Locale.ROOT).endsWith(".parquet") || startsAsParquet(path));
        (isData ? data : others)
            .add(
                new Entry(
                    folder.relativize(path), attributes.size(), attributes.lastModifiedTime()));
      }
    }
  }

  private static BasicFileAttributes attributes(Path path) {
    return Disk.get(
        path,
        () -> {
          try {
            return Files.readAttributes(path, BasicFileAttributes.class);
          } catch (NoSuchFileException e) {
            throw Errors.passing(
                "%s went away while its folder was being listed, or is a broken link.", path);
          }
        });
  }

  /** Hive's files have no extension. */
  private static boolean startsAsParquet(Path file) {
    return Files.isRegularFile(file)
        && Disk.get(
            file,
            () -> {
              try (InputStream in = Files.newInputStream(file)) {
                return Arrays.equals(in.readNBytes(4), "PAR1".getBytes(UTF_8));
              }
            });
  }

  /** A link in the folder, which a swap could not carry over as it is. */
  Optional<Path> link() {
    return Disk.get(
        folder,
        () -> {
          try (Stream<Path> links =
              Files.find(folder, DEEPEST, (path, attributes) -> attributes.isSymbolicLink())) {
            return links.findFirst();
          }
        });
  }

  /** A file that a glob would take for rows, although Spark and Arrow pass over it. */
  Optional<Path> hiddenParquet() {
    return others.stream()
        .map(Entry::name)
        .filter(name -> name.toString().endsWith(".parquet"))
        .findFirst()
        .map(folder::resolve);
  }
}
