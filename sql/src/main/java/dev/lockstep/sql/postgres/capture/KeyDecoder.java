package dev.lockstep.sql.postgres.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.sql.capture.KeyBuffer;
import dev.lockstep.text.Errors;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Takes the changed keys out of pgoutput's messages, in version 1 of its protocol, and ignores all
 * other values. The server sends only committed transactions, each whole and in commit order. Not
 * thread-safe.
 */
final class KeyDecoder {
  /**
   * Where a table's key is among its columns, which can change with each Relation message.
   *
   * @param parts for each column, its place in the key, or -1
   * @param namesOldRows whether the replica identity has the whole key
   */
  private record Layout(List<Integer> parts, int keySize, boolean namesOldRows) {}

  private final LongFunction<List<String>> keys;
  private final LongFunction<KeyBuffer> buffers;
  private final Map<Long, Layout> layouts = new HashMap<>();
  private KeyBuffer.@Nullable Commit commit;

  /** Both functions take a table's OID. {@code keys} gives the names of its key's columns. */
  KeyDecoder(LongFunction<List<String>> keys, LongFunction<KeyBuffer> buffers) {
    this.keys = keys;
    this.buffers = buffers;
  }

  boolean isInTransaction() {
    return commit != null;
  }

  /** Returns the LSN after the commit record if the message ends a transaction, and otherwise 0. */
  long decode(ByteBuffer message) {
    char type = (char) message.get();
    switch (type) {
      case 'B' -> {
        long commitLsn = message.getLong();
        skip(message, Long.BYTES);
        commit = new KeyBuffer.Commit(commitLsn, unsigned(message));
      }
      case 'C' -> {
        commit = null;
        skip(message, 1 + Long.BYTES);
        return message.getLong();
      }
      case 'R' -> relation(message);
      case 'I', 'U', 'D' -> change(type, message);
      case 'T' -> {
        int tables = message.getInt();
        skip(message, 1);
        for (int table = 0; table < tables; table++) {
          buffers.apply(unsigned(message)).addGap(requireNonNull(commit), "it was truncated.");
        }
      }
      case 'O', 'Y' -> {
        // A transaction's origin, and a type's name.
      }
      default ->
          throw Errors.failed(
              "The source's log has a message of the unknown type '%s'. Upgrade Lockstep.", type);
    }
    return 0;
  }

  private void relation(ByteBuffer message) {
    long table = unsigned(message);
    List<String> key = keys.apply(table);
    name(message);
    name(message);
    skip(message, 1);
    int columns = message.getShort();
    List<Integer> parts = new ArrayList<>();
    int inIdentity = 0;
    for (int column = 0; column < columns; column++) {
      boolean isIdentity = (message.get() & 1) != 0;
      parts.add(key.indexOf(name(message)));
      skip(message, 2 * Integer.BYTES);
      inIdentity += isIdentity && parts.get(column) >= 0 ? 1 : 0;
    }
    layouts.put(table, new Layout(parts, key.size(), !key.isEmpty() && inIdentity == key.size()));
  }

  /** An update has an old row only if its identity changed, is FULL, or is stored out of line. */
  private void change(char type, ByteBuffer message) {
    long table = unsigned(message);
    Layout layout = requireNonNull(layouts.get(table));
    KeyBuffer buffer = buffers.apply(table);
    KeyBuffer.Commit current = requireNonNull(commit);
    boolean isNamed = layout.keySize > 0 && (type == 'I' || layout.namesOldRows);
    List<String> before = null;
    while (isNamed && message.hasRemaining()) {
      skip(message, 1);
      List<String> key = key(message, layout, before);
      isNamed = key != null;
      if (key != null && !key.equals(before)) {
        buffer.add(current, key);
      }
      before = key;
    }
    if (!isNamed) {
      buffer.addGap(current, "the log has a change to it without a whole key.");
    }
  }

  /** Reads a row, and returns its key; null if a part of that is NULL or missing. */
  private static @Nullable List<String> key(
      ByteBuffer message, Layout layout, @Nullable List<String> before) {
    String[] key = new String[layout.keySize];
    int found = 0;
    int columns = message.getShort();
    for (int column = 0; column < columns; column++) {
      int part = layout.parts.get(column);
      byte form = message.get();
      int length = form == 't' ? message.getInt() : 0;
      if (part >= 0 && form == 't') {
        key[part] = text(message, message.position(), length);
        found++;
      } else if (part >= 0 && form == 'u' && before != null) {
        // An unchanged value that is stored out of line (TOAST) is only in the old row.
        key[part] = before.get(part);
        found++;
      }
      skip(message, length);
    }
    return found == key.length ? List.of(key) : null;
  }

  private static String name(ByteBuffer message) {
    int start = message.position();
    int end = start;
    while (message.get(end) != 0) {
      end++;
    }
    message.position(end + 1);
    return text(message, start, end - start);
  }

  private static String text(ByteBuffer message, int start, int length) {
    byte[] bytes = new byte[length];
    message.get(start, bytes);
    return new String(bytes, UTF_8);
  }

  private static long unsigned(ByteBuffer message) {
    return Integer.toUnsignedLong(message.getInt());
  }

  private static void skip(ByteBuffer message, int bytes) {
    message.position(message.position() + bytes);
  }
}
