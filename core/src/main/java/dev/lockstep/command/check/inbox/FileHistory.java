package dev.lockstep.command.check.inbox;

import dev.lockstep.connector.KeptBatch;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.pipeline.Option;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.Checksum;
import dev.lockstep.write.FileHashes;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The files that an inbox table was loaded from, as far as they can still be found.
 *
 * @param batches the batches, in load order
 * @param gone the names of the files in the ledger whose content can no longer be found
 * @param isComplete whether loading them again is sure to give every row that belongs in the table
 * @param hash the {@link Checksum#files} of a table that was loaded from exactly these files
 */
public record FileHistory(
    List<KeptBatch> batches, List<String> gone, boolean isComplete, long hash) {
  static FileHistory of(TableContext context, DestinationStatus status, Source source) {
    List<SourceFile> ledger = context.table().stateStore().files();
    List<KeptBatch> all =
        source.keptBatches(
            context.spec().sourceTable(), status.options().endpoint(Option.ARCHIVE), ledger);
    Set<String> found = new HashSet<>();
    List<KeptBatch> distinct =
        all.stream().filter(batch -> found.addAll(batch.digests()) || batch.isListed()).toList();
    List<String> gone =
        ledger.stream()
            .filter(file -> !found.contains(file.digest()))
            .map(SourceFile::name)
            .distinct()
            .sorted()
            .toList();
    // A file that is not in the ledger may or may not have been loaded. Choose the set that matches
    // the checksum.
    Optional<List<KeptBatch>> proven =
        Stream.of(all.stream().filter(KeptBatch::isListed).toList(), all, distinct)
            .filter(batches -> isSaved(status, batches))
            .findFirst();
    List<KeptBatch> batches = proven.orElse(all);
    // Unlisted files are replayed one by one. If one sync loaded a group from two of them, the
    // second would now replace the first's rows.
    boolean splitsGroups =
        status.options().isOn(Option.REPLACE_GROUPS)
            && batches.stream().filter(batch -> !batch.isListed()).count() > 1;
    // The checksum does not say which options each file was read with.
    boolean misread = ledger.stream().anyMatch(file -> file.has(SourceFile.State.MISREAD));
    return new FileHistory(
        batches, gone, proven.isPresent() && !splitsGroups && !misread, hash(status, batches));
  }

  private static boolean isSaved(DestinationStatus status, List<KeptBatch> batches) {
    Checksum checksum = status.state().checksum();
    return checksum != null && Long.valueOf(hash(status, batches)).equals(checksum.files());
  }

  private static long hash(DestinationStatus status, List<KeptBatch> batches) {
    return FileHashes.sum(
        status, batches.stream().flatMap(batch -> batch.digests().stream()).toList());
  }
}
