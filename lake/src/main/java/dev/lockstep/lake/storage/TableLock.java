package dev.lockstep.lake.storage;

/** Makes a run a table's only writer. Not thread-safe. */
public interface TableLock extends AutoCloseable {
  /**
   * Takes it unless this run has it, or throws as locked.
   *
   * @return whether it was taken from a run that fell silent, and so may still be writing
   */
  boolean take();

  @Override
  void close();
}
