package dev.lockstep.lake.files.xlsx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/**
 * A workbook's shared strings, parsed only as far as needed. The first ones stay in memory, and the
 * rest spill to a temporary file. Not thread-safe.
 */
final class SharedStrings implements AutoCloseable {
  private static final long MEMORY = 16_000_000;
  private static final int OVERHEAD = 50;

  private final DataFile file;
  private final @Nullable XmlPart part;
  private final List<String> held = new ArrayList<>();
  private long heldBytes;
  private @Nullable FileChannel spill;
  private long[] starts = new long[2];
  private int spilled;

  SharedStrings(DataFile file, @Nullable XmlPart part) {
    this.file = file;
    this.part = part;
  }

  String get(int index) throws IOException, XMLStreamException {
    if (index >= FileLimits.SHARED_STRINGS) {
      throw Errors.refused(
          "%s has over %s distinct texts, the limit. Split it, or save it as CSV.",
          file.path(), Words.number(FileLimits.SHARED_STRINGS));
    }
    while (index < 0 || index >= held.size() + spilled) {
      if (index < 0 || part == null || !part.find("si", "sst")) {
        throw new IOException("a cell refers to a text that it lacks");
      }
      part.startRow(0);
      add(part.richText());
    }
    if (index < held.size()) {
      return held.get(index);
    }
    long start = starts[index - held.size()];
    ByteBuffer bytes = ByteBuffer.allocate((int) (starts[index - held.size() + 1] - start));
    while (bytes.hasRemaining()) {
      if (requireNonNull(spill).read(bytes, start + bytes.position()) < 0) {
        throw new EOFException();
      }
    }
    return new String(bytes.array(), UTF_8);
  }

  private void add(String text) throws IOException {
    if (heldBytes < MEMORY) {
      held.add(text);
      heldBytes += OVERHEAD + text.length();
      return;
    }
    if (spill == null) {
      spill =
          FileChannel.open(
              Files.createTempFile("lockstep-texts-", ""),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    }
    ByteBuffer bytes = UTF_8.newEncoder().encode(CharBuffer.wrap(text));
    if (spilled + 1 == starts.length) {
      starts = Arrays.copyOf(starts, starts.length + starts.length / 2);
    }
    starts[spilled + 1] = starts[spilled] + bytes.remaining();
    spilled++;
    while (bytes.hasRemaining()) {
      spill.write(bytes);
    }
  }

  @Override
  public void close() throws IOException {
    if (spill != null) {
      spill.close();
    }
  }
}
