package dev.lockstep.lake.files.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.input.PartitionFolders;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.merge.convert.PartialRecords;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Kind;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Copies the rows of a batch into one strict CSV file with numbers and dates in standard form. Each
 * file is read twice, because its last value may decide how its first is parsed.
 */
public final class NormalizedCopy {
  /**
   * How DuckDB reads the copy, and files like it. An empty field is NULL, and a quoted one the
   * empty string.
   */
  public static final String CSV_OPTIONS =
      "quote = '\"', escape = '\"', auto_detect = false, strict_mode = true, allow_quoted_nulls = false";

  private final List<RowFile> files;
  private final List<ColumnNormalizer> columns = new ArrayList<>();
  private final CharsetEncoder encoder = UTF_8.newEncoder();

  /** The columns that some row omits. It is filled only if omitted fields differ from nulls. */
  private final BitSet absent = new BitSet();

  /** Where a file's rows have a column's value: at a position, or else in a folder's name. */
  private record ValueSource(
      @Nullable Integer position, @Nullable Cell constant, boolean inFolder) {
    @Nullable Cell in(FileRow line) {
      return position == null ? constant : line.at(position);
    }

    boolean isAbsentFrom(FileRow line) {
      return !inFolder && line.omits(position);
    }
  }

  /**
   * Examines all values, and refuses an ambiguous one.
   *
   * @param patches whether an omitted field must be distinguished from a null
   */
  public NormalizedCopy(
      List<RowFile> files,
      TableFacts facts,
      boolean patches,
      FileSettings settings,
      FileWarnings warnings) {
    this.files = files;
    facts.columns().forEach(column -> columns.add(new ColumnNormalizer(column, settings)));
    for (RowFile file : files) {
      List<ValueSource> sources = valueSources(file);
      file.read(
          line -> {
            for (int i = 0; i < columns.size(); i++) {
              Cell cell = sources.get(i).in(line);
              if (cell != null) {
                columns.get(i).observe(file, cell, line.number());
              } else if (patches && sources.get(i).isAbsentFrom(line)) {
                absent.set(i);
              }
            }
          });
      columns.forEach(column -> column.finishFile(file));
    }
    eachColumnOfEachFile((column, file) -> column.record(file, facts, warnings));
    eachColumnOfEachFile((column, file) -> column.decide(file, columns, facts, warnings));
  }

  /** An error in an unused column does not fail the run; that column is kept as written. */
  private void eachColumnOfEachFile(BiConsumer<ColumnNormalizer, RowFile> step) {
    for (ColumnNormalizer column : columns) {
      try {
        files.forEach(file -> step.accept(column, file));
      } catch (LockstepException ambiguous) {
        if (column.facts().isUsed()) {
          throw ambiguous;
        }
        column.keepAsWritten();
      }
    }
  }

  /** The columns that {@link PartialRecords#ABSENT} has a flag for. */
  public List<String> sometimesAbsent() {
    return absent.stream().mapToObj(i -> columns.get(i).name()).toList();
  }

  /** Leaves these columns as written, and says whether a copy would now be different. */
  public boolean keepAsWritten(Set<String> names) {
    boolean changed = false;
    for (ColumnNormalizer column : columns) {
      changed |= names.contains(column.name()) && column.keepAsWritten();
    }
    return changed;
  }

  private List<ValueSource> valueSources(RowFile file) {
    Map<String, Integer> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    file.names().forEach(name -> own.put(name, own.size()));
    List<String> folders = PartitionFolders.columns(file.file(), file.names());
    List<ValueSource> sources = new ArrayList<>();
    for (ColumnNormalizer column : columns) {
      boolean inFolder = folders.stream().anyMatch(column.name()::equalsIgnoreCase);
      String text = inFolder ? PartitionFolders.text(column.name(), file.file()) : null;
      sources.add(
          new ValueSource(
              own.get(column.name()),
              text == null ? null : new Cell(text, Cell.Type.UNTYPED),
              inFolder));
    }
    return sources;
  }

  /** The columns whose kind is not to be inferred from the copy's text. */
  public Map<String, Kind> fixedKinds() {
    Map<String, Kind> kinds = new HashMap<>();
    columns.forEach(column -> column.fixedKind().ifPresent(kind -> kinds.put(column.name(), kind)));
    return kinds;
  }

  /**
   * Writes the copy, which has no header, and returns it as a relation of text columns, beside each
   * row's file and absent fields.
   */
  public String write(ScratchFiles scratch, Dialect dialect) {
    try {
      Path copy = scratch.create();
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy), 1 << 16)) {
        for (int i = 0; i < files.size(); i++) {
          write(files.get(i), i + 1, out);
        }
      }
      return """
          (SELECT [%s][file] AS %s, absent AS %s, %s
          FROM read_csv(%s, columns = {'file': 'INTEGER', 'absent': 'VARCHAR', %s}, delim = ',', new_line = '\\n',
            header = false, hive_partitioning = false, %s))"""
          .formatted(
              Sql.list(files, file -> dialect.literal(file.file().path().toString())),
              PartitionFolders.FILE,
              PartialRecords.ABSENT,
              IntStream.range(0, columns.size())
                  .mapToObj(i -> "c" + i + " AS " + dialect.quote(columns.get(i).name()))
                  .collect(joining(", ")),
              FileLists.of(List.of(copy), dialect),
              IntStream.range(0, columns.size())
                  .mapToObj(i -> "'c" + i + "': 'VARCHAR'")
                  .collect(joining(", ")),
              CSV_OPTIONS);
    } catch (IOException | UncheckedIOException e) {
      throw Errors.failed(
          "Cannot write a temporary copy of the rows in %s (%s). Make room there, and run again.",
          System.getProperty("java.io.tmpdir"), e);
    }
  }

  private void write(RowFile file, int number, OutputStream out) {
    List<ValueSource> sources = valueSources(file);
    List<ColumnNormalizer.Normalizer> normalizers =
        columns.stream().map(column -> column.normalizer(file)).toList();
    StringBuilder row = new StringBuilder();
    file.read(
        line -> {
          row.setLength(0);
          row.append(number).append(',');
          for (int i = absent.nextSetBit(0); i >= 0; i = absent.nextSetBit(i + 1)) {
            row.append(sources.get(i).isAbsentFrom(line) ? '1' : '0');
          }
          for (int i = 0; i < sources.size(); i++) {
            Cell cell = sources.get(i).in(line);
            String value = cell == null ? null : normalizers.get(i).normalize(cell, line.number());
            row.append(',');
            if (value != null) {
              row.append('"').append(value.replace("\"", "\"\"")).append('"');
            }
          }
          try {
            ByteBuffer bytes =
                encoder.encode(CharBuffer.wrap(row.append('\n').toString().toCharArray()));
            if (bytes.limit() >= FileLimits.ROW_BYTES) {
              throw FileLimits.longRow(file.location(line.number()));
            }
            out.write(bytes.array(), bytes.arrayOffset(), bytes.limit());
          } catch (CharacterCodingException e) {
            throw Errors.refused(
                "%s has half of a surrogate pair, which is not a valid character. Fix the value.",
                file.location(line.number()));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
