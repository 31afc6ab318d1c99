package dev.lockstep.lake.storage;

import static java.util.stream.Collectors.joining;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Part;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** Names files for DuckDB's readers. */
public final class FileLists {
  private FileLists() {}

  /**
   * A list of exactly these files. DuckDB takes every path as a glob, so those signs are fenced.
   */
  public static String of(Collection<Path> files, Dialect dialect) {
    return files.stream().map(file -> literal(file, dialect)).collect(joining(", ", "[", "]"));
  }

  /** One file of such a list. */
  public static String literal(Path file, Dialect dialect) {
    return dialect.literal(Storage.readable(file).toString().replaceAll("[*?\\[]", "[$0]"));
  }

  /** What another process needs to find those of the files that lie in a store. */
  public static List<Part.Remote> remote(Collection<Path> files, Dialect dialect) {
    return files.stream()
        .filter(file -> !Storage.isLocal(file))
        .map(file -> new Part.Remote(literal(file, dialect), file.toString(), Storage.stamp(file)))
        .toList();
  }

  /** A read of Parquet files that adds no column of its own. */
  public static String parquet(Collection<Path> files, Dialect dialect) {
    return "read_parquet(" + of(files, dialect) + ", hive_partitioning = false)";
  }
}
