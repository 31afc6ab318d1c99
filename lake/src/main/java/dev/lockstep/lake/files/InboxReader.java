package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.connector.SourceTable;
import dev.lockstep.connector.ledger.Delivery;
import dev.lockstep.connector.ledger.LoadedFiles;
import dev.lockstep.connector.ledger.LoadedFiles.Precedence;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.connector.ledger.SourceFile.State;
import dev.lockstep.connector.ledger.SourceFile.Status;
import dev.lockstep.lake.files.inbox.FileMatch;
import dev.lockstep.lake.files.inbox.FileMatcher;
import dev.lockstep.lake.files.inbox.FileSlice;
import dev.lockstep.lake.files.inbox.FileStamps;
import dev.lockstep.lake.files.inbox.InboxQueue;
import dev.lockstep.lake.files.inbox.RowSelection;
import dev.lockstep.lake.files.inbox.UnfinishedFiles;
import dev.lockstep.lake.files.input.DataFile;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the next batch of an inbox, and works out the ledger to commit with it. Used once. */
final class InboxReader {
  private final FileTableReader tableReader;
  private final LoadedFiles ledger;
  private final boolean archives;
  private final Map<DataFile, String> stamps;
  private final List<String> notes = new ArrayList<>();
  private final InboxQueue queue;
  private final List<DataFile> unfinished;

  /**
   * Whether some files were skipped for lack of scratch space. Any of them may be a loaded file
   * under a new name.
   */
  private final boolean outOfScratchSpace;

  /** What this run has read, including files without rows. */
  private final List<FileSlice> done = new ArrayList<>();

  /**
   * Sorts the files into loaded and new ones.
   *
   * @param inArchive see the constructor of {@link FileMatcher}
   */
  InboxReader(
      FileTableReader tableReader,
      List<DataFile> files,
      LoadedFiles ledger,
      @Nullable BiPredicate<DataFile, SourceFile> inArchive) {
    this.tableReader = tableReader;
    this.ledger = ledger;
    this.archives = inArchive != null;
    this.stamps = FileStamps.of(files);
    FileMatcher matcher = new FileMatcher(ledger, stamps, inArchive);
    List<DataFile> changed = matcher.changed();
    Set<DataFile> busy = UnfinishedFiles.among(stampsOf(changed));
    this.unfinished = changed.stream().filter(busy::contains).toList();
    List<DataFile> finished = changed.stream().filter(file -> !busy.contains(file)).toList();
    List<DataFile> fetched = tableReader.fetch(finished, allowsAnyOrder());
    this.outOfScratchSpace = fetched.size() < finished.size();
    // Unfinished files are matched too, so that a log renamed while open keeps its ledger entry.
    List<DataFile> examined =
        Stream.concat(
                fetched.stream(),
                unfinished.stream().filter(file -> !archives && Files.exists(file.path())))
            .toList();
    List<FileMatch> matches = matcher.match(examined, !tableReader.replacesGroups());
    notes.addAll(matcher.notes());
    this.queue =
        FileStamps.whileUnchanged(
            stampsOf(fetched),
            () -> new InboxQueue(ledger, finishedParts(matches, busy), tableReader::loadedRows));
    unfinished.forEach(this::postpone);
  }

  /**
   * The matches without what is still being written. An emptied file keeps its ledger entry,
   * because a writer may be about to write the old content again.
   */
  private List<FileMatch> finishedParts(List<FileMatch> matches, Set<DataFile> busy) {
    return matches.stream()
        .filter(match -> match.keepsEntry() || !busy.contains(match.file()))
        .filter(match -> match.kind() != FileMatch.Kind.REWRITTEN || !tableReader.isEmptied(match))
        .map(match -> busy.contains(match.file()) ? match.withoutGrowth() : match)
        .toList();
  }

  private Map<DataFile, String> stampsOf(List<DataFile> files) {
    Map<DataFile, String> some = new LinkedHashMap<>();
    files.forEach(file -> some.put(file, stamps.getOrDefault(file, "")));
    return some;
  }

  /** Whether files can be loaded in any order, so that any of them can be left for later. */
  private boolean allowsAnyOrder() {
    return ledger.mayPostpone() && ledger.precedence() == Precedence.VERSION;
  }

  /**
   * Leaves an unfinished file for the next run. Fails if the file must be reloaded with the others,
   * because loading it later would change the order.
   */
  private void postpone(DataFile file) {
    if (queue.hasRowsOf(file)
        || (queue.hasReloads()
            && ledger.entries().stream()
                .anyMatch(
                    entry ->
                        entry.status() == Status.PRESENT && entry.name().equals(file.name())))) {
      throw UnfinishedFiles.failure(file);
    }
    notes.add(file.name() + " is still being written, so it is left for the next run.");
  }

  SourceTable read() {
    while (!queue.isEmpty()) {
      List<FileSlice> candidates = queue.leadingBatches(queue.candidates(), DataFile::format);
      List<FileSlice> ready =
          FileSlice.inFiles(
              candidates, tableReader.fetch(FileSlice.files(candidates), allowsAnyOrder()));
      SourceTable table =
          FileStamps.whileUnchanged(stampsOf(FileSlice.files(ready)), () -> read(ready));
      if (!table.relation().isEmpty()) {
        return table;
      }
    }
    return FileTableReader.withoutColumns(
        notes, unfinished, outOfScratchSpace, Delivery.ofNewRows(nextLedger()));
  }

  private SourceTable read(List<FileSlice> ready) {
    FileBatch reader = tableReader.open(ready);
    SameColumnsCheck same = FileTableReader.sameColumns(reader, ready.get(0).file());
    List<FileSlice> slices =
        allowsAnyOrder()
            ? FileSlice.inFiles(ready, same.likeFirst(FileSlice.files(ready)))
            : queue.leadingBatches(ready, same::names);
    List<DataFile> files = same.requireSame(FileSlice.files(slices));
    RowSelection selection = new RowSelection(slices, ledger.precedence());
    boolean countsRows = ledger.isKeyless() && !archives && tableReader.mustCountRows(files.get(0));
    boolean plain = selection.takesAll() && !countsRows;
    String rows = reader.relation(files, !plain);
    notes.addAll(reader.notes());
    done.addAll(slices);
    Delivery.Kind kind = queue.kindOf(slices);
    queue.markRead(
        slices, countsRows && !rows.isEmpty() ? tableReader.rowsByFile(rows, files) : Map.of());
    if (rows.isEmpty()) {
      return FileTableReader.withoutColumns(notes, List.of(), false, Delivery.NONE);
    }
    return tableReader.table(
        reader,
        stampsOf(files),
        plain ? rows : tableReader.select(selection, rows),
        selection.takesAll(),
        notes,
        outOfScratchSpace || !queue.isEmpty(),
        new Delivery(
            kind,
            queue.earlierEntries(kind == Delivery.Kind.CORRECTED ? done : slices),
            laterFile(slices),
            nextLedger()));
  }

  private @Nullable String laterFile(List<FileSlice> slices) {
    return queue.otherEntries().stream()
        .filter(entry -> ledger.precedence().dependsOnOrder())
        .filter(entry -> entry.batch() > slices.get(0).batch())
        .map(SourceFile::name)
        .findFirst()
        .orElse(null);
  }

  /** The ledger with all that has been read so far. */
  private List<SourceFile> nextLedger() {
    List<SourceFile> next = new ArrayList<>(queue.currentEntries());
    Set<String> taken = next.stream().map(SourceFile::name).collect(toSet());
    Set<String> inInbox = stamps.keySet().stream().map(DataFile::name).collect(toSet());
    // If files were only archived, the ledger stays as it is until the next commit, which saves
    // one.
    if (archives
        && ledger.entries().stream().allMatch(entry -> entry.isLoaded() || !entry.isOpen())
        && new HashSet<>(ledger.entries()).containsAll(next)) {
      return ledger.entries();
    }
    Set<String> replaced = new HashSet<>();
    for (SourceFile entry :
        queue.otherEntries().stream().sorted(SourceFile.BY_BATCH.reversed()).toList()) {
      Status status = status(entry, taken, inInbox);
      // One replaced entry per name is enough to record that some loaded content is gone.
      if (status != Status.REPLACED || replaced.add(entry.name())) {
        next.add(
            entry
                .with(status)
                .withReading(requireNonNullElse(entry.reading(), ledger.reading()))
                // By the time the file comes back, a repair may already have restored its rows.
                .withStates(state -> state == State.PENDING ? State.STALE : state));
      }
    }
    return next;
  }

  /** The new status of a ledger entry that matches no file in the inbox. */
  private Status status(SourceFile entry, Set<String> taken, Set<String> inInbox) {
    if (!entry.isOpen()) {
      return entry.status();
    } else if (taken.contains(entry.name())) {
      return archives && entry.status() == Status.PRESENT ? Status.ARCHIVED : Status.REPLACED;
    } else if (entry.status() == Status.MISSING
        || inInbox.contains(entry.name())
        || (!archives && outOfScratchSpace)) {
      return entry.status();
    }
    return archives ? Status.ARCHIVED : Status.MISSING;
  }
}
