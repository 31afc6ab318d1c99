package dev.lockstep.cli.page;

import dev.lockstep.text.Errors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** Writes the page to a file. */
public final class StatusPage {
  private StatusPage() {}

  /** Throws a usage error if {@link #write} is certain to fail. Changes nothing. */
  public static void requireWritable(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null || Files.isDirectory(file)) {
      throw Errors.usage("%s is a folder. Give --html a file, such as status.html.", file);
    } else if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw Errors.usage(
          "%s is not a regular file. Give --html a file, such as status.html.", file);
    } else if (!Files.isDirectory(folder)) {
      throw Errors.usage("There is no folder %s for the page. Create it first.", folder);
    } else if (!Files.isSymbolicLink(file) && !Files.isWritable(folder)) {
      throw Errors.usage(
          "The folder %s is not writable. Give --html a file in another folder.", folder);
    }
  }

  /**
   * Replaces the file atomically, so that a reader sees either the old page or the new one. A
   * symbolic link is followed, and the file keeps its permissions.
   */
  public static void write(Path file, List<TableView> tables, Instant now) {
    String page = PageRenderer.render(tables, now);
    try {
      if (!Files.exists(file)) {
        replace(file, page);
      } else if (Files.isRegularFile(file)) {
        replace(file.toRealPath(), page);
      } else {
        throw Errors.failed("Cannot write the page %s, because it is not a regular file.", file);
      }
    } catch (IOException e) {
      throw Errors.failed(
          "Cannot write the page %s (%s). Check its folder's permissions and free space.", file, e);
    }
  }

  /** Avoids Files.createTempFile, because a web server may lack permission to read its files. */
  private static void replace(Path file, String page) throws IOException {
    Path draft = file.resolveSibling(".lockstep-" + UUID.randomUUID() + ".tmp");
    try {
      PosixFileAttributeView mode = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
      Files.writeString(draft, page, StandardOpenOption.CREATE_NEW);
      if (mode != null && Files.exists(file)) {
        mode.setPermissions(Files.getPosixFilePermissions(file));
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
