package dev.lockstep.lake.files;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Guidance;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** CSV files, JSON files or workbooks as one relation, with types inferred from their values. */
final class TypelessFiles implements FileBatch {
  private final DuckDbEngine engine;
  private final Guidance guidance;
  private final FileSettings settings;
  private final ScratchFiles scratch;
  private final FileNotes notes = new FileNotes();
  private final List<String> typeNotes = new ArrayList<>();
  private final Map<DataFile, RowFile> opened = new HashMap<>();

  TypelessFiles(
      DuckDbEngine engine, Guidance guidance, FileSettings settings, ScratchFiles scratch) {
    this.engine = engine;
    this.guidance = guidance;
    this.settings = settings;
    this.scratch = scratch;
  }

  private RowFile open(DataFile file) {
    return opened.computeIfAbsent(
        file,
        first ->
            switch (file.format()) {
              case JSON -> new JsonFile(TextFile.of(file, settings), guidance, notes);
              case XLSX ->
                  new GridFile(
                      file, SheetGrid.of(file, settings, notes), settings, guidance, notes);
              default ->
                  new GridFile(
                      file,
                      CsvGrid.of(TextFile.of(file, settings), settings),
                      settings,
                      guidance,
                      notes);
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
  public String relation(List<DataFile> batch) {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<String> names = new ArrayList<>();
    for (DataFile file : batch) {
      withFolders(file, open(file).names()).stream().filter(seen::add).forEach(names::add);
      FileLimits.checkColumns(file, names.size());
    }
    if (names.isEmpty()) {
      return "";
    }
    List<RowFile> files = batch.stream().map(this::open).toList();
    Optional<TextTypes> direct = inPlace(files, names);
    if (direct.isPresent()) {
      return typed(direct.get(), Map.of());
    }
    PlainCopy copy = new PlainCopy(files, names, guidance, settings, notes);
    TextTypes types = survey(copy, names);
    // A column that no type holds must be spelled as later runs will spell it, knowing it as text.
    if (copy.keepAsWritten(types.newTextColumns())) {
      types = survey(copy, names);
    }
    return typed(types, copy.fixedKinds());
  }

  private TextTypes survey(PlainCopy copy, List<String> names) {
    return types(
        new TextSurvey(
            engine,
            copy.write(scratch, engine.dialect()),
            names,
            names.size(),
            "false",
            guidance,
            false));
  }

  private TextTypes types(TextSurvey survey) {
    return new TextTypes(survey, guidance, engine.dialect());
  }

  /** The files as DuckDB reads them by itself, if they need no copy. */
  private Optional<TextTypes> inPlace(List<RowFile> files, List<String> names) {
    if (settings.dateFormat() != null || settings.decimalMark() == Convention.COMMA) {
      return Optional.empty();
    }
    boolean doubtsPoints =
        settings.decimalMark() == null && !files.stream().allMatch(RowFile::impliesDecimalPoint);
    int own = files.get(0).names().size();
    try {
      return CsvFiles.of(files)
          .map(
              csv ->
                  new TextSurvey(
                      engine,
                      csv.texts(names, engine.dialect()),
                      names,
                      own,
                      csv.irregular(names.subList(0, own), engine.dialect()),
                      guidance,
                      doubtsPoints))
          .filter(survey -> survey.arePlain(files.size()))
          .map(this::types);
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      // The copy takes what DuckDB does not, such as mixed line ends, or names the line at fault.
      return Optional.empty();
    }
  }

  private String typed(TextTypes types, Map<String, Kind> fixed) {
    typeNotes.addAll(types.notes(fixed));
    return types.relation(fixed);
  }

  @Override
  public List<String> notes() {
    return Stream.concat(notes.texts().stream(), typeNotes.stream()).toList();
  }
}
