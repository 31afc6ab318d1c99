package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.connector.LoadedFiles;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.connector.SourceFile.Status;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the files in an inbox with the ledger's entries, to tell loaded files from new ones. The
 * rules go from the surest to the least sure, and each entry is paired at most once. Not
 * thread-safe.
 */
final class FileMatcher {
  /** What a file is to the ledger. */
  enum Kind {
    /** It has its entry's content. */
    LOADED,
    /** It has more rows after its entry's content. */
    GROWN,
    /** It has taken the name of its entry's file. */
    REWRITTEN,
    /** It has the name and content of a file that was archived, and loads like a new one. */
    RESENT,
    NEW
  }

  /** A file as it is now, and its entry unless it is new. */
  record Match(Kind kind, DataFile file, String stamp, String digest, @Nullable SourceFile entry) {
    SourceFile before() {
      return requireNonNull(entry);
    }
  }

  private final LoadedFiles ledger;
  private final @Nullable Predicate<SourceFile> inArchive;
  private final Map<DataFile, String> stamps;
  private final Map<String, List<SourceFile>> byName;
  private final Map<String, List<SourceFile>> byDigest;
  private final Set<SourceFile> unpaired;
  private final Set<String> listedNames = new HashSet<>();
  private final Map<DataFile, Match> matches = new HashMap<>();
  private final Map<DataFile, String> undecided = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();

  /**
   * Pairs the files that have not changed, without reading any.
   *
   * @param stamps every file in the inbox, in order
   * @param inArchive whether the archive has an entry's content; null if there is no archive
   */
  FileMatcher(
      LoadedFiles ledger, Map<DataFile, String> stamps, @Nullable Predicate<SourceFile> inArchive) {
    this.ledger = ledger;
    this.inArchive = inArchive;
    this.stamps = stamps;
    List<SourceFile> entries =
        ledger.entries().stream().sorted(SourceFile.BY_BATCH.reversed()).toList();
    this.byName = entries.stream().collect(groupingBy(SourceFile::name));
    this.byDigest = entries.stream().collect(groupingBy(SourceFile::digest));
    this.unpaired = new LinkedHashSet<>(entries);
    stamps.forEach(
        (file, stamp) -> {
          listedNames.add(file.name());
          namesake(file)
              .filter(entry -> entry.status() == Status.PRESENT && entry.stamp().equals(stamp))
              .ifPresent(entry -> pair(Kind.LOADED, file, entry.digest(), entry));
        });
  }

  /** The files whose content must be read to tell what they are. */
  List<DataFile> changed() {
    return stamps.keySet().stream().filter(file -> !matches.containsKey(file)).toList();
  }

  /**
   * Decides about some of the {@link #changed} files, and returns all matches in order.
   *
   * @param findsGrowth false if a grown file is to count as rewritten
   */
  List<Match> match(List<DataFile> files, boolean findsGrowth) {
    files.forEach(file -> undecided.put(file, file.digest()));
    pairByContent((file, entry) -> hasName(file, entry) && isUnwritten(file, entry));
    pairByContent(this::isUnwritten);
    pairByContent((file, entry) -> hasName(file, entry) && !wasArchived(entry));
    pairByContent(this::isMovedCopy);
    dropLinks();
    if (findsGrowth) {
      List.copyOf(undecided.keySet()).forEach(this::pairIfGrownInPlace);
      List<SourceFile> vanished = unpaired.stream().filter(this::mayHaveMoved).toList();
      List.copyOf(undecided.keySet()).forEach(file -> pairIfGrownAndMoved(file, vanished));
    }
    new LinkedHashMap<>(undecided).forEach(this::pairAsNew);
    return stamps.keySet().stream().filter(matches::containsKey).map(matches::get).toList();
  }

  List<String> notes() {
    return notes;
  }

  private void pair(Kind kind, DataFile file, String digest, @Nullable SourceFile entry) {
    matches.put(file, new Match(kind, file, stamp(file), digest, entry));
    undecided.remove(file);
    unpaired.remove(entry);
  }

  private String stamp(DataFile file) {
    return requireNonNull(stamps.get(file));
  }

  private boolean isOpen(SourceFile entry) {
    return entry.isOpen() && unpaired.contains(entry);
  }

  private Optional<SourceFile> namesake(DataFile file) {
    return byName.getOrDefault(file.name(), List.of()).stream().filter(this::isOpen).findFirst();
  }

  private List<SourceFile> withContent(String digest) {
    return byDigest.getOrDefault(digest, List.of());
  }

  private void pairByContent(BiPredicate<DataFile, SourceFile> isItsEntry) {
    new LinkedHashMap<>(undecided)
        .forEach(
            (file, digest) ->
                withContent(digest).stream()
                    .filter(entry -> isOpen(entry) && isItsEntry.test(file, entry))
                    .findFirst()
                    .ifPresent(entry -> pairLoaded(file, entry)));
  }

  private void pairLoaded(DataFile file, SourceFile entry) {
    if (!hasName(file, entry) && !Stamps.sameWrite(stamp(file), entry.stamp())) {
      notes.add(
          "%s has the content of %s, which has gone. It counts as renamed, and is not loaded again."
              .formatted(file.name(), entry.name()));
    }
    pair(Kind.LOADED, file, entry.digest(), entry);
  }

  /** Whether the file has stayed, and the source's folder is another one on its path. */
  private static boolean isRespelled(DataFile file, SourceFile entry) {
    return file.name().endsWith("/" + entry.name()) || entry.name().endsWith("/" + file.name());
  }

  private static boolean hasName(DataFile file, SourceFile entry) {
    return entry.name().equals(file.name());
  }

  /** Whether it is the entry's own file, at most renamed or moved. */
  private boolean isUnwritten(DataFile file, SourceFile entry) {
    if (!Stamps.sameWrite(stamp(file), entry.stamp())
        || (entry.reading() == null && wasArchived(entry))) {
      return false;
    } else if (hasSameFolderValues(file, entry)
        || (stamp(file).equals(entry.stamp()) && isRespelled(file, entry))) {
      return true;
    } else if (ledger.isKeyless() && inArchive == null && !listedNames.contains(entry.name())) {
      throw Errors.refused(
          "%s was loaded as %s, so its rows are stored with other folder values, and without a key they cannot be changed. Move it back, or set key.",
          file.name(), entry.name());
    }
    return false;
  }

  /**
   * Whether a file was moved by copying it, as every object in a store is. Where all rows count, an
   * equal file on a disk is more likely a second one, unless its name or a rotation says otherwise.
   */
  private boolean isMovedCopy(DataFile file, SourceFile entry) {
    return mayHaveMoved(entry)
        && hasSameFolderValues(file, entry)
        && (!ledger.isKeyless()
            || !Storage.isLocal(file.path())
            || listedNames.contains(entry.name())
            || lastPart(file.name()).equals(lastPart(entry.name())));
  }

  /** Release 0.1.0 did not record whether a file had gone, so it may have done so long ago. */
  private boolean mayHaveMoved(SourceFile entry) {
    return inArchive == null && entry.status() == Status.PRESENT && entry.reading() != null;
  }

  private boolean wasArchived(SourceFile entry) {
    return inArchive != null && inArchive.test(entry);
  }

  private static boolean hasSameFolderValues(DataFile file, SourceFile entry) {
    return PartitionFolders.haveSameValues(file.name(), entry.name());
  }

  private static String lastPart(String name) {
    return name.substring(name.lastIndexOf('/') + 1);
  }

  /** A link such as latest.csv is a second name of a loaded file, and gets no entry. */
  private void dropLinks() {
    Set<List<String>> loaded = new HashSet<>();
    matches.values().forEach(match -> loaded.add(List.of(match.stamp(), match.digest())));
    undecided
        .entrySet()
        .removeIf(file -> loaded.contains(List.of(stamp(file.getKey()), file.getValue())));
  }

  private void pairIfGrownInPlace(DataFile file) {
    Growth.of(file, stamp(file), namesake(file).stream().toList())
        .filter(growth -> !wasArchived(growth.before()))
        .ifPresent(this::pairGrown);
  }

  private void pairIfGrownAndMoved(DataFile file, List<SourceFile> vanished) {
    List<SourceFile> candidates =
        vanished.stream()
            .filter(entry -> isOpen(entry) && hasSameFolderValues(file, entry))
            .toList();
    Growth.of(file, stamp(file), candidates)
        .filter(growth -> !growth.continuesLine())
        .ifPresent(
            growth -> {
              notes.add(
                  "%s starts with the content of %s, which has gone. Only the rows after that are loaded."
                      .formatted(file.name(), growth.before().name()));
              pairGrown(growth);
            });
  }

  private void pairGrown(Growth growth) {
    DataFile file = growth.file();
    pair(Kind.GROWN, file, requireNonNull(undecided.get(file)), growth.before());
  }

  private void pairAsNew(DataFile file, String digest) {
    Optional<SourceFile> replaced = namesake(file).filter(entry -> inArchive == null);
    Optional<SourceFile> sentBefore =
        withContent(digest).stream()
            .filter(entry -> unpaired.contains(entry) && isResent(file, entry))
            .max((one, other) -> Boolean.compare(hasName(file, one), hasName(file, other)));
    if (replaced.isPresent()) {
      pair(Kind.REWRITTEN, file, digest, replaced.get());
    } else if (sentBefore.isEmpty()) {
      pair(Kind.NEW, file, digest, null);
    } else if (!ledger.isKeyless()) {
      pair(Kind.RESENT, file, digest, sentBefore.get());
    } else {
      // Without a key, a resend could only add the same rows twice.
      if (sentBefore.get().isLoaded()) {
        notes.add(file.name() + " came again with the same content; it is archived, not loaded.");
      }
      pair(Kind.LOADED, file, digest, sentBefore.get());
    }
  }

  /** The archive numbers a name that is taken, so a file that is copied back may have another. */
  private boolean isResent(DataFile file, SourceFile entry) {
    boolean archived =
        entry.status() == Status.ARCHIVED
            || (entry.status() == Status.PRESENT && inArchive != null);
    boolean copiedBack =
        !entry.isLoaded()
            && FileArchive.mayBeCopy(lastPart(file.name()), lastPart(entry.name()))
            && hasSameFolderValues(file, entry);
    return archived && (hasName(file, entry) || copiedBack);
  }
}
