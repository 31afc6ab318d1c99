package dev.lockstep.pipeline;

/** What becomes of a table when its source's columns change. */
public enum OnSchemaChange {
  /** Adds and widens. */
  APPEND_NEW_COLUMNS,
  FAIL,
  IGNORE,
  /** Also drops the columns that the source has lost. */
  SYNC_ALL_COLUMNS
}
