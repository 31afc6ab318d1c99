package dev.lockstep.sql.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;

/**
 * Reads the fields of an event from left to right. A read past the end throws {@link
 * IndexOutOfBoundsException}. Not thread-safe.
 */
final class Bytes {
  private final byte[] array;
  private int position;

  Bytes(byte[] array) {
    this.array = array;
  }

  int remaining() {
    return array.length - position;
  }

  /** Moves past some bytes, and returns where they start. */
  int skip(long length) {
    Objects.checkFromIndexSize(position, length, array.length);
    int start = position;
    position += (int) length;
    return start;
  }

  byte[] take(long length) {
    int start = skip(length);
    return Arrays.copyOfRange(array, start, position);
  }

  String text(long length) {
    return new String(take(length), UTF_8);
  }

  BitSet bitmap(int bits) {
    return BitSet.valueOf(take((bits + 7) / 8)).get(0, bits);
  }

  int oneByte() {
    return array[skip(1)] & 0xff;
  }

  long littleEndian(int length) {
    int start = skip(length);
    long value = 0;
    for (int i = length - 1; i >= 0; i--) {
      value = value << 8 | (array[start + i] & 0xff);
    }
    return value;
  }

  long bigEndian(int length) {
    long value = 0;
    for (int i = 0; i < length; i++) {
      value = value << 8 | oneByte();
    }
    return value;
  }

  /** Reads the protocol's length-encoded integer. */
  long packed() {
    int first = oneByte();
    return switch (first) {
      case 252 -> littleEndian(2);
      case 253 -> littleEndian(3);
      case 254 -> littleEndian(8);
      default -> first;
    };
  }

  /**
   * Reads an integer of MySQL's newer serialization. The trailing one bits of the first byte count
   * the bytes that follow.
   */
  long variable() {
    int first = oneByte();
    int more = Integer.numberOfTrailingZeros(~first);
    long rest = littleEndian(more);
    return more == 8 ? rest : (rest << 8 | first) >>> (more + 1);
  }
}
