package dev.lockstep.engine;

import dev.lockstep.types.ColumnType;
import java.util.List;

/** Where the rows of a {@link ReadRequest} come from. */
public interface RowReader {
  /**
   * Runs a read request of this reader and streams its rows, with each column converted to the
   * given type.
   */
  Rows read(ReadRequest request, List<ColumnType> as);
}
