package dev.lockstep.lake.delta;

import dev.lockstep.lake.storage.Disk;
import dev.lockstep.lake.storage.PathText;
import dev.lockstep.text.Json;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The files in a table's {@code _delta_log}. */
record DeltaLog(Path table) {
  Path folder() {
    return table.resolve("_delta_log");
  }

  Path commit(long version) {
    String digits = Long.toString(version);
    return folder().resolve("0".repeat(20 - digits.length()) + digits + ".json");
  }

  /** Commits, checkpoints, checksums and the like, in order of version. */
  List<Path> versioned() {
    return Disk.list(folder()).stream().filter(file -> isVersioned(Disk.name(file))).toList();
  }

  private static boolean isVersioned(String name) {
    return name.length() > 21 && name.charAt(20) == '.' && name.startsWith("0");
  }

  static long version(Path versioned) {
    return Long.parseLong(Disk.name(versioned).substring(0, 20));
  }

  boolean exists() {
    return !versioned().isEmpty();
  }

  /** A commit's actions of one kind; none if the commit is no longer in the log. */
  List<Json> actions(long version, String kind) {
    return actions(version, kind, Long.MAX_VALUE);
  }

  /** What a commit says of itself; empty if it says nothing. */
  Json info(long version) {
    return actions(version, "commitInfo", 1).stream().findFirst().orElseGet(Json::new);
  }

  private List<Json> actions(long version, String kind, long most) {
    Path file = commit(version);
    return Disk.get(
        file,
        () -> {
          try (Stream<String> lines = Files.lines(file)) {
            return lines
                .filter(line -> line.contains('"' + kind + '"'))
                .flatMap(line -> Json.parse(line).object(kind).stream())
                .limit(most)
                .toList();
          } catch (NoSuchFileException e) {
            return List.of();
          }
        });
  }

  /** The file that an action's path, a URI, names. */
  Path resolve(String uri) {
    String path = PathText.unescape(uri);
    return uri.matches("(?s)(file:|[a-zA-Z][a-zA-Z0-9+.-]+:/).*")
        ? PathText.local(path)
        : table.resolve(path);
  }
}
