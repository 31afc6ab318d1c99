package dev.lockstep.lake.iceberg;

import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.ParquetTypes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Converts between Iceberg columns and {@link Field}s. */
final class IcebergTypes {
  private static final Map<Type, String> PLAIN =
      Map.ofEntries(
          Map.entry(Types.BooleanType.get(), "BOOLEAN"),
          Map.entry(Types.IntegerType.get(), "INTEGER"),
          Map.entry(Types.LongType.get(), "BIGINT"),
          Map.entry(Types.FloatType.get(), "FLOAT"),
          Map.entry(Types.DoubleType.get(), "DOUBLE"),
          Map.entry(Types.DateType.get(), "DATE"),
          Map.entry(Types.TimeType.get(), "TIME"),
          Map.entry(Types.TimestampType.withoutZone(), "TIMESTAMP"),
          Map.entry(Types.TimestampType.withZone(), "TIMESTAMP WITH TIME ZONE"),
          Map.entry(Types.TimestampNanoType.withoutZone(), "TIMESTAMP_NS"),
          Map.entry(Types.StringType.get(), "VARCHAR"),
          Map.entry(Types.UUIDType.get(), "UUID"),
          Map.entry(Types.BinaryType.get(), "BLOB"));

  private IcebergTypes() {}

  /** The mapping gives the names of fields in files that have no ids. */
  static Field field(Types.NestedField column, @Nullable NameMapping mapping, Dialect dialect) {
    Type type = column.type();
    Field field;
    if (type.isNestedType()) {
      List<Field> children =
          type.asNestedType().fields().stream()
              .map(child -> field(child, mapping, dialect))
              .toList();
      field =
          type.isStructType()
              ? Field.struct(column.name(), children)
              : Field.nested(
                  column.name(), type.isListType() ? Field.Form.LIST : Field.Form.MAP, children);
    } else {
      field = plain(column);
    }
    MappedField mapped = mapping == null ? null : mapping.find(column.fieldId());
    return field
        .required(column.isRequired())
        .withPhysical(
            new Field.Physical(
                column.fieldId(),
                column.name(),
                mapped == null ? List.of() : List.copyOf(mapped.names()),
                IcebergValues.sql(type, column.initialDefault(), dialect),
                IcebergValues.sql(type, column.writeDefault(), dialect),
                field.physical().decoding()));
  }

  private static Field plain(Types.NestedField column) {
    if (column.type() instanceof Types.DecimalType decimal) {
      return Field.plain(column.name(), ParquetTypes.decimal(decimal.precision(), decimal.scale()));
    }
    String type = column.type() instanceof Types.FixedType ? "BLOB" : PLAIN.get(column.type());
    return type == null
        ? Field.unreadable(column.name(), "of the Iceberg type " + column.type())
        : Field.plain(column.name(), type);
  }

  /** The ids are provisional: the library assigns its own. */
  static Types.NestedField column(Field field, AtomicInteger ids) {
    int id = ids.incrementAndGet();
    Type type = type(field, ids);
    return field.required()
        ? Types.NestedField.required(id, field.name(), type)
        : Types.NestedField.optional(id, field.name(), type);
  }

  static Type type(Field field, AtomicInteger ids) {
    List<Field> children = field.children();
    return switch (field.form()) {
      case STRUCT ->
          Types.StructType.of(children.stream().map(child -> column(child, ids)).toList());
      case LIST -> Types.ListType.ofOptional(ids.incrementAndGet(), type(children.get(0), ids));
      case MAP ->
          Types.MapType.ofOptional(
              ids.incrementAndGet(),
              ids.incrementAndGet(),
              type(children.get(0), ids),
              type(children.get(1), ids));
      case PLAIN ->
          PLAIN.entrySet().stream()
              .filter(entry -> entry.getValue().equals(field.plainType()))
              .map(Map.Entry::getKey)
              .findFirst()
              .orElseGet(() -> Types.fromPrimitiveString(field.plainType()));
    };
  }
}
