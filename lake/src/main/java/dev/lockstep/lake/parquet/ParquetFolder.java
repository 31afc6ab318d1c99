package dev.lockstep.lake.parquet;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.format.Bounds;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.FieldUnion;
import dev.lockstep.lake.format.Footer;
import dev.lockstep.lake.format.Footers;
import dev.lockstep.lake.format.LakeSchema;
import dev.lockstep.lake.format.Lazy;
import dev.lockstep.lake.format.LeafStats;
import dev.lockstep.lake.format.PendingCommit;
import dev.lockstep.lake.format.TableFile;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.format.UncommittedFiles;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A folder of Parquet files as a table. The table exists if the folder has at least one data file.
 */
final class ParquetFolder implements TableVersion {
  private final DuckDbEngine engine;
  private final FolderSwap swap;
  private final FolderListing listing;
  private final Lazy<Map<Path, Footer>> footers = new Lazy<>(this::readFooters);
  private final Lazy<List<FolderFile>> files = new Lazy<>(this::readFiles);
  private final Lazy<Map<Path, List<LeafStats>>> stats = new Lazy<>(this::readStats);
  private final Lazy<Map<Path, Map<String, String>>> notes = new Lazy<>(this::readFooterMetadata);
  private final Lazy<LakeSchema> schema = new Lazy<>(this::readSchema);

  ParquetFolder(DuckDbEngine engine, FolderSwap swap, FolderListing listing) {
    this.engine = engine;
    this.swap = swap;
    this.listing = listing;
  }

  Dialect dialect() {
    return engine.dialect();
  }

  private List<Path> paths() {
    return listing.data().stream().map(FolderListing.Entry::path).toList();
  }

  private Map<Path, Footer> readFooters() {
    return Footers.read(engine, paths());
  }

  private Map<Path, Map<String, String>> readFooterMetadata() {
    return Footers.keyValueMetadata(engine, paths());
  }

  InheritedMetadata inheritedMetadata() {
    return new InheritedMetadata(notes.get(), footers.get());
  }

  /** The columns of a file that get another Parquet type when it is rewritten. */
  Set<String> widenedOnRewrite(TableFile file) {
    return requireNonNull(footers.get().get(file.path())).widenedOnRewrite();
  }

  /** True if some column or nested field has the null type in every file. */
  boolean hasUntypedColumn() {
    return FolderSchema.union(files.get(), footers.get()).stream()
        .anyMatch(field -> !FieldUnion.nullTypeAsText(field).equals(field));
  }

  boolean hasInt96(TableFile file) {
    return !requireNonNull(footers.get().get(file.path()))
        .columnsWith(Footer.NanosecondType.INT96)
        .isEmpty();
  }

  private List<FolderFile> readFiles() {
    Map<Path, Long> rows = Footers.rows(engine, footers.get().keySet());
    return listing.data().stream()
        .map(
            entry ->
                new FolderFile(
                    this,
                    entry,
                    entry.path(),
                    requireNonNull(rows.get(entry.path())),
                    FolderFile.folders(entry.name())))
        .toList();
  }

  private Map<Path, List<LeafStats>> readStats() {
    Map<Path, List<Field>> fields = new HashMap<>();
    footers.get().forEach((path, footer) -> fields.put(path, footer.fields()));
    return LeafStats.read(engine, fields);
  }

  private LakeSchema readSchema() {
    FolderDefinition definition = FolderDefinition.of(listing);
    return FolderSchema.schema(files.get(), footers.get(), definition);
  }

  Optional<Bounds> bounds(FolderFile file, Field column) {
    Footer footer = requireNonNull(footers.get().get(file.path()));
    return Field.find(footer.fields(), column.name())
        .filter(footer::hasReliableBounds)
        .flatMap(
            held ->
                LeafStats.bounds(
                    footer.fields(), requireNonNull(stats.get().get(file.path())), held.name()));
  }

  @Override
  public boolean exists() {
    return !listing.data().isEmpty();
  }

  /** No id is needed: the state is inside the folder, so it is deleted with the table. */
  @Override
  public String tableId() {
    return "";
  }

  /** During a swap, this is the staging folder instead of the table's folder. */
  @Override
  public Optional<Path> stateLocation() {
    return Optional.of(listing.folder());
  }

  @Override
  public Optional<String> state() {
    return exists() ? listing.state() : Optional.empty();
  }

  @Override
  public List<Path> newerFiles() {
    Path state = FolderListing.stateFile(listing.folder());
    return listing.others().stream()
        .filter(entry -> entry.path().equals(state))
        .flatMap(
            commit ->
                listing.data().stream()
                    .filter(entry -> entry.modified().compareTo(commit.modified()) > 0))
        .filter(entry -> !CopyingSwap.overwrote(listing, entry))
        .map(entry -> listing.folder().resolve(entry.name()))
        .toList();
  }

  @Override
  public String stateRemedy() {
    return "Delete " + FolderListing.stateFile(listing.folder());
  }

  @Override
  public LakeSchema schema() {
    return schema.get();
  }

  @Override
  public List<TableFile> files() {
    return List.copyOf(files.get());
  }

  @Override
  public List<String> warnings() {
    return Stream.concat(roundedColumns().stream(), foldersNamedNull()).toList();
  }

  private Stream<String> foldersNamedNull() {
    return listing.data().stream()
        .map(entry -> listing.folder().resolve(entry.name()))
        .map(Storage::parent)
        .filter(
            folder -> listing.folder().relativize(folder).toString().matches("(?is).+=null(/.*)?"))
        .limit(1)
        .map(
            folder ->
                folder
                    + " is taken for the partition of NULL, as DuckDB takes it. If the text is meant, write its first letter as %4E or %6E.");
  }

  private List<String> roundedColumns() {
    return Sql.each(
        Footer.roundedColumns(footers.get().values()),
        column ->
            "Files in "
                + listing.folder()
                + " hold \""
                + column
                + "\" with room for nanoseconds; it is read as microseconds.");
  }

  @Override
  public void requireWritable() {
    FolderWriteChecks.requirePlainLayout(listing);
    FolderWriteChecks.requireWritableFiles(listing.folder(), footers.get(), notes.get());
    FolderWriteChecks.requireWritableTypes(schema());
  }

  @Override
  public PendingCommit newCommit(UncommittedFiles uncommitted) {
    listing.requireNoStream();
    return new FolderPendingCommit(engine, this, swap, listing, uncommitted);
  }
}
