package dev.lockstep.engine;

/**
 * How a database locks, commits, stages and finds rows. Each writable engine declares this, and the
 * shared code chooses its method from it. What the engine's SQL can do is a {@link Feature}.
 */
public record Capabilities(
    Locking locking, Atomicity atomicity, Staging staging, RowIdentity rowIdentity) {
  /** A database with session locks, transactional DDL, temporary tables and row ids. */
  public static final Capabilities FULL =
      new Capabilities(
          Locking.CONNECTION, Atomicity.DDL_AND_ROWS, Staging.TEMPORARY_TABLE, RowIdentity.ROW_ID);

  public boolean hasTransactionalDdl() {
    return atomicity == Atomicity.DDL_AND_ROWS;
  }

  /** What keeps two runs from writing one table at the same time. */
  public enum Locking {
    /** A lock that ends with the session. The second run waits, and then gives up. */
    CONNECTION,

    /** Nothing. Both runs work, and only the first of them can commit. */
    NONE
  }

  /** What one transaction can hold. */
  public enum Atomicity {
    DDL_AND_ROWS,

    /** Only changes to rows. A DDL statement commits the open transaction. */
    ROWS
  }

  /** Where a run keeps its scratch tables. */
  public enum Staging {
    TEMPORARY_TABLE,

    /** In ordinary tables with unique names, which must be dropped even after a crash. */
    NAMED_TABLE
  }

  /** How a statement finds a stored row again. */
  public enum RowIdentity {
    /** By pseudo-columns, such as {@code ctid}. */
    ROW_ID,

    /** By the columns of a unique key that is never NULL. */
    KEY,

    /** By a hash of all its values, which identical rows share. */
    DIGEST
  }
}
