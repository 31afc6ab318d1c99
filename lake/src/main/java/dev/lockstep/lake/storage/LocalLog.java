package dev.lockstep.lake.storage;

import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.List;

/** A log in one local file, which may lose its last lines in a power cut. */
record LocalLog(Path file, String header) implements AppendLog {
  /** Starts a new line first if a killed run left the last line incomplete. */
  @Override
  public void append(String line) {
    String lead = !Files.exists(file) ? header : endsMidLine() ? "\n" : "";
    Storage.run(
        file,
        () ->
            Files.writeString(
                Storage.withFolder(file),
                lead + line + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND));
  }

  private boolean endsMidLine() {
    return Storage.get(
        file,
        () -> {
          try (RandomAccessFile log = new RandomAccessFile(file.toFile(), "r")) {
            log.seek(Math.max(0, log.length() - 1));
            return log.length() > 0 && log.read() != '\n';
          }
        });
  }

  @Override
  public Iterator<Path> parts() {
    return List.of(file).iterator();
  }

  @Override
  public void delete() {
    Storage.delete(file);
  }
}
