package dev.lockstep.lake.iceberg;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;

/** Accesses one namespace of an Iceberg catalog, and connects on first use. Not thread-safe. */
interface CatalogClient {
  /** Returns the namespace's subfolder of the endpoint's folder. */
  Path root();

  List<String> tables();

  /** Loads a table, or throws {@link org.apache.iceberg.exceptions.NoSuchTableException}. */
  Table load(String name);

  /** Starts a transaction that creates a table. Its commit fails if the table exists by then. */
  Transaction create(
      String name,
      Schema schema,
      PartitionSpec spec,
      SortOrder order,
      Map<String, String> properties);

  /** Refuses a table whose files belong to another warehouse. */
  default void requireOwn(Path table) {}

  default void close() {}
}
