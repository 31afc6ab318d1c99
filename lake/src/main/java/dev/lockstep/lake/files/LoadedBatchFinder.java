package dev.lockstep.lake.files;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.connector.KeptBatch;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.lake.files.inbox.ArchivedFiles;
import dev.lockstep.lake.files.inbox.FileSlice;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.PartitionFolders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds the files that a table was loaded from, and groups them into their original batches. Used
 * once.
 */
final class LoadedBatchFinder {
  private final FileSource source;
  private final List<SourceFile> ledger;

  /** The digest of each file that may have been loaded, in order of arrival. */
  private final Map<DataFile, String> digests = new LinkedHashMap<>();

  public LoadedBatchFinder(
      FileSource source, String table, Optional<Path> archive, List<SourceFile> ledger) {
    this.source = source;
    this.ledger = ledger;
    archive.ifPresent(
        folder ->
            ArchivedFiles.of(folder, source.tree(), table)
                .files()
                .forEach(file -> digests.put(file, file.digest())));
    Set<String> loaded = ledger.stream().map(SourceFile::digest).collect(toSet());
    for (DataFile file : ArchivedFiles.byArrival(source.tree().files(table).orElse(List.of()))) {
      String digest = file.digest();
      if (loaded.contains(digest)) {
        digests.put(file, digest);
      }
    }
  }

  /** Files whose order the ledger does not know come first, each as a batch of its own. */
  public List<KeptBatch> batches() {
    List<FileSlice> slices = listedSlices();
    Set<String> listed = slices.stream().map(slice -> slice.entry().digest()).collect(toSet());
    List<KeptBatch> batches = new ArrayList<>();
    digests.forEach(
        (file, digest) -> {
          if (!listed.contains(digest)) {
            SourceFile entry =
                SourceFile.fromStored(new SourceFile.Stored(file.name(), "", digest));
            batches.add(batch(FileSlice.of(file, entry), false));
          }
        });
    Map<Long, List<FileSlice>> byBatch = new TreeMap<>();
    for (FileSlice slice : slices) {
      if (slice.batch() == SourceFile.UNORDERED) {
        batches.add(batch(List.of(slice), true));
      } else {
        byBatch.computeIfAbsent(slice.batch(), batch -> new ArrayList<>()).add(slice);
      }
    }
    byBatch.values().forEach(together -> batches.add(batch(together, true)));
    return batches;
  }

  private List<FileSlice> listedSlices() {
    Map<String, List<DataFile>> byDigest =
        digests.keySet().stream().collect(groupingBy(digests::get));
    Set<DataFile> taken = new HashSet<>();
    List<FileSlice> slices = new ArrayList<>();
    for (SourceFile entry : ledger.stream().sorted(SourceFile.BY_BATCH).toList()) {
      // Identical files that were delivered on the same day share one file in the archive.
      byDigest.getOrDefault(entry.digest(), List.of()).stream()
          .filter(file -> entry.batch() != SourceFile.UNORDERED)
          .filter(file -> PartitionFolders.haveSameValues(file.name(), entry.name()))
          .min(Comparator.comparing(taken::contains))
          .ifPresent(
              file -> {
                taken.add(file);
                slices.addAll(FileSlice.of(file, entry));
              });
    }
    return slices;
  }

  private KeptBatch batch(List<FileSlice> slices, boolean isListed) {
    return new KeptBatch(
        new SliceSource(source, slices),
        slices.get(0).file().name(),
        FileSlice.files(slices.stream().filter(slice -> slice.position() == 0).toList()).stream()
            .map(digests::get)
            .toList(),
        isListed);
  }
}
