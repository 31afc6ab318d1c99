package dev.lockstep.lake.delta;

import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Json;
import java.nio.file.Path;
import java.util.List;

/**
 * A table's state, in files that VACUUM passes over. A commit names one by the version of its
 * {@code txn} action, which checkpoints keep and every reader and writer knows; a property would
 * abort other writers' transactions, and domain metadata would lock most of them out.
 */
record StateFiles(Path table) {
  static final String APP_ID = "lockstep";

  /** The field that says which version of the table the state describes. */
  static final String TABLE_VERSION = "table_version";

  Path folder() {
    return table.resolve(TableVersion.OWN_FOLDER);
  }

  /** The file of a transaction; 0 stands for none. */
  Path of(long transaction) {
    return folder().resolve("state-" + transaction + ".json");
  }

  List<Path> all() {
    return Storage.list(folder()).stream()
        .filter(file -> Storage.name(file).matches("state-\\d+\\.json"))
        .toList();
  }

  /** Returns how many it deleted. */
  long keepOnly(Path current) {
    return all().stream().filter(file -> !file.equals(current)).filter(Storage::delete).count();
  }

  static String stamped(String state, long tableVersion) {
    return Json.parse(state).put(TABLE_VERSION, tableVersion).toString();
  }
}
