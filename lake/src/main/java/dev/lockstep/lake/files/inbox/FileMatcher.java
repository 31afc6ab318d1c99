package dev.lockstep.lake.files.inbox;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.connector.ledger.LoadedFiles;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.connector.ledger.SourceFile.Status;
import dev.lockstep.lake.files.inbox.FileMatch.Kind;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.PartitionFolders;
import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the files in an inbox with the ledger's entries, to tell loaded files from new ones. The
 * rules are applied from the most to the least certain, and each entry is paired at most once. Not
 * thread-safe.
 */
public final class FileMatcher {
  /**
   * How many vanished files a new file is compared with, in case one was renamed and appended to.
   */
  private static final int MAX_CANDIDATES = 64;

  private final LoadedFiles ledger;
  private final @Nullable BiPredicate<DataFile, SourceFile> inArchive;
  private final Map<DataFile, String> stamps;
  private final List<SourceFile> newestFirst;
  private final Map<String, SourceFile> openByName = new HashMap<>();
  private final Map<String, List<SourceFile>> byDigest;
  private final Set<SourceFile> paired = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<String> listedNames = new HashSet<>();
  private final Map<DataFile, FileMatch> matches = new HashMap<>();
  private final Map<DataFile, FileDigests> undecided = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();

  /**
   * Pairs the unchanged files by name and stamp, without reading any.
   *
   * @param stamps every file in the inbox, in order
   * @param inArchive tests whether an entry's file is in the archive, in which case a file in the
   *     inbox is a different one; null if there is no archive
   */
  public FileMatcher(
      LoadedFiles ledger,
      Map<DataFile, String> stamps,
      @Nullable BiPredicate<DataFile, SourceFile> inArchive) {
    this.ledger = ledger;
    this.inArchive = inArchive;
    this.stamps = stamps;
    this.newestFirst = ledger.entries().stream().sorted(SourceFile.BY_BATCH.reversed()).toList();
    this.byDigest = newestFirst.stream().collect(groupingBy(SourceFile::digest));
    newestFirst.stream()
        .filter(SourceFile::isOpen)
        .forEach(entry -> openByName.put(entry.name(), entry));
    stamps.forEach(
        (file, stamp) -> {
          listedNames.add(file.name());
          entryWithSameName(file)
              .filter(entry -> entry.status() == Status.PRESENT && entry.stamp().equals(stamp))
              .ifPresent(entry -> pair(Kind.LOADED, file, entry.digest(), entry));
        });
  }

  /** The files whose content must be read to tell what they are. */
  public List<DataFile> changed() {
    return stamps.keySet().stream().filter(file -> !matches.containsKey(file)).toList();
  }

  /**
   * Reads and classifies some of the {@link #changed} files, and returns all matches in order.
   *
   * @param findsGrowth false if a file that was appended to should count as rewritten
   */
  public List<FileMatch> match(List<DataFile> files, boolean findsGrowth) {
    List<SourceFile> vanished =
        newestFirst.stream()
            .filter(entry -> mayHaveMoved(entry) && isOpen(entry))
            .limit(MAX_CANDIDATES)
            .toList();
    for (DataFile file : files) {
      List<SourceFile> candidates =
          Stream.concat(entryWithSameName(file).stream(), vanished.stream()).toList();
      undecided.put(file, FileDigests.of(file, stamp(file), findsGrowth ? candidates : List.of()));
    }
    pairByName(this::isUnmodified);
    pairByContent(this::isUnmodified);
    pairByName((file, entry) -> !wasArchived(file, entry));
    pairByContent((file, entry) -> mayHaveMoved(entry) && hasSameFolderValues(file, entry));
    dropCopies();
    pairGrown((file, entry) -> hasName(file, entry) && !wasArchived(file, entry));
    pairGrown(
        (file, entry) ->
            !hasName(file, entry)
                && hasSameFolderValues(file, entry)
                && !new AppendedFile(file, entry).continuesLine());
    new LinkedHashMap<>(undecided).forEach((file, content) -> pairAsNew(file, content.digest()));
    return stamps.keySet().stream().filter(matches::containsKey).map(matches::get).toList();
  }

  public List<String> notes() {
    return notes;
  }

  private void pair(Kind kind, DataFile file, String digest, @Nullable SourceFile entry) {
    matches.put(file, new FileMatch(kind, file, stamp(file), digest, entry));
    undecided.remove(file);
    if (entry != null) {
      paired.add(entry);
    }
  }

  private String stamp(DataFile file) {
    return requireNonNull(stamps.get(file));
  }

  private boolean isOpen(SourceFile entry) {
    return entry.isOpen() && !paired.contains(entry);
  }

  private Optional<SourceFile> entryWithSameName(DataFile file) {
    return Optional.ofNullable(openByName.get(file.name())).filter(this::isOpen);
  }

  private Stream<SourceFile> withContent(String digest) {
    return byDigest.getOrDefault(digest, List.of()).stream();
  }

  private void pairByName(BiPredicate<DataFile, SourceFile> isItsEntry) {
    new LinkedHashMap<>(undecided)
        .forEach(
            (file, content) ->
                entryWithSameName(file)
                    .filter(entry -> entry.digest().equals(content.digest()))
                    .filter(entry -> isItsEntry.test(file, entry))
                    .ifPresent(entry -> pair(Kind.LOADED, file, entry.digest(), entry)));
  }

  private void pairByContent(BiPredicate<DataFile, SourceFile> isItsEntry) {
    new LinkedHashMap<>(undecided)
        .forEach(
            (file, content) ->
                withContent(content.digest())
                    .filter(entry -> isOpen(entry) && isItsEntry.test(file, entry))
                    .min(Comparator.comparing(entry -> !sameBaseName(file, entry)))
                    .ifPresent(entry -> pairMoved(file, entry)));
  }

  private void pairMoved(DataFile file, SourceFile entry) {
    if (!FileStamps.sameWrite(stamp(file), entry.stamp()) && !sameBaseName(file, entry)) {
      notes.add(
          "%s has the content of %s, which is no longer there. It counts as renamed, and is not loaded again. If each delivery is new, set archive."
              .formatted(file.name(), entry.name()));
    }
    pair(Kind.LOADED, file, entry.digest(), entry);
  }

  private void pairGrown(BiPredicate<DataFile, SourceFile> isItsEntry) {
    new LinkedHashMap<>(undecided)
        .forEach(
            (file, content) ->
                content.startsWith().stream()
                    .filter(entry -> isOpen(entry) && isItsEntry.test(file, entry))
                    .findFirst()
                    .ifPresent(
                        entry -> {
                          if (!hasName(file, entry)) {
                            notes.add(
                                "%s starts with the content of %s, which is no longer there. Only the rows after that are loaded."
                                    .formatted(file.name(), entry.name()));
                          }
                          pair(Kind.GROWN, file, content.digest(), entry);
                        }));
  }

  /** Whether this is the entry's file, possibly renamed or moved but not modified. */
  private boolean isUnmodified(DataFile file, SourceFile entry) {
    if (!FileStamps.sameWrite(stamp(file), entry.stamp()) || wasArchived(file, entry)) {
      return false;
    } else if (hasSameFolderValues(file, entry) || isSameFileUnderOtherRoot(file, entry)) {
      return true;
    } else if (ledger.isKeyless() && inArchive == null && !listedNames.contains(entry.name())) {
      throw Errors.refused(
          "%s was loaded as %s, so its rows are stored with different partition values from its folders, and without a key they cannot be changed. Move it back, or set key.",
          file.name(), entry.name());
    }
    return false;
  }

  /**
   * Whether the file has not moved, and its relative name differs only because the source now
   * points to a parent folder or a subfolder.
   */
  private boolean isSameFileUnderOtherRoot(DataFile file, SourceFile entry) {
    return stamp(file).equals(entry.stamp())
        && (file.name().endsWith("/" + entry.name()) || entry.name().endsWith("/" + file.name()));
  }

  /**
   * Entries from release 0.1.0 are excluded. It did not record missing files, so theirs may have
   * been deleted long ago.
   */
  private boolean mayHaveMoved(SourceFile entry) {
    return inArchive == null && entry.status() == Status.PRESENT && entry.reading() != null;
  }

  private boolean wasArchived(DataFile file, SourceFile entry) {
    return inArchive != null && inArchive.test(file, entry);
  }

  private static boolean hasName(DataFile file, SourceFile entry) {
    return entry.name().equals(file.name());
  }

  private static boolean hasSameFolderValues(DataFile file, SourceFile entry) {
    return PartitionFolders.haveSameValues(file.name(), entry.name());
  }

  private static boolean sameBaseName(DataFile file, SourceFile entry) {
    return baseName(file.name()).equals(baseName(entry.name()));
  }

  private static String baseName(String name) {
    return name.substring(name.lastIndexOf('/') + 1);
  }

  /**
   * Ignores links and copies of loaded files. A link such as latest.csv gets no ledger entry.
   * Neither does a copy with the same modification time, except in a table without a key, where its
   * rows may be real duplicates.
   */
  private void dropCopies() {
    boolean copies = !ledger.isKeyless() && inArchive == null;
    Map<String, List<FileMatch>> loaded =
        matches.values().stream().collect(groupingBy(FileMatch::digest));
    BiPredicate<DataFile, FileMatch> isCopy =
        (file, original) ->
            stamp(file).equals(original.stamp())
                || (copies
                    && FileStamps.sameWrite(stamp(file), original.stamp())
                    && hasSameFolderValues(file, original.before()));
    undecided
        .entrySet()
        .removeIf(
            file ->
                loaded.getOrDefault(file.getValue().digest(), List.of()).stream()
                    .anyMatch(original -> isCopy.test(file.getKey(), original)));
  }

  private void pairAsNew(DataFile file, String digest) {
    Optional<SourceFile> replaced = entryWithSameName(file).filter(entry -> inArchive == null);
    Optional<SourceFile> sentBefore =
        withContent(digest)
            .filter(entry -> !paired.contains(entry) && isResent(file, entry))
            .min(
                Comparator.comparing((SourceFile entry) -> !hasName(file, entry))
                    .thenComparing(entry -> !FileStamps.sameWrite(stamp(file), entry.stamp())));
    if (replaced.isPresent()) {
      pair(Kind.REWRITTEN, file, digest, replaced.get());
    } else if (sentBefore.isEmpty()) {
      pair(Kind.NEW, file, digest, null);
    } else if (!ledger.isKeyless()) {
      pair(Kind.RESENT, file, digest, sentBefore.get());
    } else if (!sentBefore.get().isLoaded()) {
      pair(Kind.LOADED, file, digest, sentBefore.get());
    } else if (FileStamps.sameWrite(stamp(file), sentBefore.get().stamp())) {
      // Without a key, loading a file that was restored from a backup would duplicate its rows.
      notes.add(
          file.name()
              + " came again with the same content and modification time; it is archived, not loaded.");
      pair(Kind.LOADED, file, digest, sentBefore.get());
    } else {
      pair(Kind.NEW, file, digest, null);
    }
  }

  /**
   * Whether an archived file has come back. It may carry a number that the archive added to its
   * name.
   */
  private boolean isResent(DataFile file, SourceFile entry) {
    boolean archived =
        entry.status() == Status.ARCHIVED
            || (entry.status() == Status.PRESENT && inArchive != null);
    boolean copiedBack =
        !entry.isLoaded()
            && FileArchive.mayBeCopy(baseName(file.name()), baseName(entry.name()))
            && hasSameFolderValues(file, entry);
    return archived && (hasName(file, entry) || copiedBack);
  }
}
