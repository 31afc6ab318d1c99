package dev.lockstep.lake.files.inbox;

import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.connector.ledger.SourceFile.State;
import dev.lockstep.lake.files.input.DataFile;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The rows of a file that belong to one batch: all of them, unless the file was appended to.
 *
 * @param position the index into the ledger entry's loads
 */
public record FileSlice(DataFile file, SourceFile entry, int position) {
  static final long END = Long.MAX_VALUE;

  public static List<FileSlice> of(DataFile file, SourceFile entry) {
    return IntStream.range(0, entry.loads().size())
        .mapToObj(position -> new FileSlice(file, entry, position))
        .toList();
  }

  public long batch() {
    return entry.loads().get(position).batch();
  }

  State state() {
    return entry.loads().get(position).state();
  }

  long firstRow() {
    return entry.loads().get(position).firstRow();
  }

  /** The row after the last, or {@link #END}. */
  long endRow() {
    return position + 1 < entry.loads().size() ? entry.loads().get(position + 1).firstRow() : END;
  }

  boolean isWholeFile() {
    return entry.loads().size() == 1;
  }

  /** Whether its rows may be in the table already. */
  boolean isReload() {
    return state() != State.PENDING;
  }

  public static List<DataFile> files(List<FileSlice> slices) {
    return slices.stream().map(FileSlice::file).distinct().toList();
  }

  /** The slices that belong to the given files. */
  public static List<FileSlice> inFiles(List<FileSlice> slices, List<DataFile> files) {
    Set<DataFile> wanted = new HashSet<>(files);
    return slices.stream().filter(slice -> wanted.contains(slice.file())).toList();
  }

  /** A grown file has many slices, so comparing their entries would take quadratic time. */
  @Override
  public boolean equals(Object other) {
    return other instanceof FileSlice slice && file.equals(slice.file) && batch() == slice.batch();
  }

  @Override
  public int hashCode() {
    return Objects.hash(file, batch());
  }
}
