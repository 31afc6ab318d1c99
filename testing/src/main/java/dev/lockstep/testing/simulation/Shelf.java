package dev.lockstep.testing.simulation;

import dev.lockstep.testing.ObjectFolder;
import dev.lockstep.testing.Unchecked;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A folder on local disk or in a store, handled without Lockstep. Names are relative to it. */
interface Shelf {
  /** A folder on local disk. */
  record Local(Path folder) implements Shelf {
    @Override
    public String url() {
      return folder.toString();
    }

    @Override
    public void put(String name, String text) {
      Path file = folder.resolve(name);
      Unchecked.unchecked(() -> Files.createDirectories(file.resolveSibling("")));
      Unchecked.unchecked(() -> Files.writeString(file, text));
    }

    @Override
    public String text(String name) {
      return Unchecked.unchecked(() -> Files.readString(folder.resolve(name)));
    }

    @Override
    public List<String> list() {
      try (Stream<Path> paths = Files.walk(folder)) {
        return paths
            .filter(Files::isRegularFile)
            .map(file -> folder.relativize(file).toString())
            .sorted()
            .toList();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** A prefix in a store. */
  record Remote(ObjectFolder objects) implements Shelf {
    @Override
    public String url() {
      return objects.url();
    }

    @Override
    public void put(String name, String text) {
      objects.put(name, text);
    }

    @Override
    public String text(String name) {
      return objects.text(name);
    }

    @Override
    public List<String> list() {
      return objects.list().stream().filter(key -> !key.endsWith("/")).toList();
    }
  }

  String url();

  void put(String name, String text);

  String text(String name);

  /** All files, at any depth. */
  List<String> list();

  default List<String> matching(String pattern) {
    return list().stream().filter(Pattern.compile(pattern).asMatchPredicate()).toList();
  }
}
