package dev.lockstep.lake.files.inbox;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Detects changes to files by their {@link Storage#stamp}. A local file's stamp is {@code [ctime,
 * mtime, size]}, without the ctime on Windows. An object's stamp is its size, a space, and an
 * identifier of its upload.
 */
public final class FileStamps {
  private FileStamps() {}

  public static long size(String stamp) {
    return Long.parseLong(
        isLocal(stamp)
            ? stamp.substring(stamp.lastIndexOf(' ') + 1, stamp.length() - 1)
            : stamp.substring(0, stamp.indexOf(' ')));
  }

  /**
   * Whether two stamps can belong to one file that was renamed, moved or linked, but not modified.
   */
  static boolean sameWrite(String one, String other) {
    return withoutCtime(one).equals(withoutCtime(other));
  }

  private static String withoutCtime(String stamp) {
    return isLocal(stamp) && stamp.indexOf(',') != stamp.lastIndexOf(',')
        ? stamp.substring(stamp.indexOf(','))
        : stamp;
  }

  private static boolean isLocal(String stamp) {
    return stamp.startsWith("[");
  }

  public static Map<DataFile, String> of(List<DataFile> files) {
    Map<DataFile, String> stamps = new LinkedHashMap<>();
    files.forEach(file -> stamps.put(file, file.stamp()));
    return stamps;
  }

  /** Does work on files, and fails if one of them has changed meanwhile. */
  public static <T> T whileUnchanged(Map<DataFile, String> stamps, Supplier<T> work) {
    T result;
    try {
      result = work.get();
    } catch (LockstepException e) {
      // A file that is still being written looks damaged, so report a change in preference.
      requireUnchanged(stamps);
      throw e;
    }
    requireUnchanged(stamps);
    return result;
  }

  public static void requireUnchanged(Map<DataFile, String> stamps) {
    stamps.forEach(
        (file, stamp) -> {
          if (!file.stamp().equals(stamp)) {
            throw Errors.retryable(
                "%s changed while it was being read. Write files under another name, and rename"
                    + " them when they are complete.",
                file.path());
          }
        });
  }
}
