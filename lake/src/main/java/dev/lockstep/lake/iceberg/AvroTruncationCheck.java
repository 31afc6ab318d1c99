package dev.lockstep.lake.iceberg;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.Arrays;

/**
 * Checks that a manifest or manifest list is not truncated. Avro's reader treats a truncated last
 * block as the end of the file, which would silently drop the data files listed in that block.
 */
final class AvroTruncationCheck {
  private static final byte[] MAGIC = {'O', 'b', 'j', 1};
  private static final int MARKER_BYTES = 16;

  private AvroTruncationCheck() {}

  /**
   * In a complete file, the header and the last block end with the same sync marker. Rewinds the
   * channel afterwards.
   */
  static boolean isComplete(SeekableByteChannel file) throws IOException {
    try {
      DataInputStream header = from(file, 0);
      if (!Arrays.equals(header.readNBytes(MAGIC.length), MAGIC)) {
        return false;
      }
      skipMetadata(header);
      byte[] marker = header.readNBytes(MARKER_BYTES);
      return marker.length == MARKER_BYTES
          && Arrays.equals(marker, from(file, file.size() - MARKER_BYTES).readNBytes(MARKER_BYTES));
    } catch (EOFException e) {
      return false;
    } finally {
      file.position(0);
    }
  }

  private static DataInputStream from(SeekableByteChannel file, long position) throws IOException {
    return new DataInputStream(
        new BufferedInputStream(Channels.newInputStream(file.position(position))));
  }

  /**
   * Avro stores a map as blocks of key-value pairs. A negative count is followed by the block's
   * size.
   */
  private static void skipMetadata(DataInputStream in) throws IOException {
    for (long pairs = number(in); pairs != 0; pairs = number(in)) {
      if (pairs < 0) {
        in.skipNBytes(number(in));
      }
      for (long text = 0; text < 2 * pairs; text++) {
        in.skipNBytes(number(in));
      }
    }
  }

  /** Reads a zigzag varint: seven bits in each byte, with the sign in the lowest bit. */
  private static long number(DataInputStream in) throws IOException {
    long bits = 0;
    int shift = 0;
    int next;
    do {
      next = in.readUnsignedByte();
      bits |= (long) (next & 0x7F) << shift;
      shift += 7;
    } while (next > 0x7F);
    return (bits >>> 1) ^ -(bits & 1);
  }
}
