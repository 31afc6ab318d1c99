package dev.lockstep.sql.mysql.binlog;

import io.airlift.compress.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.InflaterInputStream;

/** Unpacks MariaDB's compressed events and MySQL's compressed transactions. */
final class Compression {
  private static final int END_OF_FIELDS = 0;
  private static final int ALGORITHM_FIELD = 2;
  private static final int ZSTD = 0;

  private Compression() {}

  /**
   * Inflates the rest of a MariaDB event: a byte that gives the size of a length, that, and zlib.
   */
  static Bytes inflate(Bytes body) throws IOException {
    body.skip(body.oneByte() & 7);
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(body.take(body.remaining())))) {
      return new Bytes(in.readAllBytes());
    }
  }

  /** Returns the events within a MySQL transaction payload. They have no checksums. */
  static InputStream events(Event payload) throws IOException {
    boolean isZstd = false;
    for (int field = payload.read(); field > END_OF_FIELDS; field = payload.read()) {
      long value = payload.take(payload.read()).packed();
      isZstd |= field == ALGORITHM_FIELD && value == ZSTD;
    }
    return isZstd ? new BufferedInputStream(new ZstdInputStream(payload)) : payload;
  }
}
