package dev.lockstep.lake.delta;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.LocationResolver;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Gives Delta Kernel access to files without Hadoop. Kernel sees the table under a fixed URI, so
 * that special characters in the real path are never parsed as URI syntax.
 */
record KernelFiles(Path table, LocationResolver locations) implements FileIO {
  static final String ROOT = "lockstep:/table";

  Path local(String path) {
    return path.startsWith(ROOT)
        ? table.resolve(path.substring(ROOT.length()).replaceFirst("^/+", ""))
        : locations.resolve(path);
  }

  @Override
  public CloseableIterator<FileStatus> listFrom(String path) throws IOException {
    Path from = local(path);
    List<Path> entries = Storage.list(Storage.parent(from));
    if (entries.isEmpty()) {
      throw new FileNotFoundException(from.toString());
    }
    String folder = path.substring(0, path.lastIndexOf('/') + 1);
    List<FileStatus> found = new ArrayList<>();
    for (Path file : entries) {
      if (file.compareTo(from) >= 0 && Files.isRegularFile(file)) {
        found.add(status(folder + Storage.name(file), file));
      }
    }
    return Utils.toCloseableIterator(found.iterator());
  }

  @Override
  public FileStatus getFileStatus(String path) throws IOException {
    return status(path, local(path));
  }

  private static FileStatus status(String path, Path file) throws IOException {
    BasicFileAttributes attributes =
        existing(file, () -> Files.readAttributes(file, BasicFileAttributes.class));
    return FileStatus.of(path, attributes.size(), attributes.lastModifiedTime().toMillis());
  }

  /** Kernel recognises a missing file only by FileNotFoundException. */
  private static <T> T existing(Path file, Storage.Call<T> work) throws IOException {
    try {
      return work.call();
    } catch (NoSuchFileException e) {
      throw new FileNotFoundException(file.toString());
    }
  }

  @Override
  public String resolvePath(String path) {
    return path;
  }

  @Override
  public InputFile newInputFile(String path, long size) {
    return new InputFile() {
      @Override
      public long length() throws IOException {
        return getFileStatus(path).getSize();
      }

      @Override
      public String path() {
        return path;
      }

      @Override
      public SeekableInputStream newStream() throws IOException {
        return new Input(existing(local(path), () -> Files.newByteChannel(local(path))));
      }
    };
  }

  /** Only {@code _last_checkpoint} is written this way. */
  @Override
  public OutputFile newOutputFile(String path) {
    return new OutputFile() {
      @Override
      public String path() {
        return path;
      }

      @Override
      public PositionOutputStream create(boolean ifAbsent) {
        throw unused();
      }

      @Override
      public void writeAtomically(CloseableIterator<String> lines, boolean overwrite)
          throws IOException {
        String text = String.join("\n", lines.toInMemoryList()) + "\n";
        if (overwrite) {
          // Delete the old checksum file, or Hadoop (and so Spark) would reject the new file.
          Path file = local(path);
          if (Storage.isLocal(file)) {
            Storage.delete(file.resolveSibling("." + Storage.name(file) + ".crc"));
          }
          Storage.replace(file, text);
        } else if (!Storage.createIfAbsent(local(path), text)) {
          throw new FileAlreadyExistsException(path);
        }
      }
    };
  }

  @Override
  public Optional<String> getConf(String name) {
    return Optional.empty();
  }

  @Override
  public boolean mkdirs(String path) {
    throw unused();
  }

  @Override
  public boolean delete(String path) {
    throw unused();
  }

  @Override
  public void copyFileAtomically(String from, String to, boolean overwrite) {
    throw unused();
  }

  static UnsupportedOperationException unused() {
    return new UnsupportedOperationException(
        "Delta Kernel only reads the log and writes checkpoints");
  }

  private static final class Input extends SeekableInputStream {
    private final SeekableByteChannel file;
    private final DataInputStream in;

    Input(SeekableByteChannel file) {
      this.file = file;
      this.in = new DataInputStream(Channels.newInputStream(file));
    }

    @Override
    public long getPos() throws IOException {
      return file.position();
    }

    @Override
    public void seek(long position) throws IOException {
      file.position(position);
    }

    @Override
    public void readFully(byte[] bytes, int from, int length) throws IOException {
      in.readFully(bytes, from, length);
    }

    @Override
    public int read() throws IOException {
      return in.read();
    }

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
      return in.read(bytes, from, length);
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
