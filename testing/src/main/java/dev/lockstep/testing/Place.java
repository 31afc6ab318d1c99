package dev.lockstep.testing;

import java.nio.file.Path;
import java.util.Map;
import java.util.function.Predicate;

/** Where a {@link LakeFolder}'s tables are, and a folder in which a test can handle their files. */
interface Place extends AutoCloseable {
  /** A place on the local disk, which is its own folder. */
  record Local(Path folder) implements Place {
    @Override
    public String location() {
      return folder.toString();
    }
  }

  Path folder();

  /** The DIR of Lockstep's endpoint. */
  String location();

  /** Lockstep's settings for reaching it. */
  default Map<String, String> storage() {
    return Map.of();
  }

  /**
   * Brings the folder up to date. Only the files that are wanted, by relative path, have their
   * content.
   */
  default void pull(Predicate<String> wanted) {}

  /** Makes the changes to the folder since the last pull in the place itself. */
  default void push() {}

  @Override
  default void close() {}
}
