package dev.lockstep.connector.capture;

import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Which rows of a table have to be read again. */
public sealed interface ChangedRows {
  /** Nothing has changed, apart from deletes if the log shows none. */
  record None() implements ChangedRows {}

  /**
   * The rows with some keys. A key that has no row any more was deleted.
   *
   * @param batches at least one. A key may be in several.
   */
  record Keys(Iterator<KeyBatch> batches) implements ChangedRows {}

  /** The rows that meet a condition on the alias {@code source}. It shows no deletes. */
  record Matching(String condition) implements ChangedRows {}

  /** All rows, because more than {@link CapturedTable#maxKeys} changed. Every delete was logged. */
  record TooMany() implements ChangedRows {}

  /**
   * All rows, because the log cannot name those that changed.
   *
   * @param reason completes the warning "The whole table is read, because …"; null if no position
   *     was given, which needs no warning
   */
  record Unknown(@Nullable String reason) implements ChangedRows {}

  /**
   * As many keys as one statement can take, in the source's SQL.
   *
   * @param relation what to put after FROM to get the keys, with the key columns' names and types
   * @param condition on the alias {@code source}, true once for every row that has one of the keys.
   *     It may match loosely, for example by ignoring case.
   * @param existing if the log may name a row by only one of its spellings, a relation of the keys
   *     whose rows it says were there at the position; otherwise null
   */
  record KeyBatch(String relation, String condition, @Nullable String existing) {
    public KeyBatch(String relation, String condition) {
      this(relation, condition, null);
    }
  }
}
