package dev.lockstep.spark;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.LakeSchema;
import dev.lockstep.lake.merge.RequiredFields;
import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.lake.table.ExternalEngineTable;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import java.util.List;

/**
 * Checks the rows that are about to be written for values that the table cannot store faithfully.
 */
record WriteValidator(SparkEngine engine, ExternalEngineTable table, List<Column> columns) {
  void check(String rows) {
    Dialect dialect = engine.dialect();
    LakeSchema schema = table.pendingCommit().schema();
    // Only top-level fields are checked. Spark itself rejects a NULL in a required nested field.
    List<Field> outer =
        schema.fields().stream()
            .map(field -> Field.plain(field.name(), field.plainType()).required(field.required()))
            .toList();
    new RequiredFields(engine, outer, table.order()).check(rows);
    for (Column column : columns) {
      if (schema.omitted().contains(column.name())) {
        for (Row row :
            engine.query(
                "SELECT %s FROM (SELECT DISTINCT %s AS value FROM %s AS arriving) WHERE value IS NOT NULL"
                    .formatted(dialect.asText("value"), dialect.quote(column), rows))) {
          validatePartitionValue(schema.field(column.name()), row.text(0));
        }
      }
    }
    warnOfInfinity(rows);
  }

  private void validatePartitionValue(Field column, String value) {
    table.pendingCommit().validatePartition(column, value);
    if (value.equals(PathEncoding.NULL)) {
      throw Errors.refused(
          "The partition column \"%s\" holds \"%s\", which Spark would write as NULL. Run"
              + " lockstep without Spark for this table.",
          column.name(), Words.value(value));
    }
  }

  private void warnOfInfinity(String rows) {
    Dialect dialect = engine.dialect();
    List<Column> temporalColumns =
        columns.stream().filter(column -> column.type().kind().isDateOrTimestamp()).toList();
    if (temporalColumns.isEmpty()) {
      return;
    }
    Row found =
        engine
            .query(
                "SELECT %s FROM %s AS arriving"
                    .formatted(
                        Sql.list(
                            temporalColumns,
                            column ->
                                dialect.concat(
                                    Sql.each(
                                        List.of("min", "max"),
                                        end ->
                                            dialect.asText(
                                                end + "(" + dialect.quote(column) + ")")))),
                        rows))
            .get(0);
    for (int i = 0; i < temporalColumns.size(); i++) {
      if (String.valueOf(found.textOrNull(i)).contains("infinity")) {
        table.warnOfInfinity(temporalColumns.get(i).name());
      }
    }
  }
}
