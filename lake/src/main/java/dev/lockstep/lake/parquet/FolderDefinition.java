package dev.lockstep.lake.parquet;

import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.LakeSchema;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.state.StateFormat;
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
record FolderDefinition(
    List<String> key, Map<String, String> partitionTypes, List<String> columns) {
  private static final FolderDefinition NONE = new FolderDefinition(List.of(), Map.of(), List.of());

  static FolderDefinition of(LakeSchema schema) {
    Map<String, String> types = new LinkedHashMap<>();
    schema.partitionBy().forEach(column -> types.put(column, schema.field(column).type()));
    return new FolderDefinition(schema.key(), types, Sql.each(schema.fields(), Field::name));
  }

  static FolderDefinition of(FolderListing listing) {
    return listing.definition().map(text -> fromJson(text, listing.folder())).orElse(NONE);
  }

  private static FolderDefinition fromJson(String text, Path folder) {
    return StateFormat.parseOrReportDamage(
        () -> {
          Json json = Json.parse(text);
          Map<String, String> types = json.textMap("partition_by");
          if (!types.values().stream()
              .allMatch(type -> type.matches("[A-Z_ ]+(\\(\\d+,\\d+\\))?"))) {
            throw new IllegalArgumentException("a partition column has no known type");
          }
          return new FolderDefinition(
              json.texts("key"), types, json.has("columns") ? json.texts("columns") : List.of());
        },
        "Delete " + folder.resolve(TableVersion.OWN_FOLDER).resolve(FolderListing.DEFINITION));
  }

  String toJson() {
    return new Json()
        .put("key", key)
        .put("partition_by", partitionTypes)
        .put("columns", columns)
        .toString();
  }
}
