package dev.lockstep.lake.files.inbox;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.ledger.Delivery;
import dev.lockstep.connector.ledger.LoadedFiles;
import dev.lockstep.connector.ledger.LoadedFiles.Precedence;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.connector.ledger.SourceFile.Load;
import dev.lockstep.connector.ledger.SourceFile.State;
import dev.lockstep.connector.ledger.SourceFile.Status;
import dev.lockstep.lake.files.inbox.FileMatch.Kind;
import dev.lockstep.lake.files.input.DataFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** The parts of an inbox's files that are waiting to be read, in batch order. Not thread-safe. */
public final class InboxQueue {
  private final LoadedFiles ledger;
  private final Map<DataFile, FileMatch> matches = new LinkedHashMap<>();
  private final Map<DataFile, SourceFile> entries = new LinkedHashMap<>();
  private final List<FileSlice> waiting = new ArrayList<>();
  private final long newBatch;

  /**
   * The files whose ledger entries will be saved: those that already had one, and those now read.
   */
  private final Set<DataFile> listed = new HashSet<>();

  /**
   * Queues the new rows, after any old ones that must be read again.
   *
   * @param loadedRows counts the rows that a grown file had when it was loaded
   */
  public InboxQueue(
      LoadedFiles ledger, List<FileMatch> all, ToLongFunction<AppendedFile> loadedRows) {
    this.ledger = ledger;
    long batch = ledger.entries().stream().mapToLong(SourceFile::batch).max().orElse(0) + 1;
    // Files that are sent again keep their order among themselves.
    Set<Long> resent = new TreeSet<>();
    all.stream()
        .filter(match -> match.kind() == Kind.RESENT)
        .forEach(match -> match.before().loads().forEach(load -> resent.add(load.batch())));
    Map<Long, Long> renumbered = new HashMap<>();
    for (long old : resent) {
      renumbered.put(old, batch++);
    }
    this.newBatch = batch;
    for (FileMatch match : all) {
      matches.put(match.file(), match);
      entries.put(
          match.file(),
          switch (match.kind()) {
            case LOADED -> found(match);
            case GROWN -> grown(match, loadedRows);
            case RESENT -> resent(match, renumbered);
            case REWRITTEN, NEW -> fresh(match, List.of(new Load(newBatch, 0, State.PENDING)));
          });
      if (match.keepsEntry()) {
        listed.add(match.file());
      }
    }
    markDependentReloads();
    entries.forEach((file, entry) -> waiting.addAll(FileSlice.of(file, entry)));
    waiting.removeIf(slice -> slice.state() == State.LOADED);
    waiting.sort(Comparator.comparingLong(FileSlice::batch));
  }

  private SourceFile found(FileMatch match) {
    return match
        .before()
        .foundAs(match.file().name(), match.stamp(), match.digest())
        .withReading(requireNonNullElse(match.before().reading(), ledger.reading()));
  }

  private SourceFile fresh(FileMatch match, List<Load> loads) {
    return new SourceFile(
        match.file().name(),
        match.stamp(),
        match.digest(),
        Status.PRESENT,
        loads,
        null,
        ledger.reading());
  }

  private SourceFile grown(FileMatch match, ToLongFunction<AppendedFile> loadedRows) {
    SourceFile entry = found(match).withRows(null);
    AppendedFile appended = new AppendedFile(match.file(), match.before());
    if (appended.continuesLine()) {
      entry = entry.withStates(state -> state == State.PENDING ? state : State.MISREAD);
    }
    List<Load> loads = new ArrayList<>(entry.loads());
    loads.add(new Load(newBatch, loadedRows.applyAsLong(appended), State.PENDING));
    return entry.withLoads(loads);
  }

  private SourceFile resent(FileMatch match, Map<Long, Long> renumbered) {
    return found(match)
        .withLoads(
            match.before().loads().stream()
                .map(
                    load ->
                        new Load(
                            requireNonNull(renumbered.get(load.batch())),
                            load.firstRow(),
                            load.state() == State.MISREAD ? State.MISREAD : State.PENDING))
                .toList());
  }

  /**
   * Marks further loads to be read again. Reloaded rows could overwrite later ones, so later
   * batches are reloaded too. Without a key, duplicates can only be counted by comparing all rows,
   * so everything is reloaded. The same applies when a row turns out to have been loaded
   * incomplete.
   */
  private void markDependentReloads() {
    List<Load> due =
        entries.values().stream()
            .flatMap(entry -> entry.loads().stream())
            .filter(load -> load.state() != State.LOADED)
            .toList();
    long from = due.stream().mapToLong(Load::batch).min().orElse(Long.MAX_VALUE);
    boolean all =
        matches.values().stream()
                .anyMatch(
                    match -> match.kind() == Kind.GROWN && entry(match.file()).has(State.MISREAD))
            || (ledger.isKeyless() && due.stream().anyMatch(load -> load.state() != State.PENDING));
    if (all || ledger.precedence().dependsOnOrder()) {
      entries.replaceAll(
          (file, entry) ->
              entry.withLoads(
                  entry.loads().stream()
                      .map(
                          load ->
                              load.state() == State.LOADED && (all || load.batch() > from)
                                  ? load.with(State.STALE)
                                  : load)
                      .toList()));
    }
  }

  private SourceFile entry(DataFile file) {
    return requireNonNull(entries.get(file));
  }

  private FileMatch match(DataFile file) {
    return requireNonNull(matches.get(file));
  }

  public boolean isEmpty() {
    return waiting.isEmpty();
  }

  public boolean hasRowsOf(DataFile file) {
    return waiting.stream().anyMatch(slice -> slice.file().equals(file));
  }

  public boolean hasReloads() {
    return waiting.stream().anyMatch(FileSlice::isReload);
  }

  /** The slices that can be read together next, provided that their files have the same layout. */
  public List<FileSlice> candidates() {
    if (!ledger.mayPostpone()) {
      return List.copyOf(waiting);
    } else if (hasReloads()) {
      // Reloaded rows are checked by how they differ from the table, so new rows are kept apart.
      long last =
          waiting.stream()
              .filter(FileSlice::isReload)
              .mapToLong(FileSlice::batch)
              .max()
              .orElseThrow();
      return waiting.stream()
          .filter(
              slice ->
                  slice.isReload()
                      || (ledger.precedence().dependsOnOrder() && slice.batch() < last))
          .toList();
    }
    return waiting.stream()
        .filter(this::isKeylessRewrite)
        .findFirst()
        .map(List::of)
        .orElse(List.copyOf(waiting));
  }

  /**
   * The slices of the first batch, and of the following batches up to the first different layout.
   */
  public List<FileSlice> leadingBatches(List<FileSlice> slices, Function<DataFile, Object> layout) {
    if (!ledger.mayPostpone() || (ledger.isKeyless() && slices.get(0).isReload())) {
      return slices;
    }
    long first = slices.get(0).batch();
    Object expected = layout.apply(slices.get(0).file());
    long firstUnlike =
        slices.stream()
            .filter(
                slice ->
                    ledger.precedence() == Precedence.EACH_IN_TURN
                        || !layout.apply(slice.file()).equals(expected))
            .mapToLong(FileSlice::batch)
            .findFirst()
            .orElse(Long.MAX_VALUE);
    return slices.stream()
        .filter(slice -> slice.batch() == first || slice.batch() < firstUnlike)
        .toList();
  }

  private boolean isKeylessRewrite(FileSlice slice) {
    FileMatch match = match(slice.file());
    return ledger.isKeyless()
        && match.kind() == Kind.REWRITTEN
        && match.before().loads().get(0).state() != State.PENDING
        && !Long.valueOf(0).equals(match.before().rows());
  }

  public Delivery.Kind kindOf(List<FileSlice> slices) {
    if (ledger.mayPostpone() && slices.stream().anyMatch(slice -> slice.state() == State.MISREAD)) {
      return Delivery.Kind.CORRECTED;
    } else if (slices.stream().anyMatch(FileSlice::isReload)) {
      return Delivery.Kind.AGAIN;
    }
    return slices.stream().anyMatch(this::isKeylessRewrite)
        ? Delivery.Kind.REWRITTEN
        : Delivery.Kind.NEW;
  }

  /** The entries that the files of some slices had before this run. */
  public List<SourceFile> earlierEntries(List<FileSlice> slices) {
    List<FileSlice> known =
        slices.stream().filter(slice -> slice.isReload() || isKeylessRewrite(slice)).toList();
    return FileSlice.files(known).stream().map(file -> match(file).before()).toList();
  }

  /**
   * Removes slices from the queue and marks them as loaded.
   *
   * @param rows the row counts of those files whose count must be recorded
   */
  public void markRead(List<FileSlice> slices, Map<DataFile, Long> rows) {
    waiting.removeAll(new HashSet<>(slices));
    Map<DataFile, List<Load>> loads = new HashMap<>();
    for (FileSlice slice : slices) {
      List<Load> own =
          loads.computeIfAbsent(slice.file(), file -> new ArrayList<>(entry(file).loads()));
      own.set(slice.position(), own.get(slice.position()).with(State.LOADED));
    }
    loads.forEach(
        (file, own) -> {
          SourceFile entry = entry(file).withLoads(own).withRows(rows.get(file));
          // If batch order does not matter, a growing file's loads are merged to keep the ledger
          // small.
          boolean joins =
              own.size() > 1 && entry.isLoaded() && !ledger.precedence().dependsOnOrder();
          entries.put(
              file, joins ? entry.withLoads(List.of(new Load(newBatch, 0, State.LOADED))) : entry);
          listed.add(file);
        });
  }

  /** The ledger entries of the files in the inbox that have been loaded at least in part. */
  public List<SourceFile> currentEntries() {
    return entries.keySet().stream().filter(listed::contains).map(this::entry).toList();
  }

  /** The old ledger entries that are not carried over into {@link #currentEntries}. */
  public List<SourceFile> otherEntries() {
    Set<SourceFile> continued = new HashSet<>();
    for (DataFile file : listed) {
      FileMatch match = match(file);
      if (match.keepsEntry() || (match.kind() == Kind.RESENT && !match.before().isLoaded())) {
        continued.add(match.before());
      }
    }
    return ledger.entries().stream().filter(entry -> !continued.contains(entry)).toList();
  }
}
