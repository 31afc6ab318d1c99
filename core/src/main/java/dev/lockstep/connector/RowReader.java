package dev.lockstep.connector;

import dev.lockstep.types.ColumnType;
import java.util.List;

/** Where the rows of a {@link Reading} come from. */
public interface RowReader {
  /** Streams a reading of its own, each column converted to the type that it will land as. */
  Rows read(Reading reading, List<ColumnType> as);
}
