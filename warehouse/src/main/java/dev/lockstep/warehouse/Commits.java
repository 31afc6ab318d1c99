package dev.lockstep.warehouse;

import java.util.List;
import java.util.Optional;

/**
 * Keeps the newest commit of each table in one schema, and replaces it together with the table's
 * rows. Reading must create nothing. Not thread-safe.
 */
public interface Commits {
  /**
   * A table's newest commit.
   *
   * @param id random, and so different for each commit
   * @param text what the commit stores, which can be longer than one value or statement may be
   */
  record Head(String id, long formatVersion, String text) {}

  /** Returns the names of the tables that have a commit. */
  List<String> tables();

  Optional<Head> head(String table);

  /**
   * Does what is left to do after a commit has taken effect. A writer calls this after its commit,
   * and after it has first read the head, in case the last run was killed.
   */
  default void finish(String table) {}

  /**
   * Writes the rows and the next head, both or neither. Throws {@link TableTransaction#conflict} if
   * {@code base} is no longer the head, or a statement changes another number of rows than it
   * should. It must not send a commit twice: after a lost reply, the caller reads the head.
   */
  void commit(String table, Optional<Head> base, Head next, RowWrites rows);

  /** Returns the text that {@link #saveNote} saved last, or an empty one. */
  String note(String table);

  /**
   * Saves a text beside the head, which must exist. Neither this nor reading it should wake a
   * warehouse. It is no part of a commit, but must be durable, because the source then discards the
   * log before the position in it.
   */
  void saveNote(String table, String text);
}
