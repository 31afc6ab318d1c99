package dev.lockstep.lake.delta;

import dev.lockstep.lake.format.SideFolder;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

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

  /**
   * Finds the last transaction without the log: its state has the same commit id as the copy beside
   * the table, which is made only after a commit. Returns 0 if there is none.
   */
  long lastCopied(String incarnation) {
    Path copy = SideFolder.of(table).stateCopy();
    return TableState.unlessDamaged(
        () -> {
          Optional<String> id = Storage.read(copy).map(text -> Json.parse(text).text("id"));
          for (Path file : id.isEmpty() ? List.<Path>of() : all()) {
            if (Storage.read(file)
                .map(Json::parse)
                .filter(record -> describes(record, id.get(), incarnation))
                .isPresent()) {
              return Long.parseLong(Storage.name(file).replaceAll("\\D", ""));
            }
          }
          return 0L;
        },
        "Delete " + copy);
  }

  private static boolean describes(Json record, String id, String incarnation) {
    return id.equals(record.textOrNull("id"))
        && record
            .object("state")
            .map(TableState::fromJson)
            .map(TableState::mark)
            .filter(mark -> mark.incarnation().equals(incarnation))
            .isPresent();
  }

  /** Returns how many it deleted. */
  long keepOnly(Path current) {
    return all().stream().filter(file -> !file.equals(current)).filter(Storage::delete).count();
  }

  static String stamped(String state, long tableVersion) {
    return Json.parse(state).put(TABLE_VERSION, tableVersion).toString();
  }
}
