package dev.lockstep.lake.files.rows;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file of text, perhaps gzipped. Its encoding is never guessed: a byte order mark or the option
 * gives it, and it is UTF-8 otherwise. Reading an invalid byte refuses the file.
 */
public record TextFile(DataFile file, Charset charset) {
  /**
   * More bytes than a row within the limit needs in any encoding, including a parser's read-ahead.
   */
  public static final int MAX_BYTES_PER_ROW = 3 * FileLimits.ROW_BYTES;

  private static final int BUFFER = 1 << 14;

  /** Stands for bytes that are not valid. Unicode reserves it, so text does not hold it. */
  private static final char INVALID = 0xFFFF;

  /**
   * Looks at the start of a file. A byte order mark overrides the encoding option, which may be
   * meant for the batch's other files.
   */
  public static TextFile of(DataFile file, FileSettings settings) {
    try {
      return new TextFile(file, charset(file, settings.encoding()));
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** Refuses a file whose first bytes are not text. */
  private static Charset charset(DataFile file, @Nullable Charset given) throws IOException {
    String start;
    try (InputStream in = bytes(file)) {
      start = HexFormat.of().formatHex(in.readNBytes(4));
    }
    if (start.matches("504b0304|d0cf11e0|1f8b08..")) {
      throw Errors.refused(
          "%s is not text, but a workbook or a compressed file. Give it the extension of its format.",
          file.path());
    } else if (start.equals("fffe0000") || start.equals("0000feff")) {
      return Charset.forName("UTF-32");
    } else if (start.matches("(fffe|feff).*")) {
      return start.startsWith("fffe") ? UTF_16LE : UTF_16BE;
    }
    Charset charset = given == null || start.startsWith("efbbbf") ? UTF_8 : given;
    if (start.matches("(..)*00.*") && !charset.name().matches(".*UTF-(16|32).*")) {
      throw Errors.refused(
          "%s has zero bytes, so it is not %s text. Set encoding to the file's own, such as UTF-16LE.",
          file.location(1), charset);
    }
    return charset;
  }

  private long firstInvalidLine() throws IOException {
    CharsetDecoder marking =
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(String.valueOf(INVALID));
    try (LineNumberReader in = new LineNumberReader(new InputStreamReader(bytes(file), marking))) {
      int next = in.read();
      while (next >= 0 && next != INVALID) {
        next = in.read();
      }
      return in.getLineNumber() + 1L;
    }
  }

  /** The text after any byte order mark, with the unpacked bytes passing through a filter. */
  public BufferedReader open(UnaryOperator<InputStream> filter) throws IOException {
    BufferedReader in = new BufferedReader(new StrictReader(filter.apply(bytes(file))));
    try {
      in.mark(1);
      if (in.read() != '\uFEFF') {
        in.reset();
      }
      return in;
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
  }

  private final class StrictReader extends InputStreamReader {
    StrictReader(InputStream in) {
      super(in, charset.newDecoder());
    }

    @Override
    public int read(char[] into, int from, int length) throws IOException {
      try {
        return super.read(into, from, length);
      } catch (CharacterCodingException e) {
        throw Errors.refused(
            "%s is not valid %s. Set encoding to the file's own; for CSV that Excel saved in Western Europe or the Americas, that is windows-1252.",
            file.location(firstInvalidLine()), charset);
      }
    }
  }

  /** The end of the text: at least this many of its bytes, if it has them. */
  public String tail(int length) {
    try (InputStream in = bytes(file)) {
      if (!file.isGzipped()) {
        in.skipNBytes(Math.max(0, Storage.size(file.path()) - length));
      }
      byte[] before = new byte[0];
      byte[] last = in.readNBytes(length);
      while (last.length == length) {
        before = last;
        last = in.readNBytes(length);
      }
      return new String(
          ByteBuffer.allocate(before.length + last.length).put(before).put(last).array(), charset);
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  private static InputStream bytes(DataFile file) throws IOException {
    InputStream raw = Files.newInputStream(file.local());
    if (!file.isGzipped()) {
      return raw;
    }
    try {
      CountingInputStream packed = new CountingInputStream(raw, count -> {});
      return new CountingInputStream(
          new GZIPInputStream(packed, BUFFER),
          unpacked -> FileLimits.checkExpansion(file, packed.count(), unpacked));
    } catch (IOException e) {
      raw.close();
      throw e;
    }
  }
}
