package dev.lockstep.testing;

import static dev.lockstep.testing.Unchecked.unchecked;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** A place in an object store, with a copy in a folder. Only what changed moves. Thread-safe. */
final class LocalCopy implements Place {
  /** An object's ETag, and what its file looked like when the two were equal. */
  private record Seen(String tag, String stamp) {}

  private final ObjectFolder objects;
  private final Path folder;
  private final Map<String, Seen> seen = new HashMap<>();

  LocalCopy(ObjectFolder objects, Path folder) {
    this.objects = objects;
    this.folder = folder;
  }

  @Override
  public Path folder() {
    return folder;
  }

  @Override
  public String location() {
    return objects.url();
  }

  @Override
  public Map<String, String> storage() {
    return objects.server().settings();
  }

  @Override
  public synchronized void pull(Predicate<String> wanted) {
    Map<String, String> tags = objects.tags();
    for (String key : List.copyOf(seen.keySet())) {
      if (!tags.containsKey(key)) {
        Folders.deleteWithEmptyParents(folder.resolve(key), folder);
        seen.remove(key);
      }
    }
    tags.forEach(
        (key, tag) -> {
          Seen before = seen.get(key);
          if (!key.endsWith("/") && (before == null || !before.tag().equals(tag))) {
            Path file = folder.resolve(key);
            Folders.create(file.resolveSibling(""));
            unchecked(() -> Files.write(file, wanted.test(key) ? objects.get(key) : Rest.EMPTY));
            seen.put(key, new Seen(tag, Folders.stampOf(file)));
          }
        });
  }

  @Override
  public synchronized void push() {
    Set<String> gone = new HashSet<>(seen.keySet());
    // Iceberg's catalog goes last, since it names the other files.
    List<Path> files =
        Folders.below(folder).stream()
            .filter(Files::isRegularFile)
            .sorted(Comparator.comparing(file -> file.endsWith(IcebergTables.CATALOG)))
            .toList();
    for (Path file : files) {
      String key = folder.relativize(file).toString();
      String stamp = Folders.stampOf(file);
      Seen before = seen.get(key);
      if (before == null || !before.stamp().equals(stamp)) {
        seen.put(key, new Seen(objects.put(key, file), stamp));
      }
      gone.remove(key);
    }
    gone.forEach(objects::delete);
    seen.keySet().removeAll(gone);
  }

  @Override
  public void close() {
    objects.close();
  }
}
