package dev.lockstep.sql.mysql.binlog;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * One event of the binary log. As a stream it yields the event's body, so that a large event that
 * is of no interest is never held in memory. Not thread-safe.
 */
final class Event extends InputStream {
  static final int QUERY = 2;
  static final int STOP = 3;
  static final int ROTATE = 4;
  static final int FORMAT_DESCRIPTION = 15;
  static final int EXECUTE_LOAD = 18;
  static final int TABLE_MAP = 19;
  static final int INCIDENT = 26;
  static final int GTID = 33;
  static final int ANONYMOUS_GTID = 34;
  static final int XA_PREPARE = 38;
  static final int TRANSACTION_PAYLOAD = 40;
  static final int TAGGED_GTID = 42;
  static final int MARIADB_GTID = 162;
  static final int START_ENCRYPTION = 164;
  static final int COMPRESSED_QUERY = 165;

  private static final int HEADER_BYTES = 19;
  private static final int IGNORABLE_FLAG = 0x80;

  /** When it was written, in seconds since 1970. */
  final long time;

  final int type;
  final long size;

  /** The low 32 bits of the offset at which it ends, or 0 if the server leaves that out. */
  final long end;

  private final long flags;
  private final InputStream in;
  private final int checksumBytes;
  private long unread;

  private Event(Bytes header, InputStream in, int checksumBytes) {
    this.time = header.littleEndian(4);
    this.type = header.oneByte();
    header.skip(4);
    this.size = header.littleEndian(4);
    this.end = header.littleEndian(4);
    this.flags = header.littleEndian(2);
    this.in = in;
    this.checksumBytes = type == FORMAT_DESCRIPTION ? 0 : checksumBytes;
    this.unread = size - HEADER_BYTES - this.checksumBytes;
  }

  /** Reads the next header. Returns null at the end of the stream. */
  static @Nullable Event next(InputStream in, int checksumBytes) throws IOException {
    byte[] header = in.readNBytes(HEADER_BYTES);
    return header.length == 0 ? null : new Event(new Bytes(header), in, checksumBytes);
  }

  /** True if the server says that a reader that does not know this type may skip it. */
  boolean isIgnorable() {
    return (flags & IGNORABLE_FLAG) != 0;
  }

  /** Reads the next bytes of the body, or all that are left if those are fewer. */
  Bytes take(int length) throws IOException {
    byte[] bytes = new byte[(int) Math.min(length, unread)];
    readNBytes(bytes, 0, bytes.length);
    return new Bytes(bytes);
  }

  Bytes rest() throws IOException {
    return take(Integer.MAX_VALUE);
  }

  /** Moves the underlying stream to the next event. */
  void finish() throws IOException {
    in.skipNBytes(unread + checksumBytes);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (unread == 0) {
      return -1;
    }
    int read = in.read(into, offset, (int) Math.min(length, unread));
    if (read < 0) {
      throw new EOFException("An event of the binary log is cut short");
    }
    unread -= read;
    return read;
  }
}
