package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.util.List;

/** Partitioning by the values of whole columns, in folders such as {@code year=2026}. */
public final class PartitionColumns {
  private PartitionColumns() {}

  /** The columns that {@code partition_by} names. */
  public static List<String> resolve(List<Field> fields, List<String> asked) {
    List<String> names =
        asked.stream().map(name -> column(fields, name)).map(Field::name).distinct().toList();
    if (names.size() == fields.size()) {
      throw Errors.refused(
          "partition_by names every column, so the data files would have no columns left."
              + " Remove at least one column from it.");
    }
    return names;
  }

  /** Finds a column by name, and throws if it is missing or cannot be a partition column. */
  public static Field column(List<Field> fields, String name) {
    Field field =
        Field.find(fields, name)
            .orElseThrow(
                () ->
                    Errors.refused(
                        "partition_by names \"%s\", which is not a copied column. %s",
                        name,
                        name.contains("(")
                            ? "Only Iceberg has transforms; here, compute such a column in a query."
                            : Words.suggest(name, Sql.each(fields, Field::name))));
    if (field.form() != Field.Form.PLAIN
        || List.of("BLOB", "FLOAT", "DOUBLE").contains(field.plainType())) {
      throw Errors.refused(
          "The column \"%s\" is of type %s, by which Lockstep cannot partition. Choose"
              + " another column for partition_by.",
          field.name(), field.type());
    }
    return field;
  }

  /** A partition's folders, each followed by a slash. */
  public static String folders(List<String> columns, Partition partition) {
    StringBuilder path = new StringBuilder();
    for (int i = 0; i < columns.size(); i++) {
      path.append(PathEncoding.partition(columns.get(i), partition.values().get(i))).append('/');
    }
    return path.toString();
  }
}
