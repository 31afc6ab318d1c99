package dev.lockstep.lake.scan;

import dev.lockstep.engine.Rows;
import dev.lockstep.lake.format.Deletes;
import java.util.Iterator;
import java.util.Map;

/**
 * Reads deletion vectors as rows of file number and position, with one vector in memory at a time.
 */
final class DeletionVectorRows implements Rows {
  private final Iterator<Map.Entry<Integer, Deletes.Vector>> vectors;
  private int file;
  private long[] positions = {};
  private int at;

  DeletionVectorRows(Iterator<Map.Entry<Integer, Deletes.Vector>> vectors) {
    this.vectors = vectors;
  }

  @Override
  public boolean next() {
    for (at++; at >= positions.length; at = 0) {
      if (!vectors.hasNext()) {
        return false;
      }
      Map.Entry<Integer, Deletes.Vector> next = vectors.next();
      file = next.getKey();
      positions = next.getValue().positions().get();
    }
    return true;
  }

  @Override
  public boolean isNull(int column) {
    return false;
  }

  @Override
  public long asLong(int column) {
    return column == 0 ? file : positions[at];
  }

  @Override
  public double asDouble(int column) {
    throw new UnsupportedOperationException("Both columns are integers");
  }

  @Override
  public byte[] asBytes(int column) {
    throw new UnsupportedOperationException("Both columns are integers");
  }

  @Override
  public void close() {}
}
