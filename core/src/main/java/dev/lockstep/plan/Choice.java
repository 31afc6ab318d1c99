package dev.lockstep.plan;

import java.util.List;

/**
 * Columns that were found fit for a job.
 *
 * @param columns empty if none were
 * @param evidence a sentence that says how that is known
 */
record Choice(List<String> columns, String evidence) {
  static Choice none(String evidence) {
    return new Choice(List.of(), evidence);
  }

  boolean isFound() {
    return !columns.isEmpty();
  }
}
