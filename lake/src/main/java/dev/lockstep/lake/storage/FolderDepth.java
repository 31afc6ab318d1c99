package dev.lockstep.lake.storage;

import dev.lockstep.text.Errors;
import java.nio.file.Path;

/** Limits the depth of a folder walk that follows symbolic links, in case they form a loop. */
public final class FolderDepth {
  public static final int MAX_DEPTH = 32;

  private FolderDepth() {}

  public static void check(Path folder, int depth) {
    if (depth > MAX_DEPTH) {
      throw Errors.refused(
          "%s is more than %d folders deep. Look for a link that loops.", folder, MAX_DEPTH);
    }
  }
}
