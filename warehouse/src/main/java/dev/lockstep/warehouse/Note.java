package dev.lockstep.warehouse;

import dev.lockstep.SyncResult;
import dev.lockstep.state.CapturePosition;
import dev.lockstep.state.RunRecord;
import dev.lockstep.text.Json;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What syncs that changed no row have saved beside the newest commit, where it wakes no warehouse.
 * If it is lost, the table is as if they had never run.
 *
 * @param run the last of them
 * @param results its {@link ResultCache#results}
 * @param commit the id of the commit whose rows are still current at the position
 * @param position the JSON of a {@link CapturePosition}
 */
record Note(@Nullable Json run, Json results, @Nullable String commit, @Nullable Json position) {
  /** BigQuery's description of a table holds 16,384 characters. */
  static final int MOST_LENGTH = 15_000;

  /** A text that a user has overwritten counts as empty. */
  static Note parse(String text) {
    try {
      Json json = Json.parse(text);
      return new Note(
          json.objectIfAny("last_success").orElse(null),
          json.objectIfAny("results").orElseGet(Json::new),
          json.scalar("commit_id").orElse(null),
          json.objectIfAny("capture").filter(at -> at.has(CapturePosition.TEXT)).orElse(null));
    } catch (IllegalArgumentException e) {
      return new Note(null, new Json(), null, null);
    }
  }

  String text() {
    return new Json()
        .put("last_success", run)
        .put("results", results)
        .put("commit_id", commit)
        .put("capture", position)
        .toString();
  }

  Optional<SyncResult> lastSuccess() {
    return Optional.ofNullable(run).map(RunRecord::fromJson);
  }

  /** Returns how far a commit's position has moved. Another commit's note says nothing of it. */
  CapturePosition moved(Commits.Head head, CapturePosition committed) {
    return position != null && head.id().equals(commit)
        ? new CapturePosition(committed.method(), committed.name(), position.toString())
        : committed;
  }

  Note withRun(SyncResult other) {
    return new Note(RunRecord.toJson(other), results, commit, position);
  }

  Note withResults(Json others) {
    return new Note(run, others, commit, position);
  }

  Note withPosition(Commits.Head head, CapturePosition other) {
    return new Note(run, results, head.id(), other.parsed());
  }

  Note withoutHistory() {
    return new Note(null, new Json(), commit, position);
  }
}
