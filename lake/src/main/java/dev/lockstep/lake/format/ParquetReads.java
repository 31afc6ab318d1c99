package dev.lockstep.lake.format;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.sql.duckdb.FetchedFiles;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Tracks the Parquet files that one DuckDB session reads. It caches their footers and verifies each
 * file's checksums once. When DuckDB fails to decode a file, it finds out which file and column
 * caused the failure. Not thread-safe.
 */
public final class ParquetReads {
  private final DuckDbEngine engine;
  private final Map<Path, Footer> footers = new LinkedHashMap<>();
  private final Set<Path> verified = new HashSet<>();

  public ParquetReads(DuckDbEngine engine) {
    this.engine = engine;
    engine.diagnoseWith(this::refuseUndecodable);
  }

  /** Reads, in one batch, the footers that are not cached yet. */
  public void open(Collection<Path> files) {
    footers.putAll(
        Footers.read(engine, files.stream().filter(file -> !footers.containsKey(file)).toList()));
  }

  /** Call this when the file may have been overwritten. */
  public void forget(Path file) {
    footers.remove(file);
    verified.remove(file);
  }

  /** Returns the footer of a file that was passed to {@link #open}. */
  public Footer footer(Path file) {
    return requireNonNull(footers.get(file));
  }

  /** True if an opened file may have checksums that {@link #verify} has not checked yet. */
  public boolean isUnverified(Path file) {
    return footer(file).mayHaveChecksums() && !verified.contains(file);
  }

  /** Refuses a file whose pages do not match their checksums. */
  public void verify(Collection<Path> files) {
    open(files);
    List<Path> due = files.stream().filter(this::isUnverified).toList();
    if (due.isEmpty()) {
      return;
    }
    FetchedFiles.Hold fetched = engine.holdFor(FileLists.of(due, engine.dialect()));
    try (fetched) {
      due.forEach(new PageChecksums()::verify);
    }
    verified.addAll(due);
  }

  private void refuseUndecodable(DuckDbEngine session) {
    footers.forEach(
        (file, footer) -> {
          List<Integer> columns =
              IntStream.range(0, footer.fields().size())
                  .filter(column -> footer.fields().get(column).unreadable().isEmpty())
                  .boxed()
                  .toList();
          if (decodes(session, file, columns)) {
            return;
          }
          for (int column : columns) {
            if (!decodes(session, file, List.of(column))) {
              throw Errors.refused(
                  "%s: the column \"%s\" is damaged, or holds a value that its type does not allow, such as text that is not UTF-8, invalid JSON or a timestamp out of range. Restore the file, or have it written again.",
                  file, footer.fields().get(column).name());
            }
          }
        });
  }

  /**
   * Returns false only if the file's content causes an error. Running out of memory, or a missing
   * file, does not count.
   */
  private boolean decodes(DuckDbEngine session, Path file, List<Integer> columns) {
    try {
      session.query(
          "SELECT count(*), %s FROM %s AS file(%s)"
              .formatted(
                  Sql.list(
                      columns,
                      column -> "max(hash(CAST(" + ReadRequest.alias(column) + " AS VARCHAR)))"),
                  FileLists.parquet(List.of(file), session.dialect()),
                  footer(file).aliases()));
      return true;
    } catch (LockstepException e) {
      return !(e.getCause() instanceof SQLException failure && DuckDbEngine.mayBeOfFile(failure));
    }
  }
}
