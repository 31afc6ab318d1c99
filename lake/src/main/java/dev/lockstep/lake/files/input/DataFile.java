package dev.lockstep.lake.files.input;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Digest;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * A file of rows.
 *
 * @param name its path below the source's folder, with forward slashes
 */
public record DataFile(Path path, String name) {
  /** The format that a file's extension indicates. */
  public enum Format {
    PARQUET,
    CSV,
    JSON,
    XLSX,
    /** A data format that is not supported. Skipping such a file would silently lose its rows. */
    UNREADABLE,
    /** Anything else, such as a README. */
    UNKNOWN
  }

  public Format format() {
    Format format =
        switch (extension()) {
          case "parquet", "pq" -> Format.PARQUET;
          case "csv", "tsv" -> Format.CSV;
          case "json", "jsonl", "ndjson" -> Format.JSON;
          case "xlsx", "xlsm" -> Format.XLSX;
          case "xls", "xlsb", "ods", "zip", "zst", "bz2", "xz", "avro", "orc" -> Format.UNREADABLE;
          default -> Format.UNKNOWN;
        };
    return isGzipped() && format != Format.CSV && format != Format.JSON && !isTxt()
        ? Format.UNREADABLE
        : format;
  }

  /** The extension in lower case, ignoring a final .gz. */
  private String extension() {
    String lower =
        name.substring(0, name.length() - (isGzipped() ? ".gz".length() : 0))
            .toLowerCase(Locale.ROOT);
    return lower.substring(lower.lastIndexOf('.') + 1);
  }

  public boolean isGzipped() {
    return name.toLowerCase(Locale.ROOT).endsWith(".gz");
  }

  public boolean isJsonLines() {
    return format() == Format.JSON && !extension().equals("json");
  }

  /** Spreadsheets save delimited text as .txt, but such a file may also be just a note. */
  public boolean isTxt() {
    return extension().equals("txt");
  }

  /** Names a line for a message. */
  public String location(long line) {
    return path + ", line " + line;
  }

  /** The table name for a file that lies directly in the source's folder. */
  public String table() {
    return name.replaceFirst("(?i)(\\.(snappy|zstd|gzip|gz))?\\.[^.]+(\\.(gz|zst))?$", "");
  }

  public String stamp() {
    String stamp = Storage.stamp(path);
    if (stamp.isEmpty()) {
      throw unreadable(new NoSuchFileException(path.toString()));
    }
    return stamp;
  }

  /** The file itself or a downloaded copy of it. Open it at once. */
  public Path local() {
    return Storage.fetched(path);
  }

  public String digest() {
    try {
      return Digest.of(local());
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  public LockstepException unreadable(IOException cause) {
    return new LockstepException(
        LockstepException.Kind.FAILED,
        "Cannot read " + path + " (" + cause + "). Check the file, and run again.",
        cause);
  }

  /** A DuckDB list of these files. */
  public static String list(List<DataFile> files, Dialect dialect) {
    return FileLists.of(files.stream().map(DataFile::path).toList(), dialect);
  }
}
