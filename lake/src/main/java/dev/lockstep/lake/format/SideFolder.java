package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Storage;
import java.nio.file.Path;

/**
 * The folder beside a table's own, {@code _lockstep/name}, for what must outlive the table or be
 * there before it.
 */
public record SideFolder(Path path) {
  public static SideFolder of(Path table) {
    return new SideFolder(
        Storage.parent(table).resolve(TableVersion.OWN_FOLDER).resolve(Storage.name(table)));
  }

  /** The copy of the table's state that is made after each commit. */
  public Path stateCopy() {
    return path.resolve("state.json");
  }

  public Path resolve(String name) {
    return path.resolve(name);
  }
}
