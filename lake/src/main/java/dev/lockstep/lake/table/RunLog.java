package dev.lockstep.lake.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.SyncResult;
import dev.lockstep.lake.format.SideFolder;
import dev.lockstep.lake.storage.Disk;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Json;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table's past runs, a line of JSON for each. A sync only appends to it. */
record RunLog(Path file) {
  static RunLog of(SideFolder side) {
    return new RunLog(side.resolve("runs.jsonl"));
  }

  /** Starts on a line of its own, in case a kill cut the last one short. */
  void add(SyncResult run) {
    Disk.append(
        file,
        (endsMidLine() ? "\n" : "")
            + RunRecord.toJson(run).put("format_version", TableState.FORMAT_VERSION));
  }

  private boolean endsMidLine() {
    return Files.exists(file)
        && Disk.get(
            file,
            () -> {
              try (RandomAccessFile log = new RandomAccessFile(file.toFile(), "r")) {
                log.seek(Math.max(0, log.length() - 1));
                return log.length() > 0 && log.read() != '\n';
              }
            });
  }

  /** Newest first. A run that was logged twice counts as it was logged last. */
  List<SyncResult> newest(int limit, @Nullable SyncResult committed) {
    Map<String, SyncResult> runs = new LinkedHashMap<>();
    if (Files.exists(file)) {
      Disk.run(
          file,
          () -> {
            try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
              lines
                  .lines()
                  .flatMap(line -> parse(line).stream())
                  .forEach(
                      run -> {
                        runs.put(run.runId(), run);
                        if (runs.size() > limit) {
                          runs.remove(runs.keySet().iterator().next());
                        }
                      });
            }
          });
    }
    if (committed != null) {
      runs.putIfAbsent(committed.runId(), committed);
    }
    return runs.values().stream()
        .sorted(Comparator.comparing(SyncResult::startedAt).reversed())
        .limit(limit)
        .toList();
  }

  /** Empty for a line that a kill cut short. */
  private static Optional<SyncResult> parse(String line) {
    try {
      Json json = Json.parse(line);
      TableState.checkFormat(json.number("format_version"));
      return Optional.of(RunRecord.fromJson(json));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
