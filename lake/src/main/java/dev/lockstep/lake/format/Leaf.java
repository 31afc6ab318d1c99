package dev.lockstep.lake.format;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A primitive field with the path of nested fields that leads to it. Parquet keeps statistics for
 * each leaf.
 */
public record Leaf(List<Field> path) {
  /** Returns the leaves of these fields, in the order of a file's column chunks. */
  public static List<Leaf> of(List<Field> fields) {
    List<Leaf> leaves = new ArrayList<>();
    for (Field field : fields) {
      if (field.form() == Field.Form.PLAIN) {
        leaves.add(new Leaf(List.of(field)));
      }
      for (Leaf inner : of(field.children())) {
        leaves.add(new Leaf(Stream.concat(Stream.of(field), inner.path.stream()).toList()));
      }
    }
    return leaves;
  }

  public Field field() {
    return path.get(path.size() - 1);
  }

  /** True if the leaf is not inside a list or map, and so has exactly one value for each row. */
  public boolean isNonRepeated() {
    return path.stream()
        .allMatch(field -> field.form() == Field.Form.PLAIN || field.form() == Field.Form.STRUCT);
  }
}
