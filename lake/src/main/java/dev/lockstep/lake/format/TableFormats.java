package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Disk;
import dev.lockstep.text.Errors;
import java.nio.file.Files;
import java.nio.file.Path;

/** Recognises the folders whose Parquet files are not simply a table's rows. */
public final class TableFormats {
  private TableFormats() {}

  public static boolean isDelta(Path folder) {
    return Files.isDirectory(folder.resolve("_delta_log"));
  }

  /** Refuses to take a Delta or an Iceberg table for plain files. */
  public static void refuse(Path folder) {
    boolean isIceberg =
        Files.isDirectory(folder.resolve("metadata"))
            && Disk.list(folder.resolve("metadata")).stream()
                .anyMatch(file -> file.toString().endsWith(".metadata.json"));
    if (isDelta(folder) || isIceberg) {
      throw Errors.refused(
          "%s is %s table, whose files hold old rows too. Name it with a URL that starts with %s.",
          folder, isIceberg ? "an Iceberg" : "a Delta", isIceberg ? "iceberg:" : "delta:");
    }
  }
}
