package dev.lockstep.lake.iceberg;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;

/** One namespace of a catalog, which is not opened before it is used. Not thread-safe. */
interface IcebergCatalog {
  /** The folder in the endpoint's that stands for the namespace. */
  Path root();

  List<String> tables();

  /** Throws {@link org.apache.iceberg.exceptions.NoSuchTableException} if there is none. */
  Table load(String name);

  /** Starts the commit that makes a table. It fails if the name has been taken by then. */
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
