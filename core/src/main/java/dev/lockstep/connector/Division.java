package dev.lockstep.connector;

import java.util.List;
import java.util.function.LongUnaryOperator;

/** Cuts a {@link Reading} into parts that separate sessions of its source can read. */
public interface Division {
  Division NONE = size -> List.of();

  /**
   * Queries that together give the reading's rows; none if it must be read whole.
   *
   * @param size gives the rows of a part for those of the whole; files are cut as they lie
   */
  List<Part> queries(LongUnaryOperator size);
}
