package dev.lockstep.lake.storage;

/** A lock that makes a run the only writer of a table. Not thread-safe. */
public interface TableLock extends AutoCloseable {
  /**
   * Acquires the lock unless this run already holds it. Throws a LOCKED error if another run holds
   * it.
   *
   * @return true if it was taken over from a run that stopped responding, and may still be writing
   */
  boolean take();

  @Override
  void close();
}
