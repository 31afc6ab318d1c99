package dev.lockstep.lake.delta;

import dev.lockstep.lake.storage.Disk;
import dev.lockstep.lake.storage.PathText;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Delta Kernel's access to local files, in place of Hadoop's. Kernel knows the table by a fixed
 * name, so that no sign in its real path is taken for a part of a URI.
 */
record KernelFiles(Path table) implements FileIO {
  static final String ROOT = "lockstep:/table";

  Path local(String path) {
    return path.startsWith(ROOT)
        ? table.resolve(path.substring(ROOT.length()).replaceFirst("^/+", ""))
        : PathText.local(path);
  }

  @Override
  public CloseableIterator<FileStatus> listFrom(String path) throws IOException {
    Path from = local(path);
    if (!Files.isDirectory(Disk.parent(from))) {
      throw new FileNotFoundException(from.toString());
    }
    String folder = path.substring(0, path.lastIndexOf('/') + 1);
    List<FileStatus> found = new ArrayList<>();
    for (Path file : Disk.list(Disk.parent(from))) {
      if (file.compareTo(from) >= 0 && Files.isRegularFile(file)) {
        found.add(getFileStatus(folder + Disk.name(file)));
      }
    }
    return Utils.toCloseableIterator(found.iterator());
  }

  @Override
  public FileStatus getFileStatus(String path) throws IOException {
    Path file = existing(path);
    return FileStatus.of(path, Files.size(file), Files.getLastModifiedTime(file).toMillis());
  }

  /** Kernel knows a missing file by this exception only. */
  private Path existing(String path) throws FileNotFoundException {
    if (!Files.exists(local(path))) {
      throw new FileNotFoundException(local(path).toString());
    }
    return local(path);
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
        return Files.size(existing(path));
      }

      @Override
      public String path() {
        return path;
      }

      @Override
      public SeekableInputStream newStream() throws IOException {
        return new Input(new RandomAccessFile(local(path).toFile(), "r"));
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
          Disk.replace(local(path), text);
        } else if (!Disk.createIfAbsent(local(path), text)) {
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
    private final RandomAccessFile file;

    Input(RandomAccessFile file) {
      this.file = file;
    }

    @Override
    public long getPos() throws IOException {
      return file.getFilePointer();
    }

    @Override
    public void seek(long position) throws IOException {
      file.seek(position);
    }

    @Override
    public void readFully(byte[] bytes, int from, int length) throws IOException {
      file.readFully(bytes, from, length);
    }

    @Override
    public int read() throws IOException {
      return file.read();
    }

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
      return file.read(bytes, from, length);
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
