package dev.lockstep.spark;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.spark.functions.SparkFunctions;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A Spark catalog of one session's private Iceberg table copies. It also provides Iceberg's
 * partition transforms as functions. Thread-safe.
 */
public final class IcebergCopyCatalog implements TableCatalog, FunctionCatalog {
  static final String NAME = "_lockstep_iceberg";

  private final Map<String, org.apache.iceberg.Table> tables = new ConcurrentHashMap<>();

  /** Registers a table, and returns the name to use for it in SQL. */
  synchronized String add(org.apache.iceberg.Table table) {
    String name = "copy" + tables.size();
    tables.put(name, table);
    return NAME + "." + name;
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    return tables.keySet().stream()
        .map(name -> Identifier.of(namespace, name))
        .toArray(Identifier[]::new);
  }

  @Override
  public Table loadTable(Identifier name) throws NoSuchTableException {
    org.apache.iceberg.Table table = tables.get(name.name());
    if (table == null) {
      throw new NoSuchTableException(name);
    }
    return new org.apache.iceberg.spark.source.SparkTable(table);
  }

  @Override
  public Table alterTable(Identifier name, TableChange... changes) {
    throw new UnsupportedOperationException("Lockstep alters the table itself");
  }

  @Override
  public boolean dropTable(Identifier name) {
    return tables.remove(name.name()) != null;
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw new UnsupportedOperationException("A copy keeps its name");
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return SparkFunctions.list().stream()
        .map(name -> Identifier.of(namespace, name))
        .toArray(Identifier[]::new);
  }

  @Override
  public UnboundFunction loadFunction(Identifier name) throws NoSuchFunctionException {
    UnboundFunction function = SparkFunctions.load(name.name());
    if (function == null) {
      throw new NoSuchFunctionException(name);
    }
    return function;
  }
}
