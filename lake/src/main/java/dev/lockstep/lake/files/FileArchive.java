package dev.lockstep.lake.files;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Archive;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Moves loaded files to {@code folder/yyyyMMdd/}, keeping their paths below the source's folder.
 */
record FileArchive(FileTree tree, String table, @Override Path folder, LocalDate day)
    implements Archive {
  FileArchive {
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

  @Override
  public List<String> tables() {
    return Storage.list(folder).stream()
        .filter(path -> Storage.name(path).matches("\\d{8}"))
        .max(Comparator.naturalOrder())
        .map(last -> new FileTree(last).tables())
        .orElse(List.of());
  }

  @Override
  public void take(Map<String, SourceFile> ledger) {
    for (DataFile file : tree.files(table).orElse(List.of())) {
      SourceFile loaded = ledger.get(file.name());
      if (loaded != null && loaded.stamp().equals(file.stamp())) {
        try {
          move(file.path(), dayFolder(folder, day).resolve(file.name()));
        } catch (LockstepException e) {
          throw new LockstepException(
              LockstepException.Kind.FAILED,
              "The rows are committed, but %s could not be moved to the archive; the next run moves it without loading it again. %s"
                  .formatted(file.path(), Message.of(e)),
              e);
        }
      }
    }
  }

  /**
   * Another orders.csv on one day becomes orders-2.csv. An equal one may be the copy of a run that
   * died.
   */
  private static void move(Path file, Path wanted) {
    String name = wanted.getFileName().toString();
    int dot = name.replaceFirst("(?i)(?<=[.]\\w{1,6})[.]gz$", "").lastIndexOf('.');
    Path target = wanted;
    for (int copy = 2; !Storage.copyIfAbsent(file, target) && !isCopy(file, target); copy++) {
      target = wanted.resolveSibling(name.substring(0, dot) + "-" + copy + name.substring(dot));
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
