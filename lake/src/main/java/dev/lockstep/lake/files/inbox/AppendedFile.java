package dev.lockstep.lake.files.inbox;

import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.storage.ScratchFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A text file that was appended to: it starts with all the bytes of a file that was loaded. */
public record AppendedFile(DataFile file, SourceFile before) {
  /** Whether rows can be added to a file of this format without changing its first bytes. */
  public static boolean isPossible(DataFile file) {
    return !file.isGzipped()
        && (file.format() == DataFile.Format.CSV
            || file.format() == DataFile.Format.JSON
            || file.isTxt());
  }

  private static long size(SourceFile entry) {
    return FileStamps.size(entry.stamp());
  }

  /**
   * Whether the appended bytes continue the last loaded line, which means that row was incomplete.
   */
  boolean continuesLine() {
    try (RandomAccessFile content = new RandomAccessFile(file.local().toFile(), "r")) {
      return size(before) > 0
          && !isLineEnd(content, size(before) - 1, -1)
          && !isLineEnd(content, size(before), 1);
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** In UTF-16, a zero byte stands on one side of a line end. */
  private static boolean isLineEnd(RandomAccessFile content, long position, int direction)
      throws IOException {
    content.seek(position);
    int found = content.read();
    if (found == 0) {
      content.seek(Math.max(0, position + direction));
      found = content.read();
    }
    return found == '\n' || found == '\r';
  }

  /** A temporary copy of the file as it was when it was loaded. */
  public DataFile earlierContent(ScratchFiles scratch) {
    try {
      Path copy = scratch.create();
      try (FileChannel in = FileChannel.open(file.local());
          FileChannel out = FileChannel.open(copy, StandardOpenOption.WRITE)) {
        long copied = 1;
        while (copied > 0) {
          copied = in.transferTo(out.position(), size(before) - out.position(), out);
        }
      }
      return new DataFile(copy, file.name());
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }
}
