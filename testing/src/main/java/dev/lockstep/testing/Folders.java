package dev.lockstep.testing;

import static dev.lockstep.testing.Unchecked.unchecked;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** File operations that take a missing folder as empty, and make one where they need it. */
final class Folders {

  private Folders() {}

  /** The folder and everything in it, each before the folder that holds it. */
  static List<Path> below(Path folder) {
    return list(folder, Integer.MAX_VALUE);
  }

  static List<Path> subfolders(Path folder) {
    return list(folder, 1).stream()
        .filter(file -> !file.equals(folder) && Files.isDirectory(file))
        .toList();
  }

  /** Differs once a file in the folder was added, written or removed. */
  static List<String> stamp(Path folder) {
    return below(folder).stream().map(Folders::stampOf).toList();
  }

  static String stampOf(Path file) {
    return file + " " + unchecked(() -> Files.readAttributes(file, "size,lastModifiedTime"));
  }

  static Optional<String> read(Path file) {
    return Optional.of(file).filter(Files::exists).map(f -> unchecked(() -> Files.readString(f)));
  }

  static void write(Path file, String text) {
    create(file.resolveSibling(""));
    unchecked(() -> Files.writeString(file, text));
  }

  static void move(Path file, Path target) {
    create(target.resolveSibling(""));
    unchecked(() -> Files.move(file, target));
  }

  /** Archives a file or a folder, and returns the action that puts it back as it is now. */
  static Runnable backUp(Path original) {
    Path parent = original.resolveSibling("");
    String name = parent.relativize(original).toString();
    unchecked(() -> Command.run(parent, List.of("tar", "-cf", name + ".tar", name)));
    return () -> {
      delete(original);
      unchecked(() -> Command.run(parent, List.of("tar", "-xf", name + ".tar")));
    };
  }

  static void create(Path folder) {
    unchecked(() -> Files.createDirectories(folder));
  }

  static void delete(Path fileOrFolder) {
    below(fileOrFolder).forEach(file -> unchecked(() -> Files.deleteIfExists(file)));
  }

  /** As an object store has it, where a folder goes with its last file. */
  static void deleteWithEmptyParents(Path file, Path root) {
    delete(file);
    Path parent = file.resolveSibling("");
    if (!parent.equals(root) && list(parent, 1).size() <= 1) {
      deleteWithEmptyParents(parent, root);
    }
  }

  private static List<Path> list(Path folder, int depth) {
    if (!Files.exists(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(folder, depth)) {
      return files.sorted(Comparator.reverseOrder()).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
