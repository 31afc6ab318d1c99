package dev.lockstep.engine;

/**
 * How a database locks, commits and stages. Each writable engine declares this, and the shared code
 * chooses its method from it. What the engine's SQL can do is a {@link Feature}, and each table has
 * its own {@link RowAddress}.
 */
public record Capabilities(Locking locking, Atomicity atomicity, Staging staging) {
  /** A database with session locks, transactional DDL and temporary tables. */
  public static final Capabilities FULL =
      new Capabilities(Locking.CONNECTION, Atomicity.DDL_AND_ROWS, Staging.TEMPORARY_TABLE);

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
}
