package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.LocationResolver;
import java.nio.file.Path;
import java.util.List;

/** The tables of one endpoint, in one format. Not thread-safe. */
public interface Warehouse extends AutoCloseable {
  /** The folder in which new tables get theirs. */
  Path root();

  /** How a message names it. */
  default String place() {
    return root().toString();
  }

  /** Gives the paths of its files. */
  LocationResolver locations();

  /** The names of the tables, in order. */
  List<String> tables();

  /**
   * The table's folder, without links, whether or not the table exists. Its side folder is beside
   * this, even if its files are at another {@link TableVersion#location}.
   */
  default Path folder(String table) {
    return Storage.real(root().resolve(table));
  }

  /** The table as it is now, whether or not it exists. */
  TableVersion load(String table);

  /** Whether the table exists and holds Lockstep's state; it need not be readable. */
  boolean hasState(String table);

  /** Refuses a table whose files belong to another warehouse. */
  default void requireOwn(String table) {}

  /**
   * Completes a commit that a killed run left half done, with the table's lock held.
   *
   * @return how many files it deleted
   */
  default long recover(String table) {
    return 0;
  }

  @Override
  default void close() {
    locations().close();
  }
}
