package dev.lockstep.lake.files.inbox;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.ledger.Archive;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileTree;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Moves loaded files to {@code folder/yyyyMMdd/}, keeping their paths below the source's folder.
 */
public record FileArchive(FileTree tree, String table, @Override Path folder, LocalDate day)
    implements Archive {
  public FileArchive {
    if (tree.wouldRead(table, dayFolder(folder, day))) {
      throw Errors.refused(
          "The archive %s lies among the table's own files, which would be loaded again from there."
              + " Choose a folder outside them.",
          folder);
    }
  }

  private static Path dayFolder(Path folder, LocalDate day) {
    return folder.resolve(DateTimeFormatter.BASIC_ISO_DATE.format(day));
  }

  /** An archive's daily folders, oldest first. */
  static List<Path> days(Path archive) {
    return Storage.list(archive).stream()
        .filter(path -> Storage.name(path).matches("\\d{8}"))
        .sorted()
        .toList();
  }

  /**
   * The numbered files, such as orders-2.csv, that were archived later that day under the same
   * name.
   */
  static List<DataFile> numberedCopies(DataFile first) {
    List<DataFile> later = new ArrayList<>();
    String folder = first.name().substring(0, first.name().lastIndexOf('/') + 1);
    for (int copy = 2; Files.isRegularFile(numbered(first.path(), copy)); copy++) {
      Path path = numbered(first.path(), copy);
      later.add(new DataFile(path, folder + Storage.name(path)));
    }
    return later;
  }

  /**
   * Whether an archive holds a file with a ledger entry's name and content.
   *
   * @param inInbox a link to this file does not count, because it is left by a run that died during
   *     the move
   */
  public static boolean has(Path archive, SourceFile entry, DataFile inInbox) {
    List<Path> days = days(archive);
    for (int i = days.size() - 1; i >= 0; i--) {
      DataFile first = new DataFile(days.get(i).resolve(entry.name()), entry.name());
      if (Files.isRegularFile(first.path())
          && Stream.concat(Stream.of(first), numberedCopies(first).stream())
              .filter(file -> Storage.size(file.path()) == FileStamps.size(entry.stamp()))
              .filter(file -> !isLink(file.path(), inInbox.path()))
              .anyMatch(file -> file.digest().equals(entry.digest()))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isLink(Path one, Path other) {
    return Storage.isLocal(one)
        && Storage.isLocal(other)
        && Storage.get(one, () -> Files.isSameFile(one, other));
  }

  /** Whether a name is the original one, or the original with a number that the archive added. */
  static boolean mayBeCopy(String name, String original) {
    return name.equals(original)
        || name.replaceFirst("(?i)-\\d+(?=([.]\\w+([.]gz)?)?$)", "").equals(original);
  }

  /** A name without the numbers at its end, which the archive may have added. */
  static String withoutNumbers(String name) {
    return name.replaceFirst("(?i)(-\\d+)+(?=([.]\\w+([.]gz)?)?$)", "");
  }

  private static Path numbered(Path file, int copy) {
    String name = Storage.name(file);
    int dot = name.replaceFirst("(?i)(?<=[.]\\w{1,6})[.]gz$", "").lastIndexOf('.');
    return dot < 0
        ? file.resolveSibling(name + "-" + copy)
        : file.resolveSibling(name.substring(0, dot) + "-" + copy + name.substring(dot));
  }

  @Override
  public List<String> tables() {
    return days(folder).stream()
        .max(Comparator.naturalOrder())
        .map(last -> new FileTree(last).tables())
        .orElse(List.of());
  }

  @Override
  public List<Path> unlisted(List<SourceFile> ledger, Instant before) {
    return ArchivedFiles.of(folder, tree, table).unlisted(ledger, before);
  }

  @Override
  public List<SourceFile> take(List<SourceFile> ledger) {
    Map<String, SourceFile> entries = new HashMap<>();
    ledger.stream()
        .filter(entry -> entry.status() == SourceFile.Status.PRESENT && entry.isLoaded())
        .forEach(entry -> entries.put(entry.name(), entry));
    List<DataFile> loaded =
        tree.files(table).orElse(List.of()).stream()
            .filter(file -> entries.containsKey(file.name()))
            .toList();
    // Open files are not moved, because anything written to them afterwards would never be loaded.
    Set<DataFile> open = UnfinishedFiles.openForWriting(loaded);
    List<SourceFile> moved = new ArrayList<>();
    for (DataFile file : loaded) {
      SourceFile entry = requireNonNull(entries.get(file.name()));
      if (!open.contains(file) && Storage.stamp(file.path()).equals(entry.stamp())) {
        try {
          move(file.path(), dayFolder(folder, day).resolve(file.name()));
        } catch (LockstepException e) {
          throw new LockstepException(
              LockstepException.Kind.FAILED,
              "The rows are committed, but %s could not be moved to the archive; the next run moves it without loading it again. %s"
                  .formatted(file.path(), Message.of(e)),
              e);
        }
        moved.add(entry);
      }
    }
    return moved;
  }

  /**
   * Moves a file, naming a second orders.csv of the same day orders-2.csv. An identical file at the
   * target is reused, because a run that died may have copied it there.
   */
  private static void move(Path file, Path wanted) {
    Path target = wanted;
    for (int copy = 2; !Storage.copyIfAbsent(file, target) && !isCopy(file, target); copy++) {
      target = numbered(wanted, copy);
    }
    Storage.deleteIfUnchanged(file);
  }

  private static boolean isCopy(Path file, Path other) {
    return Files.isRegularFile(other, LinkOption.NOFOLLOW_LINKS)
        && Storage.size(file) == Storage.size(other)
        && Storage.get(other, () -> Files.mismatch(Storage.fetched(file), Storage.fetched(other)))
            < 0;
  }
}
