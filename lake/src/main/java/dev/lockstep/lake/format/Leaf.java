package dev.lockstep.lake.format;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A plain field, with the fields that it lies in. Parquet keeps statistics for each. */
public record Leaf(List<Field> path) {
  /** In the order of a file's column chunks. */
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

  /** Whether it has one value for each row, as it does outside lists and maps. */
  public boolean isSingle() {
    return path.stream()
        .allMatch(field -> field.form() == Field.Form.PLAIN || field.form() == Field.Form.STRUCT);
  }
}
