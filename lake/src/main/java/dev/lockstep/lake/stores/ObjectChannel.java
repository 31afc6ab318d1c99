package dev.lockstep.lake.stores;

import dev.lockstep.lake.stores.ObjectStore.Entry;
import dev.lockstep.lake.stores.ObjectStore.Range;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;

/**
 * Reads one version of an object, with range requests that grow as reading continues. Not
 * thread-safe.
 */
final class ObjectChannel implements SeekableByteChannel {
  private static final int FIRST_RANGE = 256 << 10;

  private final ObjectPath path;
  private final Entry entry;
  private ByteBuffer range;
  private long start;
  private long position;
  private boolean open = true;

  ObjectChannel(ObjectPath path) throws NoSuchFileException {
    Range first =
        path.bucket()
            .get(path.key(), 0, FIRST_RANGE, null)
            .orElseThrow(() -> new NoSuchFileException(path.toString()));
    this.path = path;
    this.entry = first.entry();
    this.range = first.bytes();
  }

  @Override
  public int read(ByteBuffer into) {
    if (position >= entry.bytes()) {
      return -1;
    } else if (position < start || position >= start + range.limit()) {
      range =
          Transfers.read(
              path,
              entry,
              position,
              Math.max(FIRST_RANGE, Math.min(Transfers.PART, range.limit() * 4)));
      start = position;
    }
    int from = (int) (position - start);
    int length = Math.min(into.remaining(), range.limit() - from);
    into.put(range.slice(from, length));
    position += length;
    return length;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public SeekableByteChannel position(long other) {
    position = other;
    return this;
  }

  @Override
  public long size() {
    return entry.bytes();
  }

  @Override
  public int write(ByteBuffer bytes) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() {
    open = false;
  }
}
