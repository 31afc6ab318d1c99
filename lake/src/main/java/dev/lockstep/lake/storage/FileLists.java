package dev.lockstep.lake.storage;

import static java.util.stream.Collectors.joining;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Split;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** Builds the file list arguments for DuckDB's reader functions. */
public final class FileLists {
  private FileLists() {}

  /**
   * Returns a SQL list of exactly these files. DuckDB treats every path as a glob, so glob
   * characters are escaped.
   */
  public static String of(Collection<Path> files, Dialect dialect) {
    return files.stream().map(file -> literal(file, dialect)).collect(joining(", ", "[", "]"));
  }

  /** Returns the SQL literal for one file of such a list. */
  public static String literal(Path file, Dialect dialect) {
    return dialect.literal(Storage.readable(file).toString().replaceAll("[*?\\[]", "[$0]"));
  }

  /** Describes the files that are in an object store, so that another process can fetch them. */
  public static List<Split.RemoteFile> remote(Collection<Path> files, Dialect dialect) {
    return files.stream()
        .filter(file -> !Storage.isLocal(file))
        .map(
            file ->
                new Split.RemoteFile(literal(file, dialect), file.toString(), Storage.stamp(file)))
        .toList();
  }

  /** Returns a read_parquet call that adds no Hive partition columns. */
  public static String parquet(Collection<Path> files, Dialect dialect) {
    return "read_parquet(" + of(files, dialect) + ", hive_partitioning = false)";
  }
}
