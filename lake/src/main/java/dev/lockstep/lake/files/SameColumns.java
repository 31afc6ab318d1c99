package dev.lockstep.lake.files;

import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The files of one batch must agree: filling a missing column with NULL would erase values. */
final class SameColumns {
  private SameColumns() {}

  /** Refuses two files whose columns differ in more than their order and case. */
  static void require(DataFile first, List<String> columns, DataFile other, List<String> others) {
    Set<String> expected = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Set<String> actual = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    expected.addAll(columns);
    actual.addAll(others);
    if (!expected.equals(actual)) {
      throw Errors.refused(
          "%s and %s have different columns: only the first has %s, only the second %s. Move the"
              + " newer files away, sync, and bring them back; or export all alike.",
          first.name(),
          other.name(),
          columns.stream().filter(column -> !actual.contains(column)).toList(),
          others.stream().filter(column -> !expected.contains(column)).toList());
    }
  }
}
