package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the marker files _started_ID and _committed_ID. Databricks uses them to hide the data files
 * of a failed or running job, and files replaced by an overwrite, until VACUUM deletes them.
 */
final class DatabricksMarkers {
  private static final String STARTED = "_started_";
  private static final String COMMITTED = "_committed_";
  private static final Pattern JOB_IN_NAME = Pattern.compile("^part-.*-tid-(\\d+)-");

  private DatabricksMarkers() {}

  /** Throws if the folder contains a data file that these markers hide. */
  static void requireNoHiddenFile(List<Path> entries) {
    Set<String> markers = new HashSet<>();
    Set<String> replaced = new HashSet<>();
    for (Path entry : entries) {
      String name = Storage.name(entry);
      if (name.startsWith(STARTED)) {
        markers.add(name);
      } else if (name.startsWith(COMMITTED)) {
        markers.add(name);
        replaced.addAll(removedBy(entry));
      }
    }
    for (Path entry : markers.isEmpty() ? List.<Path>of() : entries) {
      Matcher job = JOB_IN_NAME.matcher(Storage.name(entry));
      boolean isUnfinished =
          job.find()
              && markers.contains(STARTED + job.group(1))
              && !markers.contains(COMMITTED + job.group(1));
      if (isUnfinished || replaced.contains(Storage.name(entry))) {
        throw Errors.refused(
            "%s is a file that Databricks has %s, so its rows are not the table's. If a job is writing there, run again later; otherwise run VACUUM on the folder, or delete the file.",
            entry, isUnfinished ? "not committed" : "replaced");
      }
    }
  }

  /**
   * Returns the files that a commit marker lists as removed. An empty marker, or one from another
   * program, lists none.
   */
  private static List<String> removedBy(Path marker) {
    try {
      return Storage.read(marker).map(text -> Json.parse(text).texts("removed")).orElse(List.of());
    } catch (IllegalArgumentException | ClassCastException e) {
      return List.of();
    }
  }
}
