package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Recognises the folders whose Parquet files are not simply a table's rows. */
public final class TableFormats {
  private TableFormats() {}

  /** A folder's entries, unless it is a Delta or an Iceberg table. */
  public static List<Path> plainEntries(Path folder, List<Path> entries) {
    boolean isIceberg =
        subfolder(entries, "metadata")
            .filter(metadata -> Storage.hasAny(metadata, name -> name.endsWith(".metadata.json")))
            .isPresent();
    if (isIceberg || subfolder(entries, "_delta_log").isPresent()) {
      throw Errors.refused(
          "%s is %s table, whose files hold old rows too. Name it with a URL that starts with %s.",
          folder, isIceberg ? "an Iceberg" : "a Delta", isIceberg ? "iceberg:" : "delta:");
    }
    return entries;
  }

  private static Optional<Path> subfolder(List<Path> entries, String name) {
    return entries.stream()
        .filter(entry -> entry.endsWith(name) && Files.isDirectory(entry))
        .findFirst();
  }
}
