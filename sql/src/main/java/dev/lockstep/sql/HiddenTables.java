package dev.lockstep.sql;

import dev.lockstep.engine.Capabilities;
import dev.lockstep.text.Digest;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names the tables in which one destination table's rows wait to be published: that of a first
 * load, and the pending table that a merge fills where DDL is not transactional.
 *
 * <p>Under a lock each has a fixed name. Without one, a run that is about to lose the race could
 * drop and recreate the winner's table, and no rollback would undo that. So each table gets a new
 * name, and a run drops the others only after it has committed. Not thread-safe.
 */
final class HiddenTables {
  private final WritableCatalog catalog;
  private final String prefix;
  private final boolean hasFixedNames;
  private @Nullable String load;

  HiddenTables(WritableCatalog catalog, String digest) {
    Capabilities capabilities = catalog.engine().capabilities();
    this.catalog = catalog;
    this.prefix = "_lockstep_load_" + digest;
    this.hasFixedNames =
        capabilities.locking() == Capabilities.Locking.CONNECTION
            || capabilities.hasTransactionalDdl();
  }

  boolean hasFixedNames() {
    return hasFixedNames;
  }

  /**
   * Returns the name of the first load's table, which need not exist. If a killed run has left a
   * second one, neither is used, and the load starts again.
   */
  String load() {
    if (load != null) {
      return load;
    }
    List<String> found = hasFixedNames ? List.of() : startingWith(prefix + "_rows_");
    load = found.size() == 1 ? found.get(0) : newLoad();
    return load;
  }

  /** Chooses the name for a first load that starts now. */
  String newLoad() {
    load = hasFixedNames ? prefix : unique("_rows_");
    return load;
  }

  /** Chooses the name for a pending table. It differs from the load's, which may be its input. */
  String newPending() {
    return hasFixedNames ? prefix + "_new" : unique("_new_");
  }

  private String unique(String kind) {
    return prefix + kind + Digest.of(UUID.randomUUID().toString());
  }

  /** Returns the names of those that exist. */
  List<String> existing() {
    return hasFixedNames
        ? Stream.of(load(), newPending()).filter(catalog::exists).toList()
        : startingWith(prefix);
  }

  private List<String> startingWith(String start) {
    return catalog.tables().stream().filter(table -> table.startsWith(start)).toList();
  }
}
