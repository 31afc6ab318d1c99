package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Detects folders that belong to a table format, such as Delta or Hudi, whose data files cannot
 * simply be read as the table's rows. Use one instance for each directory walk. Not thread-safe.
 */
public final class TableFormats {
  private static final String HUDI_STEP = "Lockstep cannot read Hudi; export the table with Spark.";

  /** Matches the base and delta folders of a transactional Hive table. */
  private static final Pattern HIVE_TRANSACTION =
      Pattern.compile("(base_0\\d{6}|(delete_)?delta_0\\d{6}_0\\d{6}(_\\d{4})?)(_v\\d+)?");

  private static final Pattern DUCKLAKE_FILE =
      Pattern.compile("ducklake-[0-9a-f-]{36}(-delete)?\\.parquet");

  private final List<SparkStream> streams = new ArrayList<>();
  private boolean hasLookedAbove;

  /**
   * Returns a folder's entries, without files that a Spark stream has not committed. Throws if the
   * folder is all or part of a table in a format such as Delta or Hudi.
   */
  public List<Path> plainEntries(Path folder, List<Path> entries) {
    if (!hasLookedAbove) {
      hasLookedAbove = true;
      lookAbove(folder);
    }
    recognise(folder, name -> entries.stream().filter(entry -> entry.endsWith(name)).findFirst());
    entries.forEach(entry -> recogniseByName(folder, Storage.name(entry)));
    DatabricksMarkers.requireNoHiddenFile(entries);
    return entries.stream().filter(this::isCommitted).toList();
  }

  /**
   * Checks parent folders on local disk only. In an object store, the user may not be allowed to
   * list anything above the prefix.
   */
  private void lookAbove(Path folder) {
    Path above = folder.getParent();
    if (above != null && Storage.isLocal(folder) && Storage.name(folder).matches("data|.+=.*")) {
      recognise(above, name -> Optional.of(above.resolve(name)));
      lookAbove(above);
    }
  }

  private void recognise(Path folder, Function<String, Optional<Path>> entry) {
    Function<String, Optional<Path>> subfolder =
        entry.andThen(found -> found.filter(Files::isDirectory));
    if (subfolder.apply(".hoodie").isPresent()) {
      refuse(folder, "a Hudi", HUDI_STEP);
    } else if (subfolder.apply("_delta_log").isPresent()) {
      refuse(folder, "a Delta", "Name it with a URL that starts with delta:.");
    } else if (holds(subfolder.apply("metadata"), ".*\\.metadata\\.json(\\.gz)?")) {
      refuse(folder, "an Iceberg", "Name it with a URL that starts with iceberg:.");
    } else if (holds(subfolder.apply("snapshot"), "snapshot-\\d+")) {
      refuse(
          folder, "a Paimon", "Lockstep cannot read Paimon; export the table with Flink or Spark.");
    }
    subfolder.apply(SparkStream.LOG).ifPresent(log -> streams.add(SparkStream.read(folder, log)));
  }

  /**
   * These names appear inside each partition, so they work even if the parent folders cannot be
   * listed.
   */
  private static void recogniseByName(Path folder, String name) {
    if (name.startsWith(".hoodie_partition_metadata")) {
      refuse(folder, "part of a Hudi", HUDI_STEP);
    } else if (HIVE_TRANSACTION.matcher(name).matches()) {
      refuse(folder, "a transactional Hive", "Export the table with Hive.");
    } else if (name.startsWith("ducklake-") && DUCKLAKE_FILE.matcher(name).matches()) {
      refuse(folder, "a DuckLake", "Export the table with DuckDB.");
    }
  }

  private static boolean holds(Optional<Path> folder, String pattern) {
    return folder.isPresent() && Storage.hasAny(folder.get(), name -> name.matches(pattern));
  }

  private static void refuse(Path folder, String format, String nextStep) {
    throw Errors.refused(
        "%s is %s table, whose files hold old rows too. %s", folder, format, nextStep);
  }

  private boolean isCommitted(Path entry) {
    return streams.stream().noneMatch(stream -> stream.isUncommitted(entry))
        || Files.isDirectory(entry);
  }

  /** Returns the log of the first Spark stream found in this walk, if any. */
  public Optional<Path> streamLog() {
    return streams.stream().map(stream -> stream.folder().resolve(SparkStream.LOG)).findFirst();
  }
}
