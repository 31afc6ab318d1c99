package dev.lockstep.lake.parquet;

import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.FieldUnion;
import dev.lockstep.lake.format.Footer;
import dev.lockstep.lake.format.Leaf;
import dev.lockstep.text.Sql;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides which footer metadata from a folder's existing files is copied to new files, such as a
 * pandas index, a time zone name, or Spark's record that a timestamp is an instant.
 *
 * @param byFile each file's key-value metadata, in order of file name
 */
record InheritedMetadata(Map<Path, Map<String, String>> byFile, Map<Path, Footer> footers) {
  /** Entries that are valid only for a file with exactly the same columns. */
  private static final List<String> SCHEMAS = List.of(Footer.ARROW_SCHEMA, Footer.SPARK_SCHEMA);

  /**
   * This entry is always copied. It refers to columns by name, and differs between files only in
   * the range of a default index.
   */
  private static final String PANDAS = "pandas";

  /**
   * Entries that describe how another writer encoded its values, and so do not apply to a new file.
   */
  private static final String WRITER_SPECIFIC =
      "org\\.apache\\.spark\\.(version|legacy.*|timeZone)|writer\\..*|.*(avro|proto|thrift).*|iceberg\\.schema";

  /** Returns the key-value metadata for a new file with these columns. */
  Map<String, String> forFields(List<Field> fields) {
    List<Path> noted = byFile.keySet().stream().filter(file -> !of(file).isEmpty()).toList();
    Optional<Path> alike = noted.stream().filter(file -> hasFields(file, fields)).findFirst();
    Map<String, String> notes =
        new LinkedHashMap<>(
            alike.or(() -> noted.stream().findFirst()).map(this::of).orElse(Map.of()));
    notes.entrySet().removeIf(note -> !appliesToNewFile(note, noted, alike.isPresent()));
    return notes;
  }

  private boolean appliesToNewFile(
      Map.Entry<String, String> note, List<Path> noted, boolean hasSameColumns) {
    String key = note.getKey();
    // Binary values were not read exactly, so they cannot be copied.
    if (key.matches(WRITER_SPECIFIC)
        || (key + note.getValue()).matches("(?s).*[\\x00\\x{FFFD}].*")) {
      return false;
    }
    return SCHEMAS.contains(key)
        ? hasSameColumns
        : key.equals(PANDAS)
            || noted.stream().allMatch(file -> note.getValue().equals(of(file).get(key)));
  }

  /**
   * True if new files with these columns lose the Arrow or Spark schema that describes their
   * timestamps.
   */
  boolean losesTimeZones(List<Field> fields) {
    return Leaf.of(fields).stream()
            .anyMatch(leaf -> leaf.field().plainType().startsWith("TIMESTAMP"))
        && byFile.values().stream().anyMatch(InheritedMetadata::hasSchema)
        && !hasSchema(forFields(fields));
  }

  private static boolean hasSchema(Map<String, String> notes) {
    return SCHEMAS.stream().anyMatch(notes::containsKey);
  }

  private Map<String, String> of(Path file) {
    return byFile.getOrDefault(file, Map.of());
  }

  private boolean hasFields(Path file, List<Field> fields) {
    Footer footer = footers.get(file);
    return footer != null && described(footer.fields()).equals(described(fields));
  }

  private static List<String> described(List<Field> fields) {
    return Sql.each(fields, field -> field.name() + " " + FieldUnion.nullTypeAsText(field).type());
  }
}
