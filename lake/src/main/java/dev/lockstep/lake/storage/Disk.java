package dev.lockstep.lake.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.pipeline.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** File operations that survive a power cut, and whose failures name the file. */
public final class Disk {
  /** Work on a file. */
  public interface Call<T> {
    T call() throws IOException;
  }

  /** Work on a file with no result. */
  public interface Action {
    void run() throws IOException;
  }

  private static final String DRAFT = ".lockstep.tmp";

  private Disk() {}

  public static <T> T get(Path path, Call<T> work) {
    try {
      return work.call();
    } catch (IOException e) {
      throw failure(path, e);
    } catch (UncheckedIOException e) {
      throw failure(path, requireNonNull(e.getCause()));
    }
  }

  public static void run(Path path, Action work) {
    get(
        path,
        () -> {
          work.run();
          return path;
        });
  }

  public static LockstepException failure(Object path, IOException cause) {
    return new LockstepException(
        LockstepException.Kind.FAILED,
        "Cannot use "
            + path
            + " ("
            + cause
            + "). Check its permissions and the free space, and run again.",
        cause);
  }

  public static Path parent(Path path) {
    return requireNonNull(path.getParent());
  }

  public static String name(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** Makes a file's folder if need be, and returns the file. */
  public static Path withFolder(Path file) {
    Path folder = parent(file);
    if (!Files.isDirectory(folder)) {
      withFolder(folder);
      run(folder, () -> Files.createDirectories(folder));
      force(parent(folder));
    }
    return file;
  }

  /** Empty if there is no such file. */
  public static Optional<String> read(Path file) {
    return get(
        file,
        () -> {
          try {
            return Optional.of(new String(Files.readAllBytes(file), UTF_8));
          } catch (NoSuchFileException e) {
            return Optional.empty();
          }
        });
  }

  /** A folder's entries in order of name; none if it is not there. */
  public static List<Path> list(Path folder) {
    return get(
        folder,
        () -> {
          try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
          } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
          }
        });
  }

  /** Gives a file this content in one step. Other links to the old file keep the old content. */
  public static void replace(Path file, String text) {
    Path draft = draft(file, text);
    rename(draft, file);
  }

  /** Makes a file appear whole, unless its name is taken; says whether it did. */
  public static boolean createIfAbsent(Path file, String text) {
    return publishIfAbsent(draft(file, text), file);
  }

  /** Gives a finished file another name, unless that is taken; either way the old name goes. */
  public static boolean publishIfAbsent(Path draft, Path file) {
    return get(
        file,
        () -> {
          try {
            // A rename would replace a file that appeared a moment ago; making a link never does.
            Files.createLink(file, draft);
            force(parent(file));
            return true;
          } catch (FileAlreadyExistsException e) {
            return false;
          } finally {
            Files.deleteIfExists(draft);
          }
        });
  }

  /** Where the table's one writer prepares a file. */
  public static Path draftOf(Path file) {
    discardDraft(parent(withFolder(file)));
    return file.resolveSibling(DRAFT);
  }

  /** Deletes what a killed run was preparing in a folder, and returns how many files that was. */
  public static long discardDraft(Path folder) {
    return Files.isDirectory(folder) ? deleteTree(folder.resolve(DRAFT)) : 0;
  }

  private static Path draft(Path file, String text) {
    Path draft = draftOf(file);
    run(draft, () -> Files.writeString(draft, text, StandardOpenOption.CREATE_NEW));
    force(draft);
    return draft;
  }

  /** Moves a file or a folder in one step. */
  public static void rename(Path from, Path to) {
    run(to, () -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
    force(parent(to));
  }

  /** Adds a line to a log, which may lose its last lines in a power cut. */
  public static void append(Path file, String line) {
    run(
        file,
        () ->
            Files.writeString(
                withFolder(file),
                line + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND));
  }

  /** Waits until a file's content, or a folder's list of names, is on the disk. */
  public static void force(Path path) {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    } catch (IOException e) {
      // Some file systems cannot force a folder.
      if (!Files.isDirectory(path)) {
        throw failure(path, e);
      }
    }
  }

  /** Says whether the file was there. */
  public static boolean delete(Path file) {
    return get(file, () -> Files.deleteIfExists(file));
  }

  /** Deletes a folder with all in it, following no link, and returns how many files that was. */
  public static long deleteTree(Path path) {
    if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      return delete(path) ? 1 : 0;
    }
    long files = list(path).stream().mapToLong(Disk::deleteTree).sum();
    delete(path);
    return files;
  }

  /** The path without links, as far as it exists. */
  public static Path real(Path path) {
    return new Endpoint(Endpoint.FILES, path.toString(), path).realPath();
  }
}
