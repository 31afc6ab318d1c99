package dev.lockstep.lake.files;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** A file of text, perhaps gzipped, in which every byte is valid in the encoding. */
record TextFile(DataFile file, Charset charset) {
  /** More than a row within the limit can take in any encoding, with what parsers read ahead. */
  static final int ROW_FENCE = 3 * FileLimits.ROW_BYTES;

  private static final Charset WESTERN = Charset.forName("windows-1252");
  private static final int BUFFER = 1 << 14;

  /** How other scripts, and stretches of UTF-8, look when they are taken for Windows-1252. */
  private static final Pattern GARBLED = Pattern.compile("[^\\x00-\\x7F]{4}|Ã[\u00A0-¿]|â€|\\x00");

  /** A byte order mark comes before the option, which may be meant for the batch's other files. */
  static TextFile of(DataFile file, FileSettings settings, FileNotes notes) {
    try {
      Charset marked = marked(file);
      Charset charset = marked != null ? marked : requireNonNullElse(settings.encoding(), UTF_8);
      TextFile text = new TextFile(file, charset);
      if (text.flaw(null) == null) {
        if (marked == null && !charset.equals(UTF_8)) {
          text.warnIfUtf8(notes);
        }
        return text;
      } else if (marked != null || settings.encoding() != null) {
        throw Errors.refused(
            "%s is not valid %s. Check the file and the option encoding.", file.path(), charset);
      }
      TextFile western = new TextFile(file, WESTERN);
      String flaw = western.flaw(GARBLED);
      if (flaw != null) {
        throw Errors.refused(
            "%s is not UTF-8 text, and read as windows-1252 it has %s. Set encoding, or save it as UTF-8.",
            file.path(), flaw);
      }
      notes.add(
          "encoding",
          file,
          file.path()
              + " is not UTF-8, so it is read as windows-1252. Set encoding to confirm or change that.");
      return western;
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** Text in another encoding is next to never valid UTF-8, unless it is all ASCII. */
  private void warnIfUtf8(FileNotes notes) throws IOException {
    if (new TextFile(file, US_ASCII).flaw(null) != null
        && new TextFile(file, UTF_8).flaw(null) == null) {
      notes.add(
          "looks like UTF-8",
          file,
          "%s looks like UTF-8, but is read as %s, as encoding says. Check its accents."
              .formatted(file.path(), charset));
    }
  }

  /** Refuses the start of a workbook. UTF-16 without a mark shows in the zero bytes of ASCII. */
  private static @Nullable Charset marked(DataFile file) throws IOException {
    String start;
    try (InputStream in = bytes(file)) {
      start = HexFormat.of().formatHex(in.readNBytes(4));
    }
    if (start.matches("504b0304|d0cf11e0|1f8b08..")) {
      throw Errors.refused(
          "%s is not text, but a workbook or a compressed file. Give it the ending of its format.",
          file.path());
    } else if (start.equals("fffe0000") || start.equals("0000feff")) {
      return Charset.forName("UTF-32");
    } else if (start.matches("fffe.*|..00..00")) {
      return UTF_16LE;
    } else if (start.matches("feff.*|00..00..")) {
      return UTF_16BE;
    }
    return start.startsWith("efbbbf") ? UTF_8 : null;
  }

  /** Describes the first thing that speaks against the encoding; null if nothing does. */
  private @Nullable String flaw(@Nullable Pattern unlikely) throws IOException {
    try (Reader in = open(UnaryOperator.identity())) {
      char[] buffer = new char[BUFFER];
      for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
        Matcher found =
            unlikely == null ? null : unlikely.matcher(CharBuffer.wrap(buffer, 0, read));
        if (found != null && found.find()) {
          return "\"" + found.group().replace("\0", "\\0") + "\"";
        }
      }
      return null;
    } catch (CharacterCodingException e) {
      return "bytes that stand for no character";
    }
  }

  /** The text after any byte order mark, with the unpacked bytes passing through a filter. */
  BufferedReader open(UnaryOperator<InputStream> filter) throws IOException {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(filter.apply(bytes(file)), charset.newDecoder()));
    try {
      in.mark(1);
      if (in.read() != '\uFEFF') {
        in.reset();
      }
      return in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** The end of the text: at least this many of its bytes, if it has them. */
  String tail(int length) {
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
      Meter packed = new Meter(raw, count -> {});
      return new Meter(
          new GZIPInputStream(packed, BUFFER),
          unpacked -> FileLimits.checkExpansion(file, packed.count(), unpacked));
    } catch (IOException e) {
      raw.close();
      throw e;
    }
  }
}
