package dev.lockstep.lake.storage;

import static java.util.stream.Collectors.joining;

import dev.lockstep.connector.Dialect;
import java.nio.file.Path;
import java.util.Collection;

/** Names files for DuckDB's readers. */
public final class FileLists {
  private FileLists() {}

  /**
   * A list of exactly these files. DuckDB takes every path as a glob, so those signs are fenced.
   */
  public static String of(Collection<Path> files, Dialect dialect) {
    return files.stream()
        .map(Storage::readable)
        .map(file -> dialect.literal(file.toString().replaceAll("[*?\\[]", "[$0]")))
        .collect(joining(", ", "[", "]"));
  }

  /** A read of Parquet files that adds no column of its own. */
  public static String parquet(Collection<Path> files, Dialect dialect) {
    return "read_parquet(" + of(files, dialect) + ", hive_partitioning = false)";
  }
}
