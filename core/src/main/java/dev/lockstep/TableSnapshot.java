package dev.lockstep;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A past or present version of an Iceberg or Delta table. Only Lockstep implements it. */
public interface TableSnapshot {
  /** The table's name in the pipeline. */
  String table();

  /** Iceberg's snapshot id, or Delta's version. */
  String id();

  Instant committedAt();

  /** The name that the writer gave to the operation, such as "append". */
  String operation();

  /** The run that committed it; null if no sync did. */
  @Nullable String runId();
}
