package dev.lockstep;

import java.util.List;

/** What one run did to all its tables. Immutable; only Lockstep implements it. */
public interface RunResult {
  String runId();

  /** One result per table, in the pipeline's order. */
  List<SyncResult> tables();

  /** Whether every table is OK. */
  default boolean ok() {
    return tables().stream().allMatch(table -> table.status() == SyncResult.Status.OK);
  }
}
