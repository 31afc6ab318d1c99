package dev.lockstep.lake.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Guidance;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.text.Errors;
import dev.lockstep.types.ColumnType;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a batch, copied into one strict CSV file with numbers and dates in plain spelling.
 * Each file is read twice, since its last value may decide how its first is read.
 */
final class PlainCopy {
  private final List<RowFile> files;
  private final List<ColumnSpelling> columns = new ArrayList<>();
  private final CharsetEncoder encoder = UTF_8.newEncoder();

  /** Refuses a value that has two readings. */
  PlainCopy(
      List<RowFile> files,
      List<String> names,
      Guidance guidance,
      FileSettings settings,
      FileNotes notes) {
    this.files = files;
    for (String name : names) {
      columns.add(
          new ColumnSpelling(
              name, guidance.type(name).map(ColumnType::kind).orElse(null), settings));
    }
    for (RowFile file : files) {
      List<Function<Line, @Nullable Cell>> cells = cells(file);
      file.read(
          line -> {
            for (int i = 0; i < columns.size(); i++) {
              Cell cell = cells.get(i).apply(line);
              if (cell != null) {
                columns.get(i).see(file, cell, line.number());
              }
            }
          });
      columns.forEach(column -> column.endOf(file));
    }
    for (ColumnSpelling column : columns) {
      try {
        files.forEach(file -> column.decide(file, columns, notes));
      } catch (LockstepException ambiguous) {
        if (guidance.uses(column.name())) {
          throw ambiguous;
        }
        column.keepAsWritten();
      }
    }
  }

  /** Leaves these columns as written, and says whether a copy would now be different. */
  boolean keepAsWritten(Set<String> names) {
    boolean changed = false;
    for (ColumnSpelling column : columns) {
      changed |= names.contains(column.name()) && column.keepAsWritten();
    }
    return changed;
  }

  /** For each column, how to find its cell in a row of the file. */
  private List<Function<Line, @Nullable Cell>> cells(RowFile file) {
    Map<String, Integer> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    file.names().forEach(name -> own.put(name, own.size()));
    List<Function<Line, @Nullable Cell>> cells = new ArrayList<>();
    for (ColumnSpelling column : columns) {
      Integer position = own.get(column.name());
      String folder = position == null ? PartitionFolders.text(column.name(), file.file()) : null;
      Cell constant = folder == null ? null : new Cell(folder, Cell.Sort.UNTYPED);
      cells.add(line -> position == null ? constant : line.at(position));
    }
    return cells;
  }

  /** The columns whose kind is not to be inferred from the copy's text. */
  Map<String, Kind> fixedKinds() {
    Map<String, Kind> kinds = new HashMap<>();
    columns.forEach(column -> column.fixedKind().ifPresent(kind -> kinds.put(column.name(), kind)));
    return kinds;
  }

  /** Writes the copy, which has no header, and returns it as a relation of text columns. */
  String write(ScratchFiles scratch, Dialect dialect) {
    try {
      Path copy = scratch.create();
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy), 1 << 16)) {
        files.forEach(file -> write(file, out));
      }
      // The first field keeps a row of NULLs from being an empty line.
      return """
          (SELECT %s FROM read_csv(%s, columns = {'mark': 'VARCHAR', %s}, delim = ',', new_line = '\\n',
            header = false, hive_partitioning = false, %s))"""
          .formatted(
              IntStream.range(0, columns.size())
                  .mapToObj(i -> "c" + i + " AS " + dialect.quote(columns.get(i).name()))
                  .collect(joining(", ")),
              FileLists.of(List.of(copy), dialect),
              IntStream.range(0, columns.size())
                  .mapToObj(i -> "'c" + i + "': 'VARCHAR'")
                  .collect(joining(", ")),
              CsvFiles.STRICTLY);
    } catch (IOException | UncheckedIOException e) {
      throw Errors.failed(
          "Cannot write a temporary copy of the rows in %s (%s). Make room there, and run again.",
          System.getProperty("java.io.tmpdir"), e);
    }
  }

  private void write(RowFile file, OutputStream out) {
    List<Function<Line, @Nullable Cell>> cells = cells(file);
    List<Function<Cell, @Nullable String>> spellers =
        columns.stream().map(column -> column.speller(file)).toList();
    StringBuilder row = new StringBuilder();
    file.read(
        line -> {
          row.setLength(0);
          row.append('r');
          for (int i = 0; i < cells.size(); i++) {
            Cell cell = cells.get(i).apply(line);
            String value = cell == null ? null : spellers.get(i).apply(cell);
            row.append(',');
            if (value != null) {
              row.append('"').append(value.replace("\"", "\"\"")).append('"');
            }
          }
          try {
            ByteBuffer bytes =
                encoder.encode(CharBuffer.wrap(row.append('\n').toString().toCharArray()));
            if (bytes.limit() >= FileLimits.ROW_BYTES) {
              throw FileLimits.longRow(file.place(line.number()));
            }
            out.write(bytes.array(), bytes.arrayOffset(), bytes.limit());
          } catch (CharacterCodingException e) {
            throw Errors.refused(
                "%s has half of a surrogate pair, which is no character. Mend the value.",
                file.place(line.number()));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
