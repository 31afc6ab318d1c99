package dev.lockstep.plan;

import java.util.List;

/**
 * The columns that were chosen as a key or a cursor.
 *
 * @param columns empty if no suitable columns were found
 * @param evidence a sentence that gives the reason
 */
record Choice(List<String> columns, String evidence) {
  static Choice none(String evidence) {
    return new Choice(List.of(), evidence);
  }

  boolean isFound() {
    return !columns.isEmpty();
  }
}
