package dev.lockstep.sql.duckdb;

import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives the write-ahead log and the spill folder of a database file permissions that are as strict
 * as the file's own. DuckDB would create them with the process's umask, which Java cannot change.
 * It reuses them if they exist, so this class creates them first. Thread-safe.
 */
final class SideFilePermissions {
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");

  private final Path log;
  private final Path spills;
  private final PosixFileAttributes database;

  private SideFilePermissions(Path file, PosixFileAttributes database) {
    this.log = Path.of(file + ".wal");
    this.spills = Path.of(file + ".tmp");
    this.database = database;
  }

  /** Returns null if the file is world-readable anyway. The caller must hold the file's lock. */
  static @Nullable SideFilePermissions ofPrivate(Path file) {
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    try {
      if (view == null || view.readAttributes().permissions().contains(OTHERS_READ)) {
        return null;
      }
      SideFilePermissions files = new SideFilePermissions(file, view.readAttributes());
      files.protectSpills();
      files.matchLog();
      return files;
    } catch (IOException e) {
      throw unprotected(file, e);
    }
  }

  private void protectSpills() throws IOException {
    if (Files.isDirectory(spills)) {
      Files.setPosixFilePermissions(spills, OWNER_ONLY);
    } else {
      Files.createDirectory(spills, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
    }
  }

  /**
   * Creates the log if it is missing. Call this before every statement that may write, because
   * DuckDB deletes the log at each checkpoint.
   */
  synchronized void createLog() {
    try {
      try {
        Files.createFile(
            log,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      } catch (FileAlreadyExistsException ignored) {
        // An earlier statement created it, or DuckDB just did for another session.
      }
      matchLog();
    } catch (IOException e) {
      throw unprotected(log, e);
    }
  }

  /**
   * Copies the database's permissions to the log. Group permissions are dropped if the groups
   * differ.
   */
  private void matchLog() throws IOException {
    try {
      PosixFileAttributes found = Files.readAttributes(log, PosixFileAttributes.class);
      Set<PosixFilePermission> wanted = new HashSet<>(database.permissions());
      if (!found.group().equals(database.group())) {
        wanted.removeAll(Set.of(GROUP_READ, GROUP_WRITE, GROUP_EXECUTE));
      }
      if (!found.permissions().equals(wanted)) {
        Files.setPosixFilePermissions(log, wanted);
      }
    } catch (NoSuchFileException ignored) {
      // A checkpoint has deleted it.
    }
  }

  private static LockstepException unprotected(Path file, IOException cause) {
    return Errors.failed(
        "Cannot give the log and spill files beside %s the database's permissions (%s). Check the permissions of their folder.",
        file, cause);
  }

  /**
   * Deletes the log and the spill folder, because DuckDB deletes only those that it created or
   * used. The caller must still hold the file's lock.
   */
  synchronized void deleteUnused() throws IOException {
    if (Files.exists(log) && Files.size(log) == 0) {
      Files.delete(log);
    }
    try (DirectoryStream<Path> files = Files.newDirectoryStream(spills, SpillFolder.FILES)) {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
    }
    Files.delete(spills);
  }
}
