package dev.lockstep.lake.files;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Archive;
import dev.lockstep.connector.Guidance;
import dev.lockstep.connector.KeptFile;
import dev.lockstep.connector.LoadedFiles;
import dev.lockstep.connector.Part;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.Locations;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.Option;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.TableSchema;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Files as a source. Not thread-safe.
 *
 * @param closing releases the engine, unless it is the destination's
 * @param inParts whether other machines will read the Parquet files, so that this one need not
 *     fetch them all
 */
record FileSource(
    FileTree tree,
    Locations locations,
    DuckDbEngine engine,
    ScratchFiles scratch,
    Runnable closing,
    boolean inParts)
    implements Source {
  @Override
  public List<String> tables() {
    return tree.tables();
  }

  /** The same for every folder: each day's export of one table may come in a new one. */
  @Override
  public String identity() {
    return "files";
  }

  @Override
  public SourceTable table(String name, Guidance guidance, Optional<LoadedFiles> ledger) {
    FileSettings settings = FileSettings.of(guidance.options());
    LoadedFiles loaded =
        ledger.orElseGet(() -> new LoadedFiles(Map.of(), LoadedFiles.Unlike.REFUSE));
    Optional<List<DataFile>> found = tree.files(name);
    if (found.isEmpty()) {
      tree.refuseMissingRoot(guidance.options().has(Option.ARCHIVE));
    }
    // Loaded files may have been archived or deleted, but that leaves their folder on a disk.
    if (found.isEmpty()
        && (ledger.isEmpty()
            || !guidance.tableExists()
            || (Storage.isLocal(tree.root()) && loaded.hasFilesIn(name)))) {
      throw Errors.refused(
          "%s has no file or folder for the table \"%s\". %s",
          tree.root(), name, Words.suggest(name, tables()));
    }
    List<String> notes = new ArrayList<>();
    List<SourceFile> entries = new ArrayList<>();
    Map<DataFile, String> stamps = new LinkedHashMap<>();
    List<DataFile> unseen = new ArrayList<>();
    for (DataFile file : found.orElse(List.of())) {
      if (file.format() == DataFile.Format.UNKNOWN
          && !tree.isOneFile()
          && !(file.isTxt() && tree.asksForTxt(name))) {
        notes.add(
            file.name() + " is not read: it is not named as a Parquet, CSV, JSON or xlsx file.");
      } else if (loaded
          .named(file.name())
          .filter(before -> before.stamp().equals(file.stamp()))
          .isEmpty()) {
        unseen.add(file);
      }
    }
    List<DataFile> taken = fetched(unseen, loaded);
    boolean hasMore = taken.size() < unseen.size();
    for (DataFile file : taken) {
      String stamp = file.stamp();
      Optional<SourceFile> entry =
          ledger.map(kept -> new SourceFile(file.name(), stamp, file.digest()));
      entry.ifPresent(entries::add);
      if (entry.filter(loaded::has).isEmpty()) {
        stamps.put(file, stamp);
      }
    }
    if (stamps.isEmpty()) {
      return withoutColumns(notes, entries, hasMore);
    }
    List<DataFile> files = List.copyOf(stamps.keySet());
    DataFile.Format format = format(files);
    FileBatch reader =
        format == DataFile.Format.PARQUET
            ? new ParquetFiles(engine, files, inParts && !Storage.isLocal(tree.root()))
            : new TypelessFiles(engine, guidance, settings, scratch);
    List<DataFile> batch;
    String relation;
    try {
      SameColumns same = new SameColumns(reader::columns);
      // In JSON a field that is absent is NULL, so its files cannot differ.
      batch =
          format == DataFile.Format.JSON
              ? files
              : loaded.unlike() == LoadedFiles.Unlike.POSTPONE
                  ? same.likeFirst(files)
                  : same.all(files);
      relation = reader.relation(batch);
    } catch (LockstepException e) {
      // A file that is still being written looks damaged.
      confirm(stamps);
      throw e;
    }
    confirm(stamps);
    Set<String> postponed =
        files.stream().map(DataFile::name).collect(Collectors.toCollection(HashSet::new));
    batch.forEach(file -> postponed.remove(file.name()));
    entries.removeIf(entry -> postponed.contains(entry.name()));
    notes.addAll(reader.notes());
    if (relation.isEmpty()) {
      return withoutColumns(notes, entries, hasMore);
    }
    List<Part> parts = inParts ? reader.parts(batch) : List.of();
    return new SourceTable(
        relation,
        TableSchema.of(
            reader.withTraits(engine.describe(parts.isEmpty() ? relation : parts.get(0).sql()))),
        notes,
        new SourceTable.Origin(
            batch.stream().map(DataFile::path).toList(),
            entries,
            hasMore || !postponed.isEmpty(),
            format == DataFile.Format.PARQUET,
            () -> confirm(stamps),
            () -> parts,
            condition -> {}),
        reader.inferred());
  }

  /**
   * Fetches objects side by side: all, or where the rest can wait, the first that scratch space has
   * room for.
   */
  private List<DataFile> fetched(List<DataFile> files, LoadedFiles loaded) {
    if (Storage.isLocal(tree.root())
        || (inParts && files.stream().allMatch(file -> file.format() == DataFile.Format.PARQUET))) {
      return files;
    }
    long room =
        loaded.unlike() == LoadedFiles.Unlike.POSTPONE ? locations.batchBytes() : Long.MAX_VALUE;
    List<DataFile> taken = new ArrayList<>();
    for (DataFile file : files) {
      room -= Storage.size(file.path());
      if (room < 0 && !taken.isEmpty()) {
        break;
      } else if (file.name().contains("=")
          && !Storage.readable(file.path()).endsWith(file.name())) {
        throw Errors.refused(
            "The name of %s is too long or too odd for a local copy, so its folders' values cannot be read. Rename it.",
            file.path());
      }
      taken.add(file);
    }
    locations.fetch(taken.stream().map(DataFile::path).toList());
    return taken;
  }

  private static SourceTable withoutColumns(
      List<String> notes, List<SourceFile> entries, boolean hasMore) {
    return new SourceTable(
        "",
        TableSchema.of(List.of()),
        notes,
        new SourceTable.Origin(List.of(), entries, hasMore, false, () -> {}));
  }

  /** Refuses files that are not all of one format that can be read. */
  private static DataFile.Format format(List<DataFile> files) {
    DataFile first = files.get(0);
    for (DataFile file : files) {
      if (file.format() == DataFile.Format.UNREADABLE
          || (file.format() == DataFile.Format.UNKNOWN && !file.isTxt())) {
        throw Errors.refused(
            "%s cannot be read: only .parquet, .xlsx, .csv, .tsv, .json, .jsonl and .ndjson files can, and the last five as .gz. Convert it, or move it away.",
            file.path());
      } else if (file.format() != first.format()) {
        throw Errors.refused(
            "%s and %s are one table in two formats. Choose one with source_table, as in"
                + " \"*.parquet\".",
            first.name(), file.name());
      }
    }
    return first.format();
  }

  private static void confirm(Map<DataFile, String> stamps) {
    stamps.forEach(
        (file, stamp) -> {
          if (!file.stamp().equals(stamp)) {
            throw Errors.passing(
                "%s changed while it was being read. Write files under another name, and rename"
                    + " them when they are complete.",
                file.path());
          }
        });
  }

  @Override
  public Archive archive(String table, Endpoint folder) {
    return new FileArchive(
        tree, table, locations.of(folder, Endpoint::path), LocalDate.now(ZoneOffset.UTC));
  }

  @Override
  public List<KeptFile> keptFiles(
      String table, Optional<Endpoint> archive, Map<String, SourceFile> ledger) {
    KeptFiles kept =
        new KeptFiles(
            tree,
            table,
            folder ->
                new FileSource(new FileTree(folder), locations, engine, scratch, () -> {}, false));
    List<KeptFile> files = new ArrayList<>();
    archive.ifPresent(folder -> files.addAll(kept.archived(locations.of(folder, Endpoint::path))));
    files.addAll(kept.inPlace(ledger));
    return files;
  }

  @Override
  public SourceTable query(String query) {
    throw Errors.refused(
        "query needs a database as its source, and %s is files. Set this table's source to a"
            + " database; for the destination's own, set it to null.",
        tree.root());
  }

  @Override
  public void close() {
    try (scratch;
        locations) {
      closing.run();
    }
  }
}
