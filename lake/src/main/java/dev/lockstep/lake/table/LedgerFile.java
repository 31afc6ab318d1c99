package dev.lockstep.lake.table;

import static java.util.stream.Collectors.joining;

import dev.lockstep.connector.SourceFile;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Json;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A ledger of loaded files, as a line of JSON for each. */
record LedgerFile(Path path) {
  /** Before a missing file counts as damage, {@code explain} may throw a better reason. */
  Map<String, SourceFile> read(Runnable explain) {
    Optional<String> text = Storage.read(path);
    if (text.isEmpty()) {
      explain.run();
    }
    String remedy = "Run \"lockstep state reset\" for this table";
    return TableState.unlessDamaged(
        () -> {
          Map<String, SourceFile> files = new HashMap<>();
          text.orElseThrow(() -> new IllegalArgumentException(path + " is missing"))
              .lines()
              .map(Json::parse)
              .forEach(
                  json ->
                      files.put(
                          json.text("name"),
                          new SourceFile(
                              json.text("name"), json.text("stamp"), json.text("digest"))));
          return files;
        },
        remedy);
  }

  void write(Collection<SourceFile> files) {
    Storage.replace(
        path,
        files.stream()
            .map(
                file ->
                    new Json()
                            .put("name", file.name())
                            .put("stamp", file.stamp())
                            .put("digest", file.digest())
                        + "\n")
            .collect(joining()));
  }
}
