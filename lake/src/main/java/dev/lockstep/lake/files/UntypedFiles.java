package dev.lockstep.lake.files;

import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.csv.CsvGrid;
import dev.lockstep.lake.files.csv.DirectCsvScan;
import dev.lockstep.lake.files.grid.GridFile;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.input.PartitionFolders;
import dev.lockstep.lake.files.json.JsonFile;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.lake.files.rows.TextFile;
import dev.lockstep.lake.files.values.NormalizedCopy;
import dev.lockstep.lake.files.values.TableFacts;
import dev.lockstep.lake.files.values.TextProfile;
import dev.lockstep.lake.files.values.TypeInference;
import dev.lockstep.lake.files.xlsx.SheetGrid;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.merge.convert.PartialRecords;
import dev.lockstep.pipeline.AbsentFields;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** CSV files, JSON files or workbooks as one relation, with types inferred from their values. */
final class UntypedFiles implements FileBatch {
  private final DuckDbEngine engine;
  private final TypeHints hints;
  private final FileSettings settings;
  private final Function<DataFile, FileSettings> decoding;
  private final ScratchFiles scratch;
  private final FileWarnings warnings = new FileWarnings();
  private final List<String> typeNotes = new ArrayList<>();
  private final Map<DataFile, RowFile> opened = new HashMap<>();
  private Set<String> retyped = Set.of();
  private List<String> sometimesAbsent = List.of();
  private Map<String, List<String>> inferred = Map.of();

  /** The {@code decoding} function gives the settings from which each file's encoding is taken. */
  UntypedFiles(
      DuckDbEngine engine,
      TypeHints hints,
      FileSettings settings,
      Function<DataFile, FileSettings> decoding,
      ScratchFiles scratch) {
    this.engine = engine;
    this.hints = hints;
    this.settings = settings;
    this.decoding = decoding;
    this.scratch = scratch;
  }

  private RowFile open(DataFile file) {
    return opened.computeIfAbsent(
        file,
        first ->
            switch (file.format()) {
              case JSON -> new JsonFile(TextFile.of(file, decoding.apply(file)), hints, warnings);
              case XLSX ->
                  new GridFile(
                      file, SheetGrid.of(file, settings, warnings), settings, hints, warnings);
              default ->
                  new GridFile(
                      file,
                      CsvGrid.of(TextFile.of(file, decoding.apply(file)), settings),
                      settings,
                      hints,
                      warnings);
            });
  }

  @Override
  public List<String> columns(DataFile file) {
    return withFolders(file, open(file).requiredNames());
  }

  private static List<String> withFolders(DataFile file, List<String> own) {
    return own.isEmpty()
        ? own
        : Stream.concat(own.stream(), PartitionFolders.columns(file, own).stream()).toList();
  }

  @Override
  public String relation(List<DataFile> batch, boolean namesFiles) {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<String> names = new ArrayList<>();
    for (DataFile file : batch) {
      withFolders(file, open(file).names()).stream().filter(seen::add).forEach(names::add);
      refuseReserved(file, seen);
      FileLimits.checkColumns(file, names.size());
    }
    if (names.isEmpty()) {
      return "";
    }
    List<RowFile> files = batch.stream().map(this::open).toList();
    boolean changeRecords = hints.changesOnly() && files.get(0) instanceof JsonFile;
    if (changeRecords) {
      // A field that all records omit must mean the same as one that only some records omit.
      names.addAll(hints.optionalBesides(names));
    }
    TableFacts facts = new TableFacts(hints, names);
    TypeInference types =
        new DirectCsvScan(files, facts, settings)
            .profile(engine)
            .map(profile -> new TypeInference(profile, hints, engine.dialect(), Map.of(), true))
            .orElseGet(() -> copied(files, facts, changeRecords));
    types.recordTypes();
    typeNotes.addAll(types.notes());
    retyped = types.retyped();
    inferred = facts.toStore();
    List<String> others = new ArrayList<>();
    if (!sometimesAbsent.isEmpty()) {
      others.add(PartialRecords.ABSENT);
    }
    if (namesFiles) {
      others.add(PartitionFolders.FILE);
    }
    return types.relation(others);
  }

  long countRows(DataFile file) {
    return open(file).names().isEmpty() ? 0 : open(file).countRows();
  }

  private static void refuseReserved(DataFile file, Set<String> names) {
    for (String reserved : List.of(PartitionFolders.FILE, PartialRecords.ABSENT)) {
      if (names.contains(reserved)) {
        throw Errors.refused(
            "%s has a column \"%s\", a name that Lockstep reserves. Rename it.",
            file.path(), reserved);
      }
    }
  }

  private TypeInference copied(List<RowFile> files, TableFacts facts, boolean changeRecords) {
    boolean patches =
        changeRecords && !hints.options().absentFields().equals(Optional.of(AbsentFields.CLEAR));
    NormalizedCopy copy = new NormalizedCopy(files, facts, patches, settings, warnings);
    sometimesAbsent = copy.sometimesAbsent();
    Supplier<TypeInference> typing =
        () ->
            new TypeInference(
                new TextProfile(
                    engine, copy.write(scratch, engine.dialect()), facts.columns(), "false"),
                hints,
                engine.dialect(),
                copy.fixedKinds(),
                files.get(0) instanceof GridFile table && table.grid().isDelimited());
    TypeInference types = typing.get();
    // A column that ends up as text is copied again unconverted, as later runs will read it.
    return copy.keepAsWritten(types.newTextColumns()) ? typing.get() : types;
  }

  @Override
  public List<Column> withTraits(List<Column> described) {
    List<Column> columns =
        new ArrayList<>(
            described.subList(0, described.size() - (sometimesAbsent.isEmpty() ? 0 : 1)));
    columns.replaceAll(
        column -> retyped.contains(column.name()) ? column.with(Column.Trait.RETYPED) : column);
    columns.replaceAll(
        column ->
            sometimesAbsent.contains(column.name())
                ? column.with(Column.Trait.SOMETIMES_ABSENT)
                : column);
    return columns;
  }

  @Override
  public Map<String, List<String>> inferred() {
    return inferred;
  }

  @Override
  public List<String> notes() {
    return Stream.concat(warnings.texts().stream(), typeNotes.stream()).toList();
  }
}
