package dev.lockstep.engine;

import java.util.List;
import java.util.function.LongUnaryOperator;

/** Divides a {@link ReadRequest} into splits that separate sessions can read from the source. */
public interface Splitter {
  Splitter NONE = size -> List.of();

  /**
   * Returns queries that together return all the rows, or an empty list if the read cannot be
   * split.
   *
   * @param size computes the rows per split from the total number of rows; a file source is split
   *     by its files instead
   */
  List<Split> queries(LongUnaryOperator size);
}
