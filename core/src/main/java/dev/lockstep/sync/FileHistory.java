package dev.lockstep.sync;

import dev.lockstep.connector.KeptFile;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.pipeline.Option;
import dev.lockstep.state.Checksum;
import dev.lockstep.text.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The files that an inbox table was loaded from, as far as they can still be found.
 *
 * @param files in the order of their loading
 * @param gone the names of those that the ledger lists, and whose content is nowhere now
 * @param isComplete whether loading them again is sure to give every row that belongs in the table
 * @param hash the {@link Checksum#files} of a table that was loaded from just these
 */
public record FileHistory(List<KeptFile> files, List<String> gone, boolean isComplete, long hash) {
  static FileHistory of(Job job, Standing standing, Source source) {
    Map<String, SourceFile> ledger = job.table().records().files();
    List<KeptFile> all =
        source.keptFiles(
            job.spec().sourceTable(), standing.options().endpoint(Option.ARCHIVE), ledger);
    Set<String> found = new HashSet<>();
    List<KeptFile> distinct = all.stream().filter(file -> found.add(file.digest())).toList();
    List<String> gone =
        ledger.values().stream()
            .filter(file -> !found.contains(file.digest()))
            .map(SourceFile::name)
            .sorted()
            .toList();
    // A second copy of a file may have been loaded too, or passed over. The checksum tells which.
    boolean hasAll = isSaved(standing, all);
    boolean hasDistinct = !hasAll && isSaved(standing, distinct);
    // A group that two files of one sync shared would now be replaced by the second file's part.
    boolean splitsGroups = standing.options().isOn(Option.REPLACE_GROUPS) && all.size() > 1;
    List<KeptFile> files = hasDistinct ? distinct : all;
    return new FileHistory(
        files, gone, (hasAll || hasDistinct) && !splitsGroups, hash(standing, files));
  }

  private static boolean isSaved(Standing standing, List<KeptFile> files) {
    Checksum checksum = standing.state().checksum();
    return checksum != null && Long.valueOf(hash(standing, files)).equals(checksum.files());
  }

  private static long hash(Standing standing, List<KeptFile> files) {
    return FileHashes.sum(standing, Sql.each(files, KeptFile::digest));
  }
}
