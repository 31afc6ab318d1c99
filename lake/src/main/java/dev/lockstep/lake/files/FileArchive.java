package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Archive;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.text.Errors;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;

/**
 * Moves loaded files to {@code folder/yyyyMMdd/}, keeping their paths below the source's folder.
 */
record FileArchive(FileTree tree, String table, Path folder, LocalDate day) implements Archive {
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
  public void take(Map<String, SourceFile> ledger) {
    for (DataFile file : tree.files(table).orElse(List.of())) {
      SourceFile loaded = ledger.get(file.name());
      if (loaded != null && loaded.stamp().equals(file.stamp())) {
        try {
          move(file.path(), dayFolder(folder, day).resolve(file.name()));
        } catch (IOException e) {
          throw new LockstepException(
              LockstepException.Kind.FAILED,
              "The rows are committed, but %s could not be moved to the archive (%s). Mend that;"
                  .concat(" the next run moves it without loading it again.")
                  .formatted(file.path(), e),
              e);
        }
      }
    }
  }

  /** A second orders.csv on one day becomes orders-2.csv. */
  private static void move(Path file, Path wanted) throws IOException {
    Files.createDirectories(requireNonNull(wanted.getParent()));
    String name = wanted.getFileName().toString();
    int dot = name.replaceFirst("(?i)(?<=[.]\\w{1,6})[.]gz$", "").lastIndexOf('.');
    Path target = wanted;
    for (int copy = 2; !moveIfFree(file, target); copy++) {
      target = wanted.resolveSibling(name.substring(0, dot) + "-" + copy + name.substring(dot));
    }
  }

  /** A rename would replace a file that appeared a moment ago; making a link never does. */
  private static boolean moveIfFree(Path file, Path target) throws IOException {
    try {
      try {
        Files.createLink(target, file.toRealPath());
      } catch (FileAlreadyExistsException e) {
        throw e;
      } catch (IOException | UnsupportedOperationException noLinksHere) {
        Files.copy(file, target, StandardCopyOption.COPY_ATTRIBUTES);
      }
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    Files.delete(file);
    return true;
  }
}
