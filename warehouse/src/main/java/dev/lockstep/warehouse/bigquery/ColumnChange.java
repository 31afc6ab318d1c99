package dev.lockstep.warehouse.bigquery;

import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Changes the type or the name of a stored column.
 *
 * @param before the table before the change
 */
record ColumnChange(BigQueryCatalog catalog, TableDdl ddl, TableResource before, String name) {
  private static final Dialect DIALECT = BigQueryDialect.INSTANCE;

  /**
   * BigQuery changes a type only to a wider one of its kind. Any other change is left to the user,
   * because no transaction can hold DDL, and a table that is replaced loses its policies and the
   * rows that others write meanwhile.
   */
  void widenTo(Column column) {
    ColumnType stored = Columns.get(before.columns(), name).type();
    Kind was = stored.kind();
    Kind now = column.type().kind();
    if (was != now
        && !(was.isInteger() && now == Kind.DECIMAL)
        && !(was == Kind.DATE && now == Kind.TIMESTAMP)) {
      String text =
          was == Kind.TEXT
              ? "NULLIF(" + DIALECT.quote(name) + ", '')"
              : DIALECT.asText(DIALECT.quote(name), stored);
      String value = "CAST(" + text + " AS " + BigQueryTypes.withoutSize(column.type()) + ")";
      throw Errors.refused(
          "The column \"%s\" must change from %s to %s, which BigQuery cannot do in place. %s",
          name, stored, column.type(), byHand(column, value));
    }
    String alter =
        "ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s"
            .formatted(ddl.relation(), DIALECT.quote(name), column.type());
    alter(name, () -> catalog.engine().execute(alter));
  }

  /** No column of the primary key, the clustering or the partitioning can be dropped. */
  private String byHand(Column column, String value) {
    String run =
        "Run it while nothing else writes to the table, with an account that sees every row unmasked, and then sync again: ";
    if (!before.primaryKey().contains(name) && !before.pruning().contains(name)) {
      // An UPDATE needs a WHERE.
      List<String> steps = catalog.replacement(ddl.table(), column, value + " WHERE TRUE");
      return "The script below replaces it by a copy, which comes last and has no NOT NULL, default, description or policy tag. "
          + run
          + String.join("; ", steps);
    }
    List<Column> columns =
        before.columns().stream().map(old -> old.name().equals(name) ? column : old).toList();
    return "The statement below replaces the table by a copy that has only its rows, primary key and clustering, so add any partitioning and options to it, and restore policies and grants afterwards. "
        + run
        + "CREATE OR REPLACE TABLE %s AS SELECT * REPLACE (%s AS %s) FROM %s"
            .formatted(
                ddl.definition(columns, before.primaryKey(), before.clustering()),
                value,
                DIALECT.quote(name),
                ddl.relation());
  }

  /**
   * BigQuery alters no column of the primary key or the clustering, so they are removed meanwhile.
   * Both only speed up queries: no row is harmed if a killed run leaves the table without them.
   */
  void alter(String newName, Runnable statement) {
    if (before.hasForeignKeys()
        || !(before.primaryKey().contains(name) || before.clustering().contains(name))) {
      statement.run();
      return;
    }
    UnaryOperator<String> renamed = UnaryOperator.identity();
    setKey(List.of(), List.of());
    try {
      statement.run();
      renamed = old -> old.equals(name) ? newName : old;
    } finally {
      setKey(Sql.each(before.primaryKey(), renamed), Sql.each(before.clustering(), renamed));
    }
  }

  private void setKey(List<String> key, List<String> clustering) {
    catalog.patch(
        ddl.table(),
        new Json()
            .put(
                "tableConstraints",
                key.isEmpty() ? null : Map.of("primaryKey", Map.of("columns", key)))
            .put("clustering", clustering.isEmpty() ? null : Map.of("fields", clustering)));
  }
}
