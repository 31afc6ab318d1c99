package dev.lockstep.warehouse.bigquery;

import dev.lockstep.text.Json;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What the API says of a table or a view. */
record TableResource(Json json) {
  boolean isTable() {
    return json.text("type").equals("TABLE");
  }

  List<Column> columns() {
    return BigQueryTypes.columns(json);
  }

  List<String> primaryKey() {
    return json.object("tableConstraints")
        .flatMap(all -> all.object("primaryKey"))
        .map(key -> key.texts("columns"))
        .orElse(List.of());
  }

  boolean hasForeignKeys() {
    return json.object("tableConstraints").filter(all -> all.has("foreignKeys")).isPresent();
  }

  List<String> clustering() {
    return json.object("clustering")
        .filter(by -> by.has("fields"))
        .map(by -> by.texts("fields"))
        .orElse(List.of());
  }

  /** The date or time column by which it is partitioned, if any. */
  Optional<Column> timePartitioning() {
    return json.object("timePartitioning")
        .flatMap(by -> by.scalar("field"))
        .flatMap(name -> Columns.find(columns(), name));
  }

  long bytes() {
    return Jobs.number(json, "numBytes");
  }

  /** The columns by which a query can skip partitions or clusters. */
  Set<String> pruning() {
    Set<String> names = new HashSet<>(clustering());
    for (String partitioning : List.of("timePartitioning", "rangePartitioning")) {
      json.object(partitioning).flatMap(by -> by.scalar("field")).ifPresent(names::add);
    }
    return names;
  }

  /**
   * An integer never counts as indexed, or a first load would scan it anew for each chunk's end.
   */
  TableSchema schema() {
    Set<String> indexed = pruning();
    List<Column> columns = columns();
    columns.stream()
        .filter(column -> column.type().kind().isInteger())
        .map(Column::name)
        .forEach(indexed::remove);
    return new TableSchema(columns, primaryKey(), List.of(), indexed, Jobs.number(json, "numRows"));
  }

  /** Rows that were streamed in lately show in none of these figures. */
  Optional<String> changeStamp() {
    return json.has("streamingBuffer")
        ? Optional.empty()
        : json.scalar("lastModifiedTime")
            .map(time -> time + "/" + Jobs.number(json, "numRows") + "/" + bytes());
  }

  /** Whether any of its text, or any that is added later, compares without regard to case. */
  boolean isCollated() {
    return hasDefaultCollation(json)
        || columns().stream().anyMatch(column -> column.is(Column.Trait.COLLATED));
  }

  static boolean hasDefaultCollation(Json tableOrDataset) {
    return !tableOrDataset.scalar("defaultCollation").orElse("").isEmpty();
  }

  boolean requiresPartitionFilter() {
    return json.has("requirePartitionFilter") && json.flag("requirePartitionFilter");
  }

  /** Deleting and inserting a row again would move it to today's partition. */
  boolean isPartitionedByIngestionTime() {
    return json.object("timePartitioning").filter(by -> !by.has("field")).isPresent();
  }
}
