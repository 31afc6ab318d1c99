package dev.lockstep.lake.files;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Dialect;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.text.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;

/**
 * A file of rows.
 *
 * @param name its path below the source's folder, with forward slashes
 */
record DataFile(Path path, String name) {
  /** What a file's name says that it holds. */
  enum Format {
    PARQUET,
    CSV,
    /** Rows in a format that cannot be read. Passing over it would lose them in silence. */
    UNREADABLE,
    /** Anything else, such as a README. */
    UNKNOWN
  }

  Format format() {
    String lower = name.toLowerCase(Locale.ROOT);
    return switch (lower.substring(lower.lastIndexOf('.') + 1)) {
      case "parquet", "pq" -> Format.PARQUET;
      case "csv", "tsv" -> Format.CSV;
      case "json", "jsonl", "ndjson", "xlsx", "xls", "gz", "zip", "zst", "avro", "orc" ->
          Format.UNREADABLE;
      default -> Format.UNKNOWN;
    };
  }

  /** The table that it is, when it lies directly in the source's folder. */
  String table() {
    return name.replaceFirst("(?i)(\\.(snappy|zstd|gzip|gz))?\\.[^.]+(\\.(gz|zst))?$", "");
  }

  /** The change time is in it where there is one, as a copy can keep size and modification time. */
  String stamp() {
    try {
      boolean unix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
      String wanted = unix ? "unix:size,lastModifiedTime,ctime" : "size,lastModifiedTime";
      return new TreeMap<>(Files.readAttributes(path, wanted)).values().toString();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  String digest() {
    try {
      return Digest.of(path);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  LockstepException unreadable(IOException cause) {
    return new LockstepException(
        LockstepException.Kind.FAILED,
        "Cannot read " + path + " (" + cause + "). Check the file, and run again.",
        cause);
  }

  /** A DuckDB list of these files. */
  static String list(List<DataFile> files, Dialect dialect) {
    return FileLists.of(files.stream().map(DataFile::path).toList(), dialect);
  }
}
