package dev.lockstep.sql.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.ScratchFolder;
import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.text.Errors;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The changed keys of one table, in any order. One stream serves all tables, so a table's keys wait
 * here until its turn. All but the last few are kept in a temporary file. Thread-safe.
 */
public final class KeyBuffer implements AutoCloseable {
  private static final int MEMORY_BYTES = 64 << 10;
  private static final int BATCH_KEYS = 250_000;
  private static final int BATCH_CHARACTERS = 4 << 20;

  /** In place of a key's number of parts, this marks a change that names no key. */
  private static final int GAP = -1;

  /**
   * A commit in the log.
   *
   * @param position where it is; later commits have greater positions
   * @param transaction whatever the reader needs to tell whether a snapshot sees it
   */
  public record Commit(long position, long transaction) {}

  /**
   * What has changed since a position.
   *
   * @param firstUnseen the position of the first commit that the snapshot does not see
   */
  public record Changed(ChangedRows rows, OptionalLong firstUnseen) {}

  /** A key's parts as text, or the reason for a gap. */
  private record Entry(Commit commit, boolean isGap, List<String> texts) {}

  private final ByteArrayOutputStream tail = new ByteArrayOutputStream();
  private final DataOutputStream out = new DataOutputStream(tail);
  private @Nullable ScratchFolder folder;
  private long fileBytes;
  private long firstPosition = Long.MAX_VALUE;
  private long lastPosition = Long.MIN_VALUE;

  /** Counts the discards, each of which makes earlier offsets into the buffer meaningless. */
  private int generation;

  private final int batchKeys;
  private final long batchCharacters;

  public KeyBuffer() {
    this(BATCH_KEYS, BATCH_CHARACTERS);
  }

  /** Creates a buffer for a source that needs smaller batches than usual. */
  public KeyBuffer(int batchKeys, long batchCharacters) {
    this.batchKeys = batchKeys;
    this.batchCharacters = Math.min(batchCharacters, BATCH_CHARACTERS);
  }

  public synchronized void add(Commit commit, List<String> key) {
    write(new Entry(commit, false, key));
  }

  /** Records a change that names no key. The reason is that of {@link ChangedRows.Unknown}. */
  public synchronized void addGap(Commit commit, String reason) {
    write(new Entry(commit, true, List.of(reason)));
  }

  public synchronized boolean hasEntryBefore(long position) {
    return firstPosition < position;
  }

  /**
   * Returns the changes of the commits at or after a position.
   *
   * @param isSeen whether the snapshot sees a {@link Commit#transaction}
   * @param toSql turns distinct keys into a batch
   */
  public synchronized Changed since(
      long position,
      LongPredicate isSeen,
      long maxKeys,
      Function<Collection<List<String>>, ChangedRows.KeyBatch> toSql) {
    Batches batches = new Batches(position, toSql);
    OptionalLong firstUnseen = OptionalLong.empty();
    String gap = null;
    long unbatched = 0;
    try (Reader reader = new Reader(0, size())) {
      for (Entry entry = reader.next(position); entry != null; entry = reader.next(position)) {
        if (entry.commit.position < firstUnseen.orElse(Long.MAX_VALUE)
            && !isSeen.test(entry.commit.transaction)) {
          firstUnseen = OptionalLong.of(entry.commit.position);
        }
        if (entry.isGap) {
          gap = entry.texts.get(0);
        } else if (!batches.offer(entry, reader.offset)) {
          unbatched++;
        }
      }
    }
    if (gap != null) {
      return new Changed(new ChangedRows.Unknown(gap), firstUnseen);
    } else if (batches.keys.size() + unbatched > maxKeys) {
      return new Changed(new ChangedRows.TooMany(), firstUnseen);
    }
    return new Changed(
        batches.hasNext() ? new ChangedRows.Keys(batches) : new ChangedRows.None(), firstUnseen);
  }

  /** Forgets the commits before a position. */
  public synchronized void discardBefore(long position) {
    if (!hasEntryBefore(position)) {
      return;
    } else if (lastPosition < position) {
      close();
      return;
    }
    KeyBuffer kept = new KeyBuffer();
    try (kept) {
      copyTo(kept, position);
      close();
      kept.copyTo(this, position);
    }
  }

  private void copyTo(KeyBuffer other, long position) {
    try (Reader reader = new Reader(0, size())) {
      for (Entry entry = reader.next(position); entry != null; entry = reader.next(position)) {
        other.write(entry);
      }
    }
  }

  private long size() {
    return fileBytes + tail.size();
  }

  private Path file() {
    return requireNonNull(folder).path().resolve("keys");
  }

  private void write(Entry entry) {
    firstPosition = Math.min(firstPosition, entry.commit.position);
    lastPosition = Math.max(lastPosition, entry.commit.position);
    try {
      out.writeLong(entry.commit.position);
      out.writeLong(entry.commit.transaction);
      out.writeInt(entry.isGap ? GAP : entry.texts.size());
      for (String text : entry.texts) {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
      }
      if (tail.size() > MEMORY_BYTES) {
        spill();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Writes at the known end, so that a write that failed half-way leaves no damage behind. */
  private void spill() throws IOException {
    if (folder == null) {
      folder = ScratchFolder.in(ScratchFolder.defaultParent());
    }
    try (RandomAccessFile file = new RandomAccessFile(file().toFile(), "rw")) {
      file.setLength(fileBytes);
      file.seek(fileBytes);
      file.write(tail.toByteArray());
    }
    fileBytes += tail.size();
    tail.reset();
  }

  private static LockstepException failure(IOException cause) {
    return new LockstepException(
        LockstepException.Kind.FAILED,
        "The changed keys cannot be kept in %s: %s. Make room there, or name another folder with LOCKSTEP_JAVA_OPTS=-Djava.io.tmpdir=FOLDER."
            .formatted(ScratchFolder.defaultParent(), cause.getMessage()),
        cause);
  }

  /** Empties the buffer. It can still be used afterwards. */
  @Override
  public synchronized void close() {
    if (folder != null) {
      folder.close();
      folder = null;
    }
    tail.reset();
    fileBytes = 0;
    firstPosition = Long.MAX_VALUE;
    lastPosition = Long.MIN_VALUE;
    generation++;
  }

  /** Reads the entries between two offsets. The buffer's lock must be held meanwhile. */
  private final class Reader implements AutoCloseable {
    private final DataInputStream in;
    private final long end;
    private long offset;

    Reader(long offset, long end) {
      this.offset = offset;
      this.end = end;
      try {
        InputStream file = InputStream.nullInputStream();
        if (offset < fileBytes) {
          FileChannel channel =
              FileChannel.open(file(), StandardOpenOption.READ, StandardOpenOption.WRITE);
          file = Channels.newInputStream(channel.truncate(fileBytes).position(offset));
        }
        int skipped = (int) Math.max(0, offset - fileBytes);
        InputStream rest =
            new ByteArrayInputStream(tail.toByteArray(), skipped, tail.size() - skipped);
        this.in = new DataInputStream(new BufferedInputStream(new SequenceInputStream(file, rest)));
      } catch (IOException e) {
        throw failure(e);
      }
    }

    /** Returns the next entry at or after a position, or null at the end. */
    @Nullable Entry next(long position) {
      try {
        while (offset < end) {
          Commit commit = new Commit(in.readLong(), in.readLong());
          int parts = in.readInt();
          offset += 2 * Long.BYTES + Integer.BYTES;
          String[] texts = new String[parts == GAP ? 1 : parts];
          for (int part = 0; part < texts.length; part++) {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            texts[part] = new String(bytes, UTF_8);
            offset += Integer.BYTES + bytes.length;
          }
          if (commit.position >= position) {
            return new Entry(commit, parts == GAP, List.of(texts));
          }
        }
        return null;
      } catch (IOException e) {
        throw failure(e);
      }
    }

    @Override
    public void close() {
      try {
        in.close();
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  /** Cuts the keys into batches. Only one batch is in memory at a time. */
  private final class Batches implements Iterator<ChangedRows.KeyBatch> {
    private final long position;
    private final Function<Collection<List<String>>, ChangedRows.KeyBatch> toSql;
    private final int startGeneration = generation;
    private final long end = size();
    private final Set<List<String>> keys = new LinkedHashSet<>();
    private long characters;

    /** Where the keys that are in no batch yet begin. */
    private long offset;

    Batches(long position, Function<Collection<List<String>>, ChangedRows.KeyBatch> toSql) {
      this.position = position;
      this.toSql = toSql;
    }

    /** Adds the entry that ends at an offset to the next batch, unless that is full. */
    boolean offer(Entry entry, long entryEnd) {
      if (keys.size() >= batchKeys || characters >= batchCharacters) {
        return false;
      }
      if (keys.add(entry.texts)) {
        entry.texts.forEach(text -> characters += text.length());
      }
      offset = entryEnd;
      return true;
    }

    @Override
    public boolean hasNext() {
      if (keys.isEmpty() && offset > 0 && offset < end) {
        fill();
      }
      return !keys.isEmpty();
    }

    private void fill() {
      synchronized (KeyBuffer.this) {
        if (generation != startGeneration) {
          throw Errors.retryable("The source's log was released while the table was being read.");
        }
        try (Reader reader = new Reader(offset, end)) {
          Entry entry = reader.next(position);
          while (entry != null && offer(entry, reader.offset)) {
            entry = reader.next(position);
          }
        }
      }
    }

    @Override
    public ChangedRows.KeyBatch next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      ChangedRows.KeyBatch batch = toSql.apply(keys);
      keys.clear();
      characters = 0;
      return batch;
    }
  }
}
