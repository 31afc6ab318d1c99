package dev.lockstep.lake.parquet;

import static java.util.Objects.requireNonNull;

import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.FieldUnion;
import dev.lockstep.lake.format.Footer;
import dev.lockstep.lake.format.LakeSchema;
import dev.lockstep.text.Errors;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Derives a folder's schema from its files, which may have different columns. */
final class FolderSchema {
  private FolderSchema() {}

  /** The columns that hold the values of all the files. */
  static List<Field> union(List<FolderFile> files, Map<Path, Footer> footers) {
    List<Field> fields = new ArrayList<>();
    Set<Footer> seen = new HashSet<>();
    for (FolderFile file : files) {
      Footer footer = requireNonNull(footers.get(file.path()));
      if (seen.add(footer)) {
        fields = FieldUnion.of(fields, footer.fields(), file.path());
      }
    }
    return fields;
  }

  static LakeSchema schema(
      List<FolderFile> files, Map<Path, Footer> footers, FolderDefinition definition) {
    List<Field> fields = union(files, footers);
    List<String> partitionBy = new ArrayList<>();
    Set<String> omitted = new HashSet<>();
    for (String column : partitionColumns(files)) {
      Optional<Field> stored = Field.find(fields, column);
      partitionBy.add(stored.map(Field::name).orElse(column));
      if (stored.isEmpty()) {
        omitted.add(column);
        fields.add(
            Field.plain(
                column,
                definition.partitionTypes().getOrDefault(column, inferredType(files, column))));
      }
    }
    List<Field> ordered =
        fields.stream()
            .map(FieldUnion::nullTypeAsText)
            .sorted(
                Comparator.comparingInt(
                    field ->
                        definition.columns().contains(field.name())
                            ? definition.columns().indexOf(field.name())
                            : Integer.MAX_VALUE))
            .toList();
    boolean hasKey = Sql.each(ordered, Field::name).containsAll(definition.key());
    return new LakeSchema(
        ordered, hasKey ? definition.key() : List.of(), partitionBy, omitted, false, List.of());
  }

  private static List<String> partitionColumns(List<FolderFile> files) {
    FolderFile first = files.get(0);
    List<String> columns = List.copyOf(first.folders().keySet());
    for (FolderFile file : files) {
      if (!List.copyOf(file.folders().keySet()).equals(columns)) {
        throw Errors.refused(
            "%s and %s lie in different kinds of partition folders, %s and %s. Move one of them away.",
            first.path(), file.path(), columns, file.folders().keySet());
      }
    }
    return columns;
  }

  /**
   * Infers a partition column's type, choosing one that formats every value exactly as in its
   * folder name.
   */
  private static String inferredType(List<FolderFile> files, String column) {
    List<String> values =
        files.stream()
            .map(file -> file.folders().get(column))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (values.isEmpty()) {
      return "VARCHAR";
    } else if (values.stream().allMatch(value -> value.matches("0|-?[1-9]\\d{0,17}"))) {
      return "BIGINT";
    }
    return values.stream()
            .allMatch(
                value ->
                    IsoTime.parse(value)
                        .filter(time -> time.form() == IsoTime.Form.DATE)
                        .isPresent())
        ? "DATE"
        : "VARCHAR";
  }
}
