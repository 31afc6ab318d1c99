package dev.lockstep.engine;

/** Something that only some engines can do. Each {@link Dialect} declares its own. */
public enum Feature {
  /** A join on any expressions takes linear time, even without an index. */
  HASH_JOIN,

  /**
   * Rows are stored by column, in blocks of {@link Dialect#blockRows} that a scan can skip by their
   * minimum and maximum. Such an engine needs no index on a cursor.
   */
  COLUMNAR,

  /**
   * The engine is a server that implements {@link Dialect#hash}. A check can then compare sums of
   * hashes, and need not fetch every row.
   */
  SERVER_CHECKSUMS
}
