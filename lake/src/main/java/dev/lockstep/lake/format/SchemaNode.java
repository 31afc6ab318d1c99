package dev.lockstep.lake.format;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.engine.Row;
import dev.lockstep.lake.format.Footer.NanosecondType;
import dev.lockstep.lake.format.WriterQuirks.LeafQuirks;
import dev.lockstep.types.ColumnType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * A node of a Parquet schema. Lists and maps have a repeated group between them and their elements.
 */
record SchemaNode(Row row, List<SchemaNode> children, LeafQuirks quirks) {
  static SchemaNode read(Iterator<Row> rows, Iterator<LeafQuirks> leaves) {
    Row row = rows.next();
    List<SchemaNode> children = new ArrayList<>();
    while (children.size() < row.number(1)) {
      children.add(read(rows, leaves));
    }
    return new SchemaNode(
        row, children, children.isEmpty() && leaves.hasNext() ? leaves.next() : LeafQuirks.NONE);
  }

  boolean hasUnreliableBounds() {
    return quirks.hasUnreliableBounds()
        || children.stream().anyMatch(SchemaNode::hasUnreliableBounds);
  }

  /** True if DuckDB reads this type as a wider one, so that a rewrite changes the Parquet type. */
  boolean isWidenedOnRewrite() {
    String type = String.valueOf(row.textOrNull(5));
    return typeContains("_MILLIS")
        || typeContains("MilliSeconds")
        || type.equals(FieldUnion.NULL_TYPE)
        || (typeContains("FIXED_LEN_BYTE_ARRAY") && type.matches("BLOB|FLOAT"))
        || children.stream().anyMatch(SchemaNode::isWidenedOnRewrite);
  }

  String name() {
    return row.text(0);
  }

  private boolean typeContains(String word) {
    return row.text(3).contains(word);
  }

  Field field() {
    return "REPEATED".equals(row.textOrNull(2))
        ? withFieldId(Field.nested(name(), Field.Form.LIST, List.of(value())))
        : value();
  }

  private Field value() {
    if (children.isEmpty()) {
      return withFieldId(plain());
    } else if (typeContains("VariantType")) {
      return withFieldId(Field.unreadable(name(), "a variant"));
    }
    SchemaNode middle = children.get(0);
    if (typeContains(" LIST") || typeContains("ListType")) {
      // Older writers use two-level lists, in which the repeated node is the element itself.
      boolean isElement =
          middle.children.size() != 1
              || middle.name().equals("array")
              || middle.name().equals(name() + "_tuple");
      return withFieldId(
          Field.nested(
              name(),
              Field.Form.LIST,
              List.of(isElement ? middle.value() : middle.children.get(0).field())));
    } else if (typeContains(" MAP") || typeContains("MapType")) {
      return withFieldId(Field.nested(name(), Field.Form.MAP, middle.fields()));
    }
    return withFieldId(Field.struct(name(), fields()));
  }

  private Field plain() {
    if (row.number(6) > ColumnType.MAX_PORTABLE_DIGITS) {
      return Field.unreadable(name(), "a decimal of more than 38 digits");
    }
    boolean isInterval = quirks.decoding() instanceof Decoding.Rule rule && rule.isInterval();
    return Field.plain(name(), isInterval ? "INTERVAL" : requireNonNullElse(row.textOrNull(5), ""))
        .withDecoding(quirks.decoding());
  }

  private List<Field> fields() {
    return children.stream().map(SchemaNode::field).toList();
  }

  private Field withFieldId(Field field) {
    return row.textOrNull(4) == null ? field : field.storedAs((int) row.number(4), name());
  }

  Optional<NanosecondType> nanosecondType() {
    if (typeContains("INT96")) {
      return Optional.of(NanosecondType.INT96);
    } else if (typeContains("isAdjustedToUTC=1") && typeContains("NanoSeconds")) {
      return Optional.of(NanosecondType.ZONED_NANOSECONDS);
    }
    return children.stream()
        .flatMap(child -> child.nanosecondType().stream())
        .max(Comparator.naturalOrder());
  }
}
