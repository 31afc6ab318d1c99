package dev.lockstep.lake.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.lake.storage.PathText;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.Locations;
import dev.lockstep.text.Json;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** The files in a table's {@code _delta_log}. */
record DeltaLog(Path table, Locations locations) {
  Path folder() {
    return table.resolve("_delta_log");
  }

  Path commit(long version) {
    String digits = Long.toString(version);
    return folder().resolve("0".repeat(20 - digits.length()) + digits + ".json");
  }

  /** Commits, checkpoints, checksums and the like, in order of version. */
  List<Path> versioned() {
    return Storage.list(folder()).stream().filter(file -> isVersioned(Storage.name(file))).toList();
  }

  private static boolean isVersioned(String name) {
    return name.length() > 21 && name.charAt(20) == '.' && name.startsWith("0");
  }

  static long version(Path versioned) {
    return Long.parseLong(Storage.name(versioned).substring(0, 20));
  }

  boolean exists() {
    return Storage.hasAny(folder(), DeltaLog::isVersioned);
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
    return Storage.get(
        file,
        () -> {
          try (BufferedReader reader =
              new BufferedReader(
                  new InputStreamReader(Files.newInputStream(file), UTF_8.newDecoder()))) {
            return reader
                .lines()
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
        ? locations.resolve(path)
        : table.resolve(path);
  }
}
