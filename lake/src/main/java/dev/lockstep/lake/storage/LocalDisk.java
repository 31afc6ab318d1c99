package dev.lockstep.lake.storage;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.text.Digest;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * Storage on local disk, with writes that survive a power failure. It relies on the table's lock to
 * exclude other runs.
 */
public final class LocalDisk implements StorageBackend {
  static final LocalDisk INSTANCE = new LocalDisk();

  private static final String TEMP_FILE = ".lockstep.tmp";

  private LocalDisk() {}

  /** Moves a file or a folder atomically. */
  public static void rename(Path from, Path to) {
    Storage.run(to, () -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
    INSTANCE.force(Storage.parent(to));
  }

  /**
   * Creates a hard link to a file, or a copy where links are not supported. Fails if the name
   * exists.
   */
  public static void link(Path file, Path name) throws IOException {
    try {
      Files.createLink(name, file.toRealPath());
    } catch (FileAlreadyExistsException | NoSuchFileException e) {
      throw e;
    } catch (IOException | UnsupportedOperationException noLinksHere) {
      copyWhole(file, name);
    }
  }

  /**
   * Copies through a temporary file, so that a crash or a full disk leaves no partial file under
   * the name.
   */
  private static void copyWhole(Path file, Path name) throws IOException {
    Path tempFile = name.resolveSibling("." + Digest.of(Storage.name(name)) + TEMP_FILE);
    try {
      INSTANCE.force(
          Files.copy(
              file,
              tempFile,
              StandardCopyOption.COPY_ATTRIBUTES,
              StandardCopyOption.REPLACE_EXISTING));
      Files.move(tempFile, name);
    } finally {
      Files.deleteIfExists(tempFile);
    }
  }

  @Override
  public Path withFolder(Path file) {
    Path folder = Storage.parent(file);
    if (!Files.isDirectory(folder)) {
      withFolder(folder);
      Storage.run(folder, () -> Files.createDirectories(folder));
      force(Storage.parent(folder));
    }
    return file;
  }

  @Override
  public Path real(Path path) {
    return new Endpoint(Endpoint.FILES, path.toString(), path).realPath();
  }

  @Override
  public Path pinned(Path path) {
    return path;
  }

  @Override
  public Path listedRecursively(Path folder) {
    return folder;
  }

  /**
   * Includes ctime where available, because a copied file can keep its size and modification time.
   */
  @Override
  public String stamp(Path file) {
    boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
    String wanted = unix ? "unix:size,lastModifiedTime,ctime" : "size,lastModifiedTime";
    return Storage.get(
        file,
        () -> {
          try {
            return new TreeMap<>(Files.readAttributes(file, wanted)).values().toString();
          } catch (NoSuchFileException e) {
            return "";
          }
        });
  }

  @Override
  public long size(Path file) {
    return Storage.get(file, () -> Files.size(file));
  }

  @Override
  public void replace(Path file, String text) {
    rename(writeTempFile(file, writing(text)), file);
  }

  @Override
  public boolean replaceIf(Path file, Optional<String> expected, String text) {
    replace(file, text);
    return true;
  }

  @Override
  public boolean createIfAbsent(Path file, String text) {
    return publish(file, writing(text));
  }

  private static Consumer<Path> writing(String text) {
    return tempFile ->
        Storage.run(
            tempFile, () -> Files.writeString(tempFile, text, StandardOpenOption.CREATE_NEW));
  }

  @Override
  public long produce(Path file, ToLongFunction<Path> writer) {
    long result = writer.applyAsLong(file);
    force(file);
    return result;
  }

  @Override
  public boolean publish(Path file, Consumer<Path> writer) {
    Path tempFile = writeTempFile(file, writer);
    try {
      // Use a hard link, which fails if the file exists. A rename would silently replace it.
      return ifAbsent(file, () -> Files.createLink(file, tempFile));
    } finally {
      Storage.delete(tempFile);
    }
  }

  @Override
  public boolean copyIfAbsent(Path from, Path to) {
    return ifAbsent(withFolder(to), () -> link(Storage.fetched(from), to));
  }

  private boolean ifAbsent(Path file, Storage.Action create) {
    return Storage.get(
        file,
        () -> {
          try {
            create.run();
            force(Storage.parent(file));
            return true;
          } catch (FileAlreadyExistsException e) {
            return false;
          }
        });
  }

  private Path writeTempFile(Path file, Consumer<Path> writer) {
    deleteTempFile(Storage.parent(withFolder(file)));
    Path tempFile = file.resolveSibling(TEMP_FILE);
    writer.accept(tempFile);
    force(tempFile);
    return tempFile;
  }

  @Override
  public void deleteIfUnchanged(Path listed) {
    Storage.delete(listed);
  }

  @Override
  public long deleteTempFile(Path folder) {
    return Files.isDirectory(folder) ? Storage.deleteTree(folder.resolve(TEMP_FILE)) : 0;
  }

  @Override
  public void force(Path path) {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    } catch (IOException e) {
      // Some file systems cannot fsync a folder.
      if (!Files.isDirectory(path)) {
        throw Storage.failure(path, e);
      }
    }
  }

  @Override
  public AppendLog log(Path file, String header) {
    return new LocalLog(file, header);
  }

  @Override
  public TableLock lock(Path file, List<Path> folders) {
    return new LocalLock(file);
  }

  @Override
  public void confirmLock(Path path) {}

  @Override
  public Path readable(Path file) {
    return file;
  }

  @Override
  public Path fetched(Path file) {
    return file;
  }

  @Override
  public Path footer(Path file) {
    if (!Files.exists(file)) {
      throw Storage.missing(file);
    }
    return file;
  }
}
