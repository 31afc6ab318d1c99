package dev.lockstep.command.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.RowReceiver;
import dev.lockstep.TableDiff;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.ScratchFolder;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.Glob;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.text.CsvRowPrinter;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The CSV or Parquet file that gets every difference of a run. Each table's lines wait in a
 * temporary file, so that a failed attempt adds none. Thread-safe.
 */
final class DiffFile implements AutoCloseable {
  private static final List<String> HEADER =
      List.of("table", "difference", "key", "column", "source", "destination");

  private final Path file;
  private final ScratchFolder scratch;
  private final Map<String, Path> parts = new ConcurrentHashMap<>();

  /** Throws before any work is done if the file cannot be written, or is among what is compared. */
  DiffFile(Path file, PipelineSpec spec) {
    this.file =
        new Endpoint(Endpoint.FILES, file.toAbsolutePath().toString(), Path.of("")).realPath();
    Path folder = this.file.getParent();
    if (!file.toString().matches("(?is).*\\.(csv|parquet)")) {
      throw Errors.usage(
          "The file for the differences must end in .csv or .parquet, and %s does not.", file);
    } else if (folder == null
        || !Files.isDirectory(folder)
        || !Files.isWritable(folder)
        || (Files.exists(file) && !Files.isRegularFile(file))) {
      throw Errors.usage("%s cannot be written. Name a file in a writable folder.", file);
    }
    for (TableSpec table : spec.declared()) {
      refuseIfPartOf(table.source());
      refuseIfPartOf(table.destination());
    }
    try {
      this.scratch = ScratchFolder.in(ScratchFolder.defaultParent());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void refuseIfPartOf(Endpoint side) {
    if (!side.location().contains("//") || side.location().startsWith("///")) {
      Path path = side.realPath();
      if (file.startsWith(path) || Glob.matches(path.toString(), file.toString())) {
        throw Errors.usage(
            "Writing %s would change %s, which is compared. Name a file elsewhere.", file, side);
      }
    }
  }

  /** Notes a table's differing rows, in place of any that an earlier attempt noted. */
  void add(String table, RowDifferences found) {
    Path part =
        parts.computeIfAbsent(table, name -> scratch.path().resolve(UUID.randomUUID().toString()));
    try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(part))) {
      for (RowDifferences.Presence presence : RowDifferences.Presence.values()) {
        found.send(
            presence,
            Long.MAX_VALUE,
            row -> lines(table, presence, row).forEach(line -> out.println(Json.write(line))));
      }
      requireWritten(out);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** One line for each value that differs, or one with the whole row if only one side has it. */
  private static List<List<@Nullable String>> lines(
      String table, RowDifferences.Presence presence, TableDiff.Row row) {
    String kind = presence.name().toLowerCase(Locale.ROOT);
    String key = row.key().isEmpty() ? null : Json.write(row.key());
    Map<String, @Nullable String> source = row.source();
    Map<String, @Nullable String> destination = row.destination();
    List<List<@Nullable String>> lines = new ArrayList<>();
    if (source == null || destination == null) {
      lines.add(
          line(
              table,
              kind,
              key,
              null,
              source == null ? null : Json.write(source),
              destination == null ? null : Json.write(destination)));
    } else {
      source.forEach(
          (column, value) ->
              lines.add(line(table, kind, key, column, value, destination.get(column))));
    }
    return lines;
  }

  private static List<@Nullable String> line(@Nullable String... cells) {
    List<@Nullable String> line = new ArrayList<>();
    for (int i = 0; i < HEADER.size(); i++) {
      line.add(i < cells.length ? cells[i] : null);
    }
    return line;
  }

  /** Replaces the file in one step, so that a reader never sees a part of the differences. */
  void write(List<TableDiff> tables, Connectors connectors) {
    Path draft = file.resolveSibling(".lockstep-" + UUID.randomUUID() + ".tmp");
    try {
      try {
        Path all = scratch.path().resolve("all");
        concatenate(tables, all);
        try (Stream<String> lines = Files.lines(all)) {
          if (file.toString().matches("(?is).*\\.parquet")) {
            writeParquet(lines.iterator(), draft, connectors);
          } else {
            writeCsv(lines, draft);
          }
        }
        if (Files.exists(file)
            && file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
          Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException | UncheckedIOException e) {
      throw failure(e);
    }
  }

  /**
   * A table that was not compared gets a line too, so that only equal tables leave the file empty.
   */
  private void concatenate(List<TableDiff> tables, Path all) throws IOException {
    try (OutputStream out = Files.newOutputStream(all)) {
      for (TableDiff table : tables) {
        boolean compared =
            table.verdict() == TableDiff.Verdict.EQUAL
                || table.verdict() == TableDiff.Verdict.DIFFERENT;
        List<List<@Nullable String>> lines = new ArrayList<>();
        if (!compared) {
          lines.add(line(table.table(), table.verdict().name().toLowerCase(Locale.ROOT)));
        }
        table
            .source()
            .unmatchedColumns()
            .forEach(
                column -> lines.add(line(table.table(), "column_only_in_source", null, column)));
        table
            .destination()
            .unmatchedColumns()
            .forEach(
                column ->
                    lines.add(line(table.table(), "column_only_in_destination", null, column)));
        for (List<@Nullable String> line : lines) {
          out.write((Json.write(line) + "\n").getBytes(UTF_8));
        }
        if (compared) {
          Files.copy(requireNonNull(parts.get(table.table())), out);
        }
      }
    }
  }

  private static void writeCsv(Stream<String> lines, Path to) throws IOException {
    try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(to))) {
      CsvRowPrinter printer = new CsvRowPrinter(out);
      printer.columns("", HEADER, Collections.nCopies(HEADER.size(), RowReceiver.Content.TEXT));
      lines.forEach(line -> printer.row(Json.parseTexts(line)));
      requireWritten(out);
    }
  }

  private static void writeParquet(Iterator<String> lines, Path to, Connectors connectors) {
    connectors.inEmbeddedEngine(
        engine -> {
          List<Column> columns =
              HEADER.stream()
                  .map(name -> new Column(name, engine.dialect().type(Kind.TEXT)))
                  .toList();
          return engine.writeParquet(
              to,
              new ReadRequest((request, as) -> new JsonLineRows(lines), "", columns, rows -> {}));
        });
  }

  private static void requireWritten(PrintWriter out) throws IOException {
    if (out.checkError()) {
      throw new IOException("a write failed");
    }
  }

  private LockstepException failure(Exception cause) {
    return Errors.failed(
        "Cannot write %s (%s). Check the free space there and in the temporary folder.",
        file, cause);
  }

  @Override
  public void close() {
    scratch.close();
  }
}
