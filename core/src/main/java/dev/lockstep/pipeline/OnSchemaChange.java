package dev.lockstep.pipeline;

/** What becomes of a table when its source's columns change. */
public enum OnSchemaChange {
  /** Adds new columns, and widens columns whose values no longer fit. */
  APPEND_NEW_COLUMNS,
  FAIL,
  IGNORE,
  /** Also drops the columns that the source no longer has. */
  SYNC_ALL_COLUMNS
}
