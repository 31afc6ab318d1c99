package dev.lockstep.lake.files;

import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Checks that the files of a batch have the same columns, because filling a missing column with
 * NULL would erase values.
 */
public record SameColumnsCheck(Function<DataFile, List<String>> columns) {
  /** The files whose columns differ from the first's in no more than their order and case. */
  public List<DataFile> likeFirst(List<DataFile> files) {
    Set<String> expected = names(files.get(0));
    return files.stream().filter(file -> names(file).equals(expected)).toList();
  }

  /** Refuses files that are not all like the first. */
  public List<DataFile> requireSame(List<DataFile> files) {
    DataFile first = files.get(0);
    Set<String> expected = names(first);
    for (DataFile other : files) {
      Set<String> actual = names(other);
      if (!expected.equals(actual)) {
        throw Errors.refused(
            "%s and %s have different columns: only the first has %s, only the second %s. New files of changes may differ if version is set."
                + " Otherwise move the newer files away, sync, and bring them back; or export all alike.",
            first.name(),
            other.name(),
            columns.apply(first).stream().filter(column -> !actual.contains(column)).toList(),
            columns.apply(other).stream().filter(column -> !expected.contains(column)).toList());
      }
    }
    return files;
  }

  public Set<String> names(DataFile file) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(columns.apply(file));
    return names;
  }
}
