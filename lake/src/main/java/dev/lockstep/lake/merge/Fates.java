package dev.lockstep.lake.merge;

import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.lake.format.Draft;
import dev.lockstep.lake.format.TableFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides which stored files a commit changes, and how. All other files stay as they are.
 *
 * @param thinned files that stay, with more rows marked as deleted
 * @param rewritten files that are each replaced by one new file with the updated rows
 * @param pooled files whose remaining rows are sorted into new files together with the new rows
 */
record Fates(List<TableFile> thinned, List<TableFile> rewritten, List<TableFile> pooled) {
  /** How many tiny files a partition may have before a commit compacts them. */
  private static final int FOLD_AT = 16;

  /** Limits how many tiny files one commit compacts, in case other writers left very many. */
  private static final int MOST_FOLDED = 256;

  /**
   * Plans a merge.
   *
   * @param touched the files that lose rows
   * @param live how many rows a touched file keeps
   * @param folds whether tiny files may be compacted although none of their rows changed
   */
  static Fates of(
      List<TableFile> files,
      List<TableFile> touched,
      ToLongFunction<TableFile> live,
      Function<TableFile, Long> returning,
      Draft draft,
      FileSizes sizes,
      boolean folds) {
    Fates fates = new Fates(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Set<TableFile> pooled = Collections.newSetFromMap(new IdentityHashMap<>());
    pooled.addAll(!draft.matchesStoredFiles() ? files : folds ? crowded(files) : List.of());
    for (TableFile file : touched) {
      long left = live.applyAsLong(file);
      if (pooled.contains(file)) {
        continue;
      }
      if (draft.removal() == Draft.Removal.MARK && left * 2 >= file.rows()) {
        fates.thinned.add(file);
      } else if (left == 0 || sizes.isMisfit(file, left + returning.apply(file))) {
        pooled.add(file);
      } else {
        fates.rewritten.add(file);
      }
    }
    files.stream().filter(pooled::contains).forEach(fates.pooled::add);
    return fates;
  }

  /** Returns the empty files, and the tiny files of partitions that have many of them. */
  private static List<TableFile> crowded(List<TableFile> files) {
    return byPartition(files, FileSizes::isTiny).stream()
        .flatMap(tiny -> tiny.stream().filter(file -> tiny.size() >= FOLD_AT || file.rows() == 0))
        .limit(MOST_FOLDED)
        .toList();
  }

  /**
   * Plans a compaction. It rewrites files with deleted rows, and badly sized files that can be
   * merged or split.
   */
  static Fates compacting(List<TableFile> files, FileSizes sizes) {
    List<TableFile> pooled =
        byPartition(files, file -> !file.deletes().isEmpty() || sizes.isMisfit(file, file.rows()))
            .stream()
            .filter(
                some ->
                    some.size() > 1
                        || !some.get(0).deletes().isEmpty()
                        || some.get(0).rows() > sizes.fileRows(FileSizes.rowBytes(some.get(0))))
            .flatMap(List::stream)
            .toList();
    return new Fates(List.of(), List.of(), pooled);
  }

  private static Collection<List<TableFile>> byPartition(
      List<TableFile> files, Predicate<TableFile> wanted) {
    return files.stream()
        .filter(wanted)
        .collect(groupingBy(TableFile::partition, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  List<TableFile> removed() {
    return Stream.concat(rewritten.stream(), pooled.stream()).toList();
  }
}
