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
   * Rows are stored by column in the order of their key, as in ClickHouse. A condition such as
   * {@code key IN (query)} skips the blocks that have none of those keys.
   */
  SPARSE_INDEX,

  /**
   * A window function with an empty OVER clause sees rows as they are read, and holds none back.
   */
  STREAMED_WINDOWS,

  /**
   * The engine is a server that implements {@link Dialect#hash}. A check can then compare sums of
   * hashes, and need not fetch every row.
   */
  SERVER_CHECKSUMS,

  /** A cast returns NULL instead of failing for a value that its type cannot hold. */
  CASTS_TO_NULL,

  /** A cast between nested types converts each part, and matches fields by name. */
  CASTS_NESTED_BY_NAME,

  /**
   * A cast ignores the length of a text type, so Lockstep checks it. Only a table format gives such
   * an engine a type with a length.
   */
  UNCHECKED_LENGTHS,
  /**
   * Indexes point into a heap of pages, as in PostgreSQL. Two conditions joined by OR need a bitmap
   * of those pages, and many lookups are faster in the order of the index.
   */
  HEAP_PAGES,
  /** A date can be 0000-00-00, which means "no date" and sorts before all others. */
  ZERO_DATES,

  /** A transaction can go back to a savepoint after a failed statement. */
  SAVEPOINTS,

  /**
   * The database can write values of its own, as MySQL does: the current time in a timestamp that
   * an UPDATE omits, and the current time or a serial number in place of a NULL.
   */
  GENERATED_VALUES,

  /** The engine reads a source's {@link Split splits} on several machines. */
  DISTRIBUTED
}
