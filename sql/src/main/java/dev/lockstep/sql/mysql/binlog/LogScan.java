package dev.lockstep.sql.mysql.binlog;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** One pass over a part of the log. It follows the files, and gives each event its offset. */
final class LogScan implements BinlogDump.Receiver {
  private static final int CHECKSUM_BYTES = 4;

  private final long from;
  private final long to;
  private final Map<Long, Long> created;
  private final EventDecoder decoder;

  private int checksumBytes;
  private long offset;
  private long reached;
  private long bytes;
  private boolean isFileClosed = true;
  private boolean isOtherLog;

  /**
   * Prepares a pass between two {@link LogOffset}s.
   *
   * @param created when each file was begun, by its number. The pass adds to it, and stops at a
   *     file that contradicts it.
   */
  LogScan(long from, long to, Map<Long, Long> created, EventDecoder decoder) {
    this.from = from;
    this.to = to;
    this.created = created;
    this.decoder = decoder;
    this.reached = from;
  }

  /**
   * Where the pass ended. The server holds back what is not on its disk yet, so it may be early.
   */
  long reached() {
    return reached;
  }

  long bytes() {
    return bytes;
  }

  boolean isOtherLog() {
    return isOtherLog;
  }

  @Override
  public void receive(InputStream events) throws IOException {
    Event event = Event.next(events, checksumBytes);
    while (event != null && accept(event)) {
      event.finish();
      event = Event.next(events, checksumBytes);
    }
  }

  /** Returns false if no more events are wanted. */
  private boolean accept(Event event) throws IOException {
    bytes += event.size;
    switch (event.type) {
      case Event.STOP -> isFileClosed = true;
      case Event.ROTATE -> rotate(event);
      case Event.FORMAT_DESCRIPTION -> {
        describe(event);
        advance(event);
        return !isOtherLog && reached < to;
      }
      case Event.START_ENCRYPTION -> advance(event);
      default -> {
        if (event.end == 0) {
          // MariaDB 11.4 leaves out the offsets within a transaction.
          offset += event.size;
        }
        long start = (event.end == 0 ? offset : endOf(event)) - event.size;
        if (start >= to) {
          reached = to;
          return false;
        } else if (start >= from) {
          decoder.accept(event, start);
        }
        advance(event);
        return reached < to;
      }
    }
    return true;
  }

  /** An event has only the low 32 bits of its end, and a huge transaction outgrows them. */
  private long endOf(Event event) {
    long expected = offset + event.size;
    return expected + (int) (event.end - expected);
  }

  private void advance(Event event) {
    if (event.end != 0) {
      offset = endOf(event);
      reached = Math.max(reached, offset);
    }
  }

  /** A file ends with a rotation, and the server makes up another before it starts on a file. */
  private void rotate(Event event) throws IOException {
    if (event.end != 0) {
      isFileClosed = true;
      return;
    }
    if (!isFileClosed) {
      decoder.addGapAt(
          offset, "the server has crashed, and its binary log may no longer match its tables.");
    }
    Bytes body = event.rest();
    long start = body.littleEndian(8);
    offset = LogOffset.of(body.text(body.remaining()), start);
    isFileClosed = false;
  }

  /** A file's first event ends with the kind of checksum that its events have, and a checksum. */
  private void describe(Event event) throws IOException {
    Bytes body = event.rest();
    body.skip(body.remaining() - CHECKSUM_BYTES - 1);
    checksumBytes = body.oneByte() == 0 ? 0 : CHECKSUM_BYTES;
    isOtherLog = created.computeIfAbsent(LogOffset.file(offset), file -> event.time) != event.time;
  }
}
