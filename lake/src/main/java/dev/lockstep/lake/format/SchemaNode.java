package dev.lockstep.lake.format;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.engine.Row;
import dev.lockstep.lake.format.Footer.Oddity;
import dev.lockstep.lake.format.WriterHabits.LeafHabits;
import dev.lockstep.types.ColumnType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * A node of a Parquet schema. Lists and maps have a repeated group between them and their elements.
 */
record SchemaNode(Row row, List<SchemaNode> children, LeafHabits habits) {
  static SchemaNode read(Iterator<Row> rows, Iterator<LeafHabits> leaves) {
    Row row = rows.next();
    List<SchemaNode> children = new ArrayList<>();
    while (children.size() < row.number(1)) {
      children.add(read(rows, leaves));
    }
    return new SchemaNode(
        row, children, children.isEmpty() && leaves.hasNext() ? leaves.next() : LeafHabits.NONE);
  }

  boolean hasFalseBounds() {
    return habits.hasFalseBounds() || children.stream().anyMatch(SchemaNode::hasFalseBounds);
  }

  /** True if DuckDB reads this type as a wider one, so that a rewrite changes the Parquet type. */
  boolean isRespelled() {
    String type = String.valueOf(row.textOrNull(5));
    return says("_MILLIS")
        || says("MilliSeconds")
        || type.equals(FieldUnion.NULL_TYPE)
        || (says("FIXED_LEN_BYTE_ARRAY") && type.matches("BLOB|FLOAT"))
        || children.stream().anyMatch(SchemaNode::isRespelled);
  }

  String name() {
    return row.text(0);
  }

  private boolean says(String word) {
    return row.text(3).contains(word);
  }

  Field field() {
    return "REPEATED".equals(row.textOrNull(2))
        ? identified(Field.nested(name(), Field.Form.LIST, List.of(value())))
        : value();
  }

  private Field value() {
    if (children.isEmpty()) {
      return identified(plain());
    } else if (says("VariantType")) {
      return identified(Field.unreadable(name(), "a variant"));
    }
    SchemaNode middle = children.get(0);
    if (says(" LIST") || says("ListType")) {
      // Older writers use two-level lists, in which the repeated node is the element itself.
      boolean isElement =
          middle.children.size() != 1
              || middle.name().equals("array")
              || middle.name().equals(name() + "_tuple");
      return identified(
          Field.nested(
              name(),
              Field.Form.LIST,
              List.of(isElement ? middle.value() : middle.children.get(0).field())));
    } else if (says(" MAP") || says("MapType")) {
      return identified(Field.nested(name(), Field.Form.MAP, middle.fields()));
    }
    return identified(Field.struct(name(), fields()));
  }

  private Field plain() {
    if (row.number(6) > ColumnType.MAX_PORTABLE_DIGITS) {
      return Field.unreadable(name(), "a decimal of more than 38 digits");
    }
    boolean isInterval = habits.decoding() instanceof Decoding.Rule rule && rule.isInterval();
    return Field.plain(name(), isInterval ? "INTERVAL" : requireNonNullElse(row.textOrNull(5), ""))
        .decoded(habits.decoding());
  }

  private List<Field> fields() {
    return children.stream().map(SchemaNode::field).toList();
  }

  private Field identified(Field field) {
    return row.textOrNull(4) == null ? field : field.storedAs((int) row.number(4), name());
  }

  Optional<Oddity> oddity() {
    if (says("INT96")) {
      return Optional.of(Oddity.INT96);
    } else if (says("isAdjustedToUTC=1") && says("NanoSeconds")) {
      return Optional.of(Oddity.ZONED_NANOSECONDS);
    }
    return children.stream()
        .flatMap(child -> child.oddity().stream())
        .max(Comparator.naturalOrder());
  }
}
