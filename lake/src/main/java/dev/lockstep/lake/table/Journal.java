package dev.lockstep.lake.table;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.lake.format.Leftovers;
import dev.lockstep.lake.format.SideFolder;
import dev.lockstep.lake.storage.Log;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.Locations;
import dev.lockstep.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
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

  /** The line that comes just before the commit is sent. */
  private static final String SENT = "{}";

  private final String id =
      new UUID(
              System.currentTimeMillis() << 16 | ThreadLocalRandom.current().nextInt(1 << 16),
              ThreadLocalRandom.current().nextLong())
          .toString();
  private final Path file;
  private final Log log;
  private boolean sent;
  private int files;

  /** A journal for the commit that replaces the record of this id. */
  Journal(SideFolder side, String previous) {
    this.file = side.resolve(PREFIX + id);
    this.log =
        Storage.log(
            file, new Json().put("previous", previous).put("journal", file.toString()) + "\n");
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
    log.append(new Json().put("file", created.toString()).toString());
    return Storage.withFolder(created);
  }

  /**
   * From here on the commit may land, even after this process has died. A run that takes the lock
   * later than it is confirmed here finds that out, and leaves the files alone.
   */
  synchronized void sending() {
    log.append(SENT);
    Storage.force(file);
    Storage.confirmLock(file);
    sent = true;
  }

  /** Whether this is the commit that made a record, or the one before it. */
  synchronized boolean hasLanded(Supplier<StateRecord> current) {
    StateRecord record = sent ? current.get() : StateRecord.NONE;
    return id.equals(record.id()) || id.equals(record.previous());
  }

  /** Whether some commit's fate is not known yet. */
  static boolean areOpen(SideFolder side) {
    return !journals(side).isEmpty();
  }

  /** Whether the run that committed this record died before it had tidied up. */
  static boolean isOpen(SideFolder side, StateRecord record) {
    return !record.id().isEmpty() && Files.exists(side.resolve(PREFIX + record.id()));
  }

  /** The ids of the commits that have not been settled. */
  static Set<String> openIds(SideFolder side) {
    return journals(side).stream()
        .map(journal -> Storage.name(journal).substring(PREFIX.length()))
        .collect(toSet());
  }

  private static List<Path> journals(SideFolder side) {
    return Storage.list(side.path()).stream()
        .filter(path -> Storage.name(path).startsWith(PREFIX))
        .toList();
  }

  /**
   * Deletes the files of commits that cannot have landed, and returns how many. A commit that was
   * sent may still be on its way to a catalog, until another has taken its place.
   *
   * @param inUse the table's data files, as a second line of defence
   */
  static long settle(
      SideFolder side, StateRecord current, Supplier<Set<Path>> inUse, Locations locations) {
    long deleted = 0;
    for (Path journal : journals(side)) {
      Log log = Storage.log(journal, "");
      List<String> lines = new ArrayList<>();
      if (!Storage.name(journal).equals(PREFIX + current.id())) {
        log.parts()
            .forEachRemaining(
                part ->
                    Storage.read(part)
                        .orElse("")
                        .lines()
                        .filter(line -> line.endsWith("}"))
                        .forEach(lines::add));
      }
      // One that was copied here with a backup names the files of the live table.
      boolean isOwn =
          !lines.isEmpty() && Json.parse(lines.get(0)).text("journal").equals(journal.toString());
      if (isOwn) {
        // Its files may lie outside the table's folders, where no delete confirms the lock.
        Storage.confirmLock(journal);
        String replaced = Json.parse(lines.get(0)).text("previous");
        boolean sent = lines.contains(SENT);
        if (sent && replaced.equals(current.id())) {
          continue;
        }
        List<Path> files =
            lines.stream()
                .map(line -> Json.parse(line).textOrNull("file"))
                .filter(Objects::nonNull)
                .map(locations::leftover)
                .toList();
        if (!sent
            || (replaced.equals(current.previous())
                && Collections.disjoint(withFolders(inUse.get()), files))) {
          deleted +=
              files.stream()
                  .filter(
                      leftover ->
                          deleteWithEmptyFolders(
                              leftover, Storage.parent(Storage.parent(side.path()))))
                  .count();
        }
      }
      log.delete();
    }
    return deleted;
  }

  /** Another engine's files are known by the folder that they were given. */
  private static Set<Path> withFolders(Set<Path> files) {
    Set<Path> all = new HashSet<>();
    for (Path file : files) {
      Path path = file;
      while (path != null && all.add(path)) {
        path = path.getParent();
      }
    }
    return all;
  }

  private static boolean deleteWithEmptyFolders(Path leftover, Path warehouse) {
    boolean existed =
        Files.exists(leftover)
            && (Leftovers.isOwnFile(leftover)
                ? Storage.deleteTree(leftover) > 0
                : Storage.delete(leftover));
    Path folder = Storage.parent(leftover);
    while (Storage.isLocal(folder)
        && folder.startsWith(warehouse)
        && !folder.equals(warehouse)
        && Files.isDirectory(folder)
        && folder.toFile().delete()) {
      folder = Storage.parent(folder);
    }
    return existed;
  }
}
