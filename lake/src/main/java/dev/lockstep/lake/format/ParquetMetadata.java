package dev.lockstep.lake.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/** Reads and writes the metadata at the end of a Parquet file, without DuckDB. */
final class ParquetMetadata {
  static final String MAGIC = "PAR1";

  private static final String ENCRYPTED_MAGIC = "PARE";

  /** A file ends with the length of its metadata and the magic bytes. */
  private static final int ENDING = Integer.BYTES + MAGIC.length();

  private ParquetMetadata() {}

  /**
   * Reads the metadata, and throws if the file is truncated or encrypted.
   *
   * @param local the file, or a local copy of at least its footer
   * @param file the path to show in error messages
   */
  static FileMetaData read(Path local, Path file) {
    byte[] bytes = Storage.get(file, () -> bytes(local, file));
    FileMetaData metadata;
    try {
      metadata = Util.readFileMetaData(new ByteArrayInputStream(bytes));
    } catch (IOException e) {
      throw incomplete(file);
    }
    if (metadata.isSetEncryption_algorithm()) {
      throw encrypted(file);
    }
    return metadata;
  }

  private static byte[] bytes(Path local, Path file) throws IOException {
    try (FileChannel in = FileChannel.open(local)) {
      long end = in.size() - ENDING;
      ByteBuffer ending = ByteBuffer.allocate(ENDING).order(ByteOrder.LITTLE_ENDIAN);
      fill(in, Math.max(0, end), ending);
      String magic = new String(ending.array(), Integer.BYTES, MAGIC.length(), US_ASCII);
      int length = ending.getInt(0);
      if (magic.equals(ENCRYPTED_MAGIC)) {
        throw encrypted(file);
      } else if (!magic.equals(MAGIC) || length < 0 || length > end) {
        throw incomplete(file);
      }
      return fill(in, end - length, ByteBuffer.allocate(length)).array();
    } catch (NoSuchFileException e) {
      throw Storage.missing(file);
    }
  }

  /** Reads until the buffer is full or the file ends, and returns the buffer. */
  static ByteBuffer fill(FileChannel in, long position, ByteBuffer buffer) throws IOException {
    int read = 0;
    while (buffer.hasRemaining() && read >= 0) {
      read = in.read(buffer, position + buffer.position());
    }
    return buffer;
  }

  private static LockstepException incomplete(Path file) {
    return Errors.refused(
        "%s is not a whole Parquet file. If it is still being written, run again later; otherwise restore it or move it away.",
        file);
  }

  private static LockstepException encrypted(Path file) {
    return Errors.refused(
        "%s is an encrypted Parquet file, which Lockstep cannot read. Export it without encryption.",
        file);
  }

  /** Writes the footer, after all pages have been written. */
  static void write(FileMetaData metadata, OutputStream out) throws IOException {
    ByteArrayOutputStream ending = new ByteArrayOutputStream();
    Util.writeFileMetaData(metadata, ending);
    new DataOutputStream(ending).writeInt(Integer.reverseBytes(ending.size()));
    ending.write(MAGIC.getBytes(US_ASCII));
    ending.writeTo(out);
  }

  /** Returns the key-value metadata, where writers store what Parquet's schema cannot express. */
  static Map<String, String> keyValueMetadata(FileMetaData metadata) {
    Map<String, String> notes = new LinkedHashMap<>();
    if (metadata.isSetKey_value_metadata()) {
      for (KeyValue note : metadata.getKey_value_metadata()) {
        notes.put(note.getKey(), note.isSetValue() ? note.getValue() : "");
      }
    }
    return notes;
  }

  /** Returns the leaf columns, in the order of each row group's column chunks. */
  static List<SchemaElement> leaves(FileMetaData metadata) {
    return metadata.getSchema().stream()
        .skip(1)
        .filter(element -> element.getNum_children() == 0)
        .toList();
  }
}
