package dev.lockstep;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a sync would do to one table. Immutable; only Lockstep implements it. */
public interface TablePlan {
  /** The result that the sync would have; it is FAILED if a finding is an error. */
  SyncResult result();

  List<Finding> findings();

  /** The strategy that suits the table; null if the plan failed before it could tell. */
  @Nullable String advisedStrategy();

  /** Why the advised strategy suits the table. */
  @Nullable String reason();

  /** The statements that read, classify and write the rows. */
  List<String> statements();
}
