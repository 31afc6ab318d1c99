package dev.lockstep;

import java.util.List;

/** What one check found in all its tables. Immutable; only Lockstep implements it. */
public interface CheckResult {
  String runId();

  /** One result per table, in the pipeline's order. */
  List<TableCheck> tables();

  /** Whether every verdict is PASS or WARN. */
  default boolean ok() {
    return tables().stream()
        .map(TableCheck::verdict)
        .allMatch(
            verdict -> verdict == TableCheck.Verdict.PASS || verdict == TableCheck.Verdict.WARN);
  }
}
