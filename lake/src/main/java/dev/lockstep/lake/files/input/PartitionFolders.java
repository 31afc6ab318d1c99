package dev.lockstep.lake.files.input;

import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.lake.storage.Storage;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The columns that come from folder names such as year=2026. DuckDB's hive_partitioning is not
 * used, because it includes folders above the source and overwrites a column that the file has.
 */
public final class PartitionFolders {
  /** The column that holds the name of a row's file. */
  public static final String FILE = "_lockstep_file";

  /** The options that a read needs for {@link #value}. */
  public static final String OPTIONS = "hive_partitioning = false, filename = '" + FILE + "'";

  private PartitionFolders() {}

  /** The partition columns of a file, except those that the file itself contains. */
  public static List<String> columns(DataFile file, List<String> own) {
    return valueFolders(file.name()).stream()
        .map(folder -> folder.substring(0, folder.indexOf('=')))
        .filter(name -> own.stream().noneMatch(name::equalsIgnoreCase))
        .distinct()
        .toList();
  }

  /**
   * SQL for a partition column's text, valid for all files of the same source as this one. Writers
   * use two names for NULL, and escape one letter of a real text that equals such a name.
   */
  public static String value(String column, DataFile file, Dialect dialect) {
    String path = Storage.readable(file.path()).toString();
    int base = path.codePointCount(0, path.length() - file.name().length());
    return """
        url_decode(nullif(nullif(regexp_extract(substr(%s, %s), %s, 1), %s), 'NULL'))"""
        .formatted(
            FILE,
            base,
            dialect.literal("(?i)/" + Pattern.quote(column) + "=([^/]*)"),
            dialect.literal(PathEncoding.NULL));
  }

  /** The same text, for one file; null if it is NULL or the file has no such folder. */
  public static @Nullable String text(String column, DataFile file) {
    List<String> folders = List.of(file.name().split("/"));
    for (String folder : folders.subList(0, folders.size() - 1)) {
      if (folder.regionMatches(true, 0, column + "=", 0, column.length() + 1)) {
        String text = folder.substring(column.length() + 1);
        return text.equals(PathEncoding.NULL) || text.equals("NULL")
            ? null
            : PathEncoding.unescape(text);
      }
    }
    return null;
  }

  /** Whether the folders of two files' names give their rows the same values. */
  public static boolean haveSameValues(String one, String other) {
    return valueFolders(one).equals(valueFolders(other));
  }

  private static List<String> valueFolders(String name) {
    List<String> folders = List.of(name.split("/"));
    return folders.subList(0, folders.size() - 1).stream()
        .filter(folder -> folder.indexOf('=') > 0)
        .toList();
  }
}
