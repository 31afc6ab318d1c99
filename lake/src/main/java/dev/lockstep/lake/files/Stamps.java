package dev.lockstep.lake.files;

import dev.lockstep.lake.storage.Storage;

/**
 * Takes a {@link Storage#stamp} apart. That of a local file is {@code [ctime, mtime, size]},
 * without the ctime on Windows. That of an object is its size, a space, and what identifies its
 * upload.
 */
final class Stamps {
  private Stamps() {}

  static long size(String stamp) {
    return Long.parseLong(
        isLocal(stamp)
            ? stamp.substring(stamp.lastIndexOf(' ') + 1, stamp.length() - 1)
            : stamp.substring(0, stamp.indexOf(' ')));
  }

  /** Whether two stamps can be of one file that was renamed, moved or linked, but not written. */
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
}
