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
 * What other writers noted in the footers of a folder's files, and new files should say too: a
 * pandas index, the name of a time zone, or that a timestamp is an instant to Spark.
 *
 * @param byFile in order of name
 */
record CarriedNotes(Map<Path, Map<String, String>> byFile, Map<Path, Footer> footers) {
  /** Notes that are true only of a file with the very same columns. */
  private static final List<String> SCHEMAS = List.of(Footer.ARROW_SCHEMA, Footer.SPARK_SCHEMA);

  /** It finds columns by name, and differs between files only in a default index's range. */
  private static final String PANDAS = "pandas";

  /** Notes on how another writer encoded its values, which are not true of a new file. */
  private static final String OF_THE_WRITER =
      "org\\.apache\\.spark\\.(version|legacy.*|timeZone)|writer\\..*|.*(avro|proto|thrift).*|iceberg\\.schema";

  /** The notes for a new file with these columns. */
  Map<String, String> forFields(List<Field> fields) {
    List<Path> noted = byFile.keySet().stream().filter(file -> !of(file).isEmpty()).toList();
    Optional<Path> alike = noted.stream().filter(file -> hasFields(file, fields)).findFirst();
    Map<String, String> notes =
        new LinkedHashMap<>(
            alike.or(() -> noted.stream().findFirst()).map(this::of).orElse(Map.of()));
    notes.entrySet().removeIf(note -> !isTrueOfNewFile(note, noted, alike.isPresent()));
    return notes;
  }

  private boolean isTrueOfNewFile(
      Map.Entry<String, String> note, List<Path> noted, boolean hasSameColumns) {
    String key = note.getKey();
    // Bytes that are no text were not read exactly.
    if (key.matches(OF_THE_WRITER) || (key + note.getValue()).matches("(?s).*[\\x00\\x{FFFD}].*")) {
      return false;
    }
    return SCHEMAS.contains(key)
        ? hasSameColumns
        : key.equals(PANDAS)
            || noted.stream().allMatch(file -> note.getValue().equals(of(file).get(key)));
  }

  /** Whether files with these columns lose a note that says how to read their timestamps. */
  boolean losesTimeZones(List<Field> fields) {
    return Leaf.of(fields).stream()
            .anyMatch(leaf -> leaf.field().plainType().startsWith("TIMESTAMP"))
        && byFile.values().stream().anyMatch(CarriedNotes::hasSchema)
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
    return Sql.each(fields, field -> field.name() + " " + FieldUnion.settled(field).type());
  }
}
