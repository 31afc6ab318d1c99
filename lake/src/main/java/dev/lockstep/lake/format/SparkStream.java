package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The output folder of a Spark streaming query. Its log lists the files of finished batches. Any
 * other file belongs to a batch that failed or is still running.
 *
 * @param committed the names of the listed files, each prefixed with its partition folders
 */
record SparkStream(Path folder, Set<String> committed) {
  static final String LOG = "_spark_metadata";

  /** The log has a file for each batch. One that ends in .compact repeats all earlier ones. */
  static SparkStream read(Path folder, Path log) {
    List<Path> batches = new ArrayList<>();
    for (Path batch :
        Storage.list(log).stream()
            .filter(file -> Storage.name(file).matches("\\d{1,18}(\\.compact)?"))
            .sorted(Comparator.comparingLong(SparkStream::number))
            .toList()) {
      if (Storage.name(batch).endsWith(".compact")) {
        batches.clear();
      }
      batches.add(batch);
    }
    Set<String> committed = new HashSet<>();
    batches.forEach(batch -> apply(batch, committed));
    return new SparkStream(folder, committed);
  }

  private static long number(Path batch) {
    return Long.parseLong(Storage.name(batch).replace(".compact", ""));
  }

  private static void apply(Path batch, Set<String> committed) {
    List<String> lines =
        Storage.read(batch)
            .orElseThrow(() -> Storage.missing(batch))
            .lines()
            .filter(line -> !line.isBlank())
            .toList();
    try {
      if (lines.isEmpty() || !lines.get(0).equals("v1")) {
        throw new IllegalArgumentException("it does not start with v1");
      }
      for (String line : lines.subList(1, lines.size())) {
        Json file = Json.parse(line);
        String name = withPartitions(PathEncoding.unescape(file.text("path")));
        if ("delete".equals(file.textOrNull("action"))) {
          committed.remove(name);
        } else {
          committed.add(name);
        }
      }
    } catch (IllegalArgumentException | ClassCastException e) {
      throw Errors.refused(
          "%s should list the finished files of a Spark stream, but it is damaged or of an unknown version. Restore it, or read a copy of the data files.",
          batch);
    }
  }

  /**
   * Keeps only the partition folders and the file name, because the log has absolute paths and the
   * folder may have been moved.
   */
  private static String withPartitions(String path) {
    List<String> parts = List.of(path.split("/", -1));
    int first = parts.size() - 1;
    while (first > 0 && parts.get(first - 1).contains("=")) {
      first--;
    }
    return String.join("/", parts.subList(first, parts.size()));
  }

  /** Whether a file is in the stream's folder, but not in its log. */
  boolean isUncommitted(Path file) {
    return file.startsWith(folder) && !committed.contains(withPartitions(file.toString()));
  }
}
