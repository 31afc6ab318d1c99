package dev.lockstep.cli;

import dev.lockstep.text.Errors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Optional;
import java.util.UUID;
import picocli.CommandLine.Model.CommandSpec;

/**
 * A file that a flag asks for, and that another program may be reading.
 *
 * @param flag the flag, such as --html
 * @param example a file name to suggest
 */
record ReportFile(Path file, String flag, String example) {
  /** Reads the flag, and fails before any work is done if the file cannot be written. */
  static Optional<ReportFile> of(CommandSpec spec, String flag, String example) {
    Optional<ReportFile> file =
        Flags.value(spec, flag).map(name -> new ReportFile(Path.of(name), flag, example));
    file.ifPresent(ReportFile::requireWritable);
    return file;
  }

  /** Throws a usage error if {@link #write} is certain to fail. Changes nothing. */
  void requireWritable() {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null || Files.isDirectory(file)) {
      throw Errors.usage("%s is a folder. Give %s a file, such as %s.", file, flag, example);
    } else if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw Errors.usage(
          "%s is not a regular file. Give %s a file, such as %s.", file, flag, example);
    } else if (!Files.isDirectory(folder)) {
      throw Errors.usage("There is no folder %s for %s. Create it first.", folder, flag);
    } else if (!Files.isSymbolicLink(file) && !Files.isWritable(folder)) {
      throw Errors.usage(
          "The folder %s is not writable. Give %s a file in another folder.", folder, flag);
    }
  }

  /**
   * Replaces the file atomically, so that a reader sees either the old text or the new. A symbolic
   * link is followed, and the file keeps its permissions.
   */
  void write(String text) {
    try {
      if (!Files.exists(file)) {
        replace(file, text);
      } else if (Files.isRegularFile(file)) {
        replace(file.toRealPath(), text);
      } else {
        throw Errors.failed("Cannot write %s, because it is not a regular file.", file);
      }
    } catch (IOException e) {
      throw Errors.failed(
          "Cannot write %s (%s). Check its folder's permissions and free space.", file, e);
    }
  }

  /** Avoids Files.createTempFile, because a web server may lack permission to read its files. */
  private static void replace(Path file, String text) throws IOException {
    Path draft = file.resolveSibling(".lockstep-" + UUID.randomUUID() + ".tmp");
    try {
      PosixFileAttributeView mode = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
      Files.writeString(draft, text, StandardOpenOption.CREATE_NEW);
      if (mode != null && Files.exists(file)) {
        mode.setPermissions(Files.getPosixFilePermissions(file));
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
