package dev.lockstep.lake.files.inbox;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Waits;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds local files that are still being written. Objects in a store always appear complete. */
public final class UnfinishedFiles {
  /** How long a file must be unchanged to count as complete, unless the system property is set. */
  private static final long QUIET_MILLIS = 800;

  /** How far a file server's clock may be ahead of this machine's. */
  private static final long MAX_SKEW_MILLIS = 60_000;

  public static final String QUIET_PROPERTY = "lockstep.quietMillis";
  private static final Path PROCESSES = Path.of("/proc");

  private UnfinishedFiles() {}

  /**
   * The files that are open for writing, or that change during the quiet period.
   *
   * @param stamps the files to look at, with the stamps that they had when they were listed
   */
  public static Set<DataFile> among(Map<DataFile, String> stamps) {
    List<DataFile> local =
        stamps.keySet().stream().filter(file -> Storage.isLocal(file.path())).toList();
    long quiet = Long.getLong(QUIET_PROPERTY, QUIET_MILLIS);
    long now = System.currentTimeMillis();
    // A time far in the future was set on purpose, and would make every run wait.
    long newest =
        local.stream()
            .mapToLong(file -> file.path().toFile().lastModified())
            .filter(time -> time < now + MAX_SKEW_MILLIS)
            .max()
            .orElse(0);
    long wait = Math.min(quiet, newest + quiet - now);
    if (wait > 0) {
      Waits.pause(Duration.ofMillis(wait));
    }
    Set<DataFile> unfinished = openForWriting(local);
    local.stream()
        .filter(file -> !Storage.stamp(file.path()).equals(stamps.get(file)))
        .forEach(unfinished::add);
    return unfinished;
  }

  /** The retryable error for a run that needs a file that is still being written. */
  public static LockstepException failure(DataFile file) {
    return Errors.retryable(
        "%s is still being written, so the table was not changed. Run again when it is complete, or write files under a name that starts with a dot and then rename them.",
        file.path());
  }

  /**
   * Only Linux shows open files, and only those of the user's own processes unless that is root.
   */
  static Set<DataFile> openForWriting(Collection<DataFile> files) {
    Map<Path, List<DataFile>> byName = new HashMap<>();
    for (DataFile file : files) {
      if (Storage.isLocal(file.path())) {
        byName
            .computeIfAbsent(Storage.real(file.path()).getFileName(), name -> new ArrayList<>())
            .add(file);
      }
    }
    Set<DataFile> open = new HashSet<>();
    for (Path process : byName.isEmpty() ? List.<Path>of() : entries(PROCESSES, "[0-9]*")) {
      for (Path descriptor : entries(process.resolve("fd"), "*")) {
        open.addAll(writtenThrough(descriptor, byName));
      }
    }
    return open;
  }

  /** A descriptor is a link to its file, with the permissions that the file was opened with. */
  private static List<DataFile> writtenThrough(Path descriptor, Map<Path, List<DataFile>> byName) {
    try {
      List<DataFile> namesakes = byName.get(Files.readSymbolicLink(descriptor).getFileName());
      List<DataFile> written = new ArrayList<>();
      if (namesakes != null
          && Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
              .contains(PosixFilePermission.OWNER_WRITE)) {
        for (DataFile file : namesakes) {
          if (Files.isSameFile(descriptor, file.path())) {
            written.add(file);
          }
        }
      }
      return written;
    } catch (IOException closedMeanwhile) {
      return List.of();
    }
  }

  private static List<Path> entries(Path folder, String glob) {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder, glob)) {
      stream.forEach(entries::add);
      return entries;
    } catch (IOException | DirectoryIteratorException endedOrHidden) {
      return entries;
    }
  }
}
