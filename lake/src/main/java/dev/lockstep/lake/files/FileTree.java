package dev.lockstep.lake.files;

import dev.lockstep.pipeline.Glob;
import dev.lockstep.text.Errors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds tables and their files. Names are compared with listings, never resolved as paths. */
record FileTree(Path root) {
  private static final int DEEPEST = 32;

  FileTree {
    if (!Files.exists(root)) {
      throw Errors.refused("There is no file or folder %s. Check the source's path.", root);
    }
  }

  List<String> tables() {
    Set<String> names = new TreeSet<>();
    for (DataFile entry : top()) {
      if (Files.isDirectory(entry.path())) {
        names.add(entry.name());
      } else if (entry.format() != DataFile.Format.UNKNOWN) {
        names.add(entry.table());
      }
    }
    return List.copyOf(names);
  }

  /** A table's files in order of name; absent if there is neither such a file nor such a folder. */
  Optional<List<DataFile>> files(String table) {
    if (!Files.isDirectory(root)) {
      return Optional.of(top());
    }
    List<DataFile> files = new ArrayList<>();
    if (Glob.isPattern(table) || table.contains("/")) {
      top().forEach(entry -> collect(entry, 1, files));
      files.removeIf(f -> !Glob.matches(table, f.name()) && !f.name().startsWith(table + "/"));
      return files.isEmpty() && !Glob.isPattern(table) ? Optional.empty() : Optional.of(files);
    }
    List<DataFile> entries =
        top().stream()
            .filter(
                entry ->
                    entry.name().equals(table)
                        || (entry.table().equals(table)
                            && entry.format() != DataFile.Format.UNKNOWN
                            && !Files.isDirectory(entry.path())))
            .toList();
    entries.forEach(entry -> collect(entry, 1, files));
    return entries.isEmpty() ? Optional.empty() : Optional.of(files);
  }

  private List<DataFile> top() {
    return Files.isDirectory(root)
        ? children(root, "")
        : List.of(new DataFile(root, root.getFileName().toString()));
  }

  private static void collect(DataFile entry, int depth, List<DataFile> files) {
    if (!Files.isDirectory(entry.path())) {
      files.add(entry);
      return;
    }
    if (depth > DEEPEST) {
      throw Errors.refused(
          "%s is more than %d folders deep. Look for a link that loops.", entry.path(), DEEPEST);
    }
    if (Files.exists(entry.path().resolve("_delta_log"))) {
      throw Errors.refused(
          "%s is a Delta table, whose files hold old rows too. Export it to plain Parquet first.",
          entry.path());
    }
    children(entry.path(), entry.name() + "/").forEach(child -> collect(child, depth + 1, files));
  }

  /** Without hidden files, the markers that Spark leaves, and Excel's lock files. */
  private static List<DataFile> children(Path folder, String prefix) {
    try (Stream<Path> paths = Files.list(folder)) {
      return paths
          .filter(path -> !path.getFileName().toString().matches("(?s)([._]|~\\$).*"))
          .sorted()
          .map(path -> new DataFile(path, prefix + path.getFileName()))
          .toList();
    } catch (IOException e) {
      throw new DataFile(folder, prefix).unreadable(e);
    }
  }
}
