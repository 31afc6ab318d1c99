package dev.lockstep.lake.parquet;

import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.Shape;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Table metadata that Parquet files cannot hold. It exists only in folders that Lockstep has
 * written.
 *
 * @param partitionTypes the type of each partition column, in the order of the folder levels
 * @param columns all column names, in order
 */
record Definition(List<String> key, Map<String, String> partitionTypes, List<String> columns) {
  private static final Definition NONE = new Definition(List.of(), Map.of(), List.of());

  static Definition of(Shape shape) {
    Map<String, String> types = new LinkedHashMap<>();
    shape.partitionBy().forEach(column -> types.put(column, shape.field(column).type()));
    return new Definition(shape.key(), types, Sql.each(shape.fields(), Field::name));
  }

  static Definition of(Listing listing) {
    return listing.definition().map(text -> fromJson(text, listing.folder())).orElse(NONE);
  }

  private static Definition fromJson(String text, Path folder) {
    return TableState.parseOrReportDamage(
        () -> {
          Json json = Json.parse(text);
          Map<String, String> types = json.textMap("partition_by");
          if (!types.values().stream()
              .allMatch(type -> type.matches("[A-Z_ ]+(\\(\\d+,\\d+\\))?"))) {
            throw new IllegalArgumentException("a partition column has no known type");
          }
          return new Definition(
              json.texts("key"), types, json.has("columns") ? json.texts("columns") : List.of());
        },
        "Delete " + folder.resolve(TableVersion.OWN_FOLDER).resolve(Listing.DEFINITION));
  }

  String toJson() {
    return new Json()
        .put("key", key)
        .put("partition_by", partitionTypes)
        .put("columns", columns)
        .toString();
  }
}
