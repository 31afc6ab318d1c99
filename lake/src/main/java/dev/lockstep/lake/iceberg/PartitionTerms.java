package dev.lockstep.lake.iceberg;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.LakeSchema;
import dev.lockstep.lake.format.Leaf;
import dev.lockstep.lake.format.Partition;
import dev.lockstep.lake.format.PartitionColumns;
import dev.lockstep.lake.format.PendingCommit;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Converts between Iceberg partition specs, the syntax of {@code partition_by}, and SQL that
 * computes partition values.
 */
final class PartitionTerms {
  private static final Pattern TERM =
      Pattern.compile(
          "(?i)(?:(year|month|day|hour)s?\\(|(bucket|truncate)\\(\\s*(\\d{1,9})\\s*,)\\s*(.+?)\\s*\\)");

  private PartitionTerms() {}

  static PartitionSpec parse(List<String> terms, List<Field> fields, Schema schema) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (String term : terms) {
      Matcher parts = TERM.matcher(term);
      if (Field.find(fields, term).isPresent() || !term.contains("(")) {
        spec.identity(PartitionColumns.column(fields, term).name());
        continue;
      } else if (!parts.matches()) {
        throw Errors.refused(
            "partition_by \"%s\" is not understood. Write a column, year(column), month(…), day(…), hour(…), bucket(16, column) or truncate(4, column).",
            term);
      }
      String column = PartitionColumns.column(fields, parts.group(4)).name();
      switch (requireNonNullElse(parts.group(1), parts.group(2)).toLowerCase(Locale.ROOT)) {
        case "year" -> spec.year(column);
        case "month" -> spec.month(column);
        case "day" -> spec.day(column);
        case "hour" -> spec.hour(column);
        case "bucket" -> spec.bucket(column, Integer.parseInt(parts.group(3)));
        default -> spec.truncate(column, Integer.parseInt(parts.group(3)));
      }
    }
    return spec.build();
  }

  static List<String> of(PartitionSpec spec, Schema schema) {
    return spec.fields().stream()
        .filter(field -> !field.transform().isVoid())
        .map(
            field -> {
              String column = schema.findColumnName(field.sourceId());
              String transform = field.transform().toString();
              if (field.transform().isIdentity()) {
                return column;
              }
              return (transform.contains("[")
                      ? transform.replace('[', '(').replace("]", ", ")
                      : transform + "(")
                  + column
                  + ")";
            })
        .toList();
  }

  /** As {@link PendingCommit#partitionValues}. The library's own transforms run inside DuckDB. */
  static List<String> values(
      PartitionSpec spec, Schema schema, LakeSchema lakeSchema, DuckDbEngine engine) {
    return spec.fields().stream()
        .map(
            field -> {
              if (field.transform().isVoid()) {
                return engine.dialect().asText("NULL");
              }
              Type type = schema.findType(field.sourceId());
              Leaf leaf =
                  Leaf.of(lakeSchema.fields()).stream()
                      .filter(each -> each.field().physical().id() == field.sourceId())
                      .findFirst()
                      .orElseThrow();
              String value =
                  engine.dialect().quote(leaf.path().get(0).name())
                      + leaf.path().stream()
                          .skip(1)
                          .map(inner -> "[" + engine.dialect().literal(inner.name()) + "]")
                          .collect(joining());
              String text =
                  IcebergValues.textSql(type, value, leaf.field().name(), engine.dialect());
              return field.transform().isIdentity()
                  ? text
                  : function(field, type, engine) + "(" + text + ")";
            })
        .toList();
  }

  @SuppressWarnings(
      "unchecked") // The value is parsed as exactly the type that the transform is bound to.
  private static String function(PartitionField field, Type type, DuckDbEngine engine) {
    // Rebuild the transform: the field's own may be bound to the type before a promotion.
    Function<Object, ?> transform =
        ((Transform<Object, ?>) Transforms.fromString(field.transform().toString())).bind(type);
    return engine.function(
        field.transform() + " of " + type,
        // DuckDB's driver calls the function for NULL too, whatever the function declares.
        text ->
            text == null
                ? null
                : IcebergValues.text(transform.apply(IcebergValues.parse(type, text))));
  }

  static Partition partition(PartitionSpec spec, StructLike values) {
    List<@Nullable String> texts = new ArrayList<>();
    for (int i = 0; i < spec.fields().size(); i++) {
      Object value = values.get(i, Object.class);
      texts.add(value == null ? null : IcebergValues.text(value));
    }
    return new Partition(spec.specId(), texts);
  }

  static StructLike struct(PartitionSpec spec, Partition partition) {
    PartitionData struct = new PartitionData(spec.partitionType());
    List<Types.NestedField> fields = spec.partitionType().fields();
    for (int i = 0; i < fields.size(); i++) {
      String text = partition.values().get(i);
      struct.set(i, text == null ? null : IcebergValues.parse(fields.get(i).type(), text));
    }
    return struct;
  }
}
