package dev.lockstep.lake.storage;

import dev.lockstep.text.Errors;
import java.nio.file.Path;

/** Bounds a walk of folders that follows links. */
public final class FolderDepth {
  public static final int MOST = 32;

  private FolderDepth() {}

  public static void check(Path folder, int depth) {
    if (depth > MOST) {
      throw Errors.refused(
          "%s is more than %d folders deep. Look for a link that loops.", folder, MOST);
    }
  }
}
