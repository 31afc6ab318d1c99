package dev.lockstep.lake.iceberg;

import dev.lockstep.lake.storage.Disk;
import dev.lockstep.lake.storage.PathText;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * The library's access to local files, in place of Hadoop's. A file is durable once it is closed.
 */
final class LocalFileIo implements FileIO {
  private transient volatile UnaryOperator<Path> expect = Disk::withFolder;

  /** Makes the files that are created from now on known to a commit's journal. */
  void reportTo(UnaryOperator<Path> journal) {
    expect = journal;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Input(
        location, org.apache.iceberg.Files.localInput(PathText.local(location).toFile()));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new OutputFile() {
      @Override
      public PositionOutputStream create() {
        return new Output(expect.apply(PathText.local(location)));
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        return create();
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public InputFile toInputFile() {
        return newInputFile(location);
      }
    };
  }

  @Override
  public void deleteFile(String location) {
    Disk.delete(PathText.local(location));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  /** Keeps the location as the metadata spells it. */
  private record Input(@Override String location, InputFile file) implements InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return file.newStream();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  private static final class Output extends PositionOutputStream {
    private final Path file;
    private final OutputStream out;
    private long position;
    private boolean closed;

    Output(Path file) {
      this.file = file;
      this.out =
          new BufferedOutputStream(
              Disk.get(file, () -> Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)));
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      out.write(bytes, from, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        out.close();
        Disk.force(file);
        Disk.force(Disk.parent(file));
      }
    }
  }
}
