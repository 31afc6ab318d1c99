package dev.lockstep.warehouse.bigquery;

import dev.lockstep.connector.TableLayout;
import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import dev.lockstep.warehouse.WarehouseCatalog;
import java.util.List;

/**
 * The statements that create a table which must stay.
 *
 * @param wouldExpire whether the dataset has a default lifetime. That counts from a table's
 *     creation, however often it is written, and only a time of the table's own overrides it.
 */
record TableDdl(WarehouseCatalog catalog, String table, boolean wouldExpire) {
  private static final Dialect DIALECT = BigQueryDialect.INSTANCE;
  private static final int MOST_KEY_COLUMNS = 16;
  private static final int MOST_CLUSTER_COLUMNS = 4;

  static String expiringIn(int days) {
    return " OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL %s DAY))"
        .formatted(days);
  }

  private String options() {
    return wouldExpire ? expiringIn(100 * 365) : "";
  }

  String relation() {
    return catalog.relation(table);
  }

  String createAs(String query) {
    return "CREATE TABLE " + relation() + options() + " AS " + query;
  }

  String create(List<Column> columns, TableLayout layout) {
    List<String> key = layout.key();
    return "CREATE TABLE " + definition(columns, key, key.isEmpty() ? layout.order() : key);
  }

  /** Returns what follows CREATE TABLE. A key that BigQuery cannot declare is left out. */
  String definition(List<Column> columns, List<String> key, List<String> order) {
    List<String> parts =
        Sql.each(
            columns,
            column ->
                catalog.definition(column) + (key.contains(column.name()) ? " NOT NULL" : ""));
    List<String> sortable =
        columns.stream().filter(TableDdl::isSortable).map(Column::name).toList();
    if (!key.isEmpty() && key.size() <= MOST_KEY_COLUMNS && sortable.containsAll(key)) {
      parts.add("PRIMARY KEY (" + Sql.list(key, DIALECT::quote) + ") NOT ENFORCED");
    }
    List<String> clustering =
        order.stream().filter(sortable::contains).limit(MOST_CLUSTER_COLUMNS).toList();
    String clusterBy =
        clustering.isEmpty() ? "" : " CLUSTER BY " + Sql.list(clustering, DIALECT::quote);
    return relation() + " (" + String.join(", ", parts) + ")" + clusterBy + options();
  }

  private static boolean isSortable(Column column) {
    return column.type().kind().hasTotalOrder() || column.type().kind() == Kind.BOOLEAN;
  }
}
