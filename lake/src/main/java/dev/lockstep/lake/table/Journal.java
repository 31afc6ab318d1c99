package dev.lockstep.lake.table;

import dev.lockstep.lake.format.Leftovers;
import dev.lockstep.lake.format.SideFolder;
import dev.lockstep.lake.storage.Disk;
import dev.lockstep.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * Lists the files of one commit before they are made, so that whoever next holds the table's lock
 * can delete them if it never landed. No other file is ever taken for a leftover. Thread-safe.
 */
final class Journal implements Leftovers {
  private static final String PREFIX = "journal-";
  private static final String FILE_PREFIX = "lockstep-";

  /** The line that comes just before the commit is sent. */
  private static final String SENT = "{}";

  private final String id =
      new UUID(
              System.currentTimeMillis() << 16 | ThreadLocalRandom.current().nextInt(1 << 16),
              ThreadLocalRandom.current().nextLong())
          .toString();
  private final Path file;
  private final String previous;
  private boolean started;
  private int files;

  /** A journal for the commit that replaces the record of this id. */
  Journal(SideFolder side, String previous) {
    this.file = side.resolve(PREFIX + id);
    this.previous = previous;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public synchronized String newFileName() {
    String number = Integer.toString(files++);
    return FILE_PREFIX
        + id
        + "-"
        + "0".repeat(Math.max(0, 5 - number.length()))
        + number
        + ".parquet";
  }

  @Override
  public synchronized Path expect(Path created) {
    write(new Json().put("file", created.toString()).toString());
    return Disk.withFolder(created);
  }

  /** From here on the commit may land, even after this process has died. */
  synchronized void sending() {
    write(SENT);
    Disk.force(file);
  }

  private void write(String line) {
    if (!started) {
      Disk.append(
          file, new Json().put("previous", previous).put("journal", file.toString()).toString());
      started = true;
    }
    Disk.append(file, line);
  }

  /** Whether a data file is named as Lockstep names its own. */
  static boolean isOwnFile(Path file) {
    return Disk.name(file).startsWith(FILE_PREFIX);
  }

  /** Whether some commit's fate is not known yet. */
  static boolean areOpen(SideFolder side) {
    return !journals(side).isEmpty();
  }

  /** Whether the run that committed this record died before it had tidied up. */
  static boolean isOpen(SideFolder side, StateRecord record) {
    return Files.exists(side.resolve(PREFIX + record.id()));
  }

  private static List<Path> journals(SideFolder side) {
    return Disk.list(side.path()).stream()
        .filter(path -> Disk.name(path).startsWith(PREFIX))
        .toList();
  }

  /**
   * Deletes the files of commits that cannot have landed, and returns how many. A commit that was
   * sent may still be on its way to a catalog, until another has taken its place.
   *
   * @param inUse the table's data files, as a second line of defence
   */
  static long settle(SideFolder side, StateRecord current, Supplier<Set<Path>> inUse) {
    long deleted = 0;
    for (Path journal : journals(side)) {
      List<String> lines =
          Disk.read(journal).orElse("").lines().filter(line -> line.endsWith("}")).toList();
      // One that was copied here with a backup names the files of the live table.
      boolean isOwn =
          !lines.isEmpty() && Json.parse(lines.get(0)).text("journal").equals(journal.toString());
      if (isOwn && !Disk.name(journal).equals(PREFIX + current.id())) {
        String replaced = Json.parse(lines.get(0)).text("previous");
        boolean sent = lines.contains(SENT);
        if (sent && replaced.equals(current.id())) {
          continue;
        }
        List<Path> files =
            lines.stream()
                .map(line -> Json.parse(line).textOrNull("file"))
                .filter(Objects::nonNull)
                .map(Path::of)
                .toList();
        if (!sent
            || (replaced.equals(current.previous()) && Collections.disjoint(inUse.get(), files))) {
          deleted +=
              files.stream()
                  .filter(
                      leftover ->
                          deleteWithEmptyFolders(leftover, Disk.parent(Disk.parent(side.path()))))
                  .count();
        }
      }
      Disk.delete(journal);
    }
    return deleted;
  }

  private static boolean deleteWithEmptyFolders(Path leftover, Path warehouse) {
    boolean existed = Files.exists(leftover) && Disk.delete(leftover);
    Path folder = Disk.parent(leftover);
    while (folder.startsWith(warehouse)
        && !folder.equals(warehouse)
        && Files.isDirectory(folder)
        && folder.toFile().delete()) {
      folder = Disk.parent(folder);
    }
    return existed;
  }
}
