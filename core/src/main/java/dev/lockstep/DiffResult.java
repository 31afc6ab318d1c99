package dev.lockstep;

import java.util.List;

/** What one diff found in all its tables. Immutable; only Lockstep implements it. */
public interface DiffResult {
  String runId();

  /** One result per table, in the pipeline's order. */
  List<TableDiff> tables();

  /** Whether every verdict is EQUAL. */
  default boolean ok() {
    return tables().stream().allMatch(table -> table.verdict() == TableDiff.Verdict.EQUAL);
  }
}
