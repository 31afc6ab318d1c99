package dev.lockstep.lake.table;

import static java.util.stream.Collectors.joining;

import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.connector.ledger.SourceFile.Stored;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.state.StateFormat;
import dev.lockstep.text.Json;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Stores the list of loaded source files, with one line of JSON per file. */
record LedgerFile(Path path) {
  /**
   * Reads the list. If the file is missing, first calls {@code explain}, which may throw a more
   * accurate error than "damaged state".
   */
  List<SourceFile> read(Runnable explain) {
    Optional<String> text = Storage.read(path);
    if (text.isEmpty()) {
      explain.run();
    }
    String remedy = "Run \"lockstep state reset\" for this table";
    return StateFormat.parseOrReportDamage(
        () ->
            text.orElseThrow(() -> new IllegalArgumentException(path + " is missing"))
                .lines()
                .map(Json::parse)
                .map(json -> new Stored(json.text("name"), json.text("stamp"), json.text("digest")))
                .map(SourceFile::fromStored)
                .toList(),
        remedy);
  }

  void write(Collection<SourceFile> files) {
    Storage.replace(
        path,
        files.stream()
            .map(SourceFile::toStored)
            .sorted(Comparator.comparing(Stored::name))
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
