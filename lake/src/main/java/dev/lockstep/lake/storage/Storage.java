package dev.lockstep.lake.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.FailurePoints;
import dev.lockstep.text.Errors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Operations on files, local or in an object store, whose failures name the file. */
public final class Storage {
  /** Work on a file. */
  public interface Call<T> {
    T call() throws IOException;
  }

  /** Work on a file with no result. */
  public interface Action {
    void run() throws IOException;
  }

  private Storage() {}

  private static Medium of(Path path) {
    return path.getFileSystem() instanceof Medium store ? store : LocalDisk.INSTANCE;
  }

  public static boolean isLocal(Path path) {
    return of(path) instanceof LocalDisk;
  }

  public static <T> T get(Path path, Call<T> work) {
    try {
      return FailurePoints.watched(work, path).call();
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

  public static LockstepException missing(Path file) {
    return Errors.passing(
        "The file %s is missing: it has just been replaced, or it was expired or deleted.", file);
  }

  public static Path parent(Path path) {
    return requireNonNull(path.getParent());
  }

  public static String name(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** Makes a file's folder if need be, and returns the file. */
  public static Path withFolder(Path file) {
    return of(file).withFolder(file);
  }

  /** The path without links, as far as it exists. */
  public static Path real(Path path) {
    return of(path).real(path);
  }

  /** The same path. In a store it goes on answering as it does now, as one from a listing does. */
  public static Path pinned(Path path) {
    return of(path).pinned(path);
  }

  /** The same folder, for a walk of all that is below it. A store lists that at one go. */
  public static Path surveyed(Path folder) {
    return of(folder).surveyed(folder);
  }

  /** A text that changes when a file does; empty if there is no such file. Ledgers store it. */
  public static String stamp(Path file) {
    return of(file).stamp(file);
  }

  public static long size(Path file) {
    return of(file).size(file);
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
    return inFolder(folder, entries -> entries.sorted().toList());
  }

  /** Lists no further than to the first entry that has such a name. */
  public static boolean hasAny(Path folder, Predicate<String> name) {
    return inFolder(folder, entries -> entries.map(Storage::name).anyMatch(name));
  }

  private static <T> T inFolder(Path folder, Function<Stream<Path>, T> work) {
    return get(
        folder,
        () -> {
          try (Stream<Path> entries = Files.list(folder)) {
            return work.apply(entries);
          } catch (NoSuchFileException | NotDirectoryException e) {
            return work.apply(Stream.of());
          }
        });
  }

  /** Gives a file this content in one step. Other links to the old file keep the old content. */
  public static void replace(Path file, String text) {
    of(file).replace(file, text);
  }

  /** The same, unless another run has changed it since it was read; says whether it did. */
  public static boolean replaceIf(Path file, Optional<String> expected, String text) {
    return of(file).replaceIf(file, expected, text);
  }

  /** Makes a file appear whole, unless its name is taken; says whether it did. */
  public static boolean createIfAbsent(Path file, String text) {
    return of(file).createIfAbsent(file, text);
  }

  /** The same for what a writer puts in the local file that it is given. */
  public static boolean publish(Path file, Consumer<Path> writer) {
    return of(file).publish(file, writer);
  }

  /** The same for a copy of a file, wherever that is. */
  public static boolean copyIfAbsent(Path from, Path to) {
    return of(to).copyIfAbsent(from, to);
  }

  /**
   * Makes a file that nothing names yet by way of a local one, and returns what its writer does.
   */
  public static long produce(Path file, ToLongFunction<Path> writer) {
    return of(file).produce(file, writer);
  }

  /** Deletes what a killed run was preparing in a folder, and returns how many files that was. */
  public static long discardDraft(Path folder) {
    return of(folder).discardDraft(folder);
  }

  /** Waits until a file's content, or a folder's list of names, is on the disk. */
  public static void force(Path path) {
    of(path).force(path);
  }

  /** Says whether the file was there. */
  public static boolean delete(Path file) {
    return get(file, () -> Files.deleteIfExists(file));
  }

  /** Deletes a file that a listing gave. In a store, one that was written again since stays. */
  public static void deleteIfUnchanged(Path listed) {
    of(listed).deleteIfUnchanged(listed);
  }

  /** Deletes a folder with all in it, following no link, and returns how many files that was. */
  public static long deleteTree(Path path) {
    if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      return delete(path) ? 1 : 0;
    }
    long files = list(path).stream().mapToLong(Storage::deleteTree).sum();
    delete(path);
    return files;
  }

  /** A log, each of whose parts starts with a header: whole lines, or nothing. */
  public static Log log(Path file, String header) {
    return of(file).log(file, header);
  }

  /** The lock of the table whose files are in these folders. It is not taken yet. */
  public static TableLock lock(Path file, List<Path> folders) {
    return of(file).lock(file, folders);
  }

  /**
   * Fails as transient if this run had the lock of the table that a path is in, and has lost it.
   */
  public static void confirmLock(Path path) {
    of(path).confirmLock(path);
  }

  /** The name under which a statement finds a file. An object is fetched when one runs. */
  public static Path readable(Path file) {
    return of(file).readable(file);
  }

  /** A local file with the same content, to be opened at once. */
  public static Path fetched(Path file) {
    return of(file).fetched(file);
  }

  /** Like {@link #readable}, for a statement that reads only a Parquet file's footer. */
  public static Path footer(Path file) {
    return of(file).footer(file);
  }
}
