package dev.lockstep;

import java.util.List;

/** What a sync would do to all its tables. Immutable; only Lockstep implements it. */
public interface PlanResult {
  String runId();

  /** One plan per table, in the pipeline's order. */
  List<TablePlan> tables();
}
