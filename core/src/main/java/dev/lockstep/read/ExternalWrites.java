package dev.lockstep.read;

import static dev.lockstep.Finding.Check.FOREIGN_WRITES;

import dev.lockstep.Finding;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Words;

/** Looks for signs that another program has written the table. Finding none proves nothing. */
public final class ExternalWrites {
  private static final String NEXT_STEP =
      " Run \"lockstep check\" to see whether it still equals the source.";

  private ExternalWrites() {}

  public static Finding find(TableContext context, DestinationStatus status) {
    if (status.isInvalidated()) {
      return PreflightFinding.warning(
          FOREIGN_WRITES,
          0,
          "The destination table " + status.invalidation() + " since the last run.");
    } else if (!status.hasRows()) {
      return PreflightFinding.ok(FOREIGN_WRITES, "The destination has no rows.");
    }
    long rows = countRows(context);
    if (!status.wasSynced()) {
      return PreflightFinding.warning(
          FOREIGN_WRITES,
          rows,
          "The destination table has %s that no sync wrote.".formatted(Words.count(rows, "row"))
              + NEXT_STEP);
    }
    Long left = status.state().rows();
    if (left != null && left != rows) {
      return PreflightFinding.warning(
          FOREIGN_WRITES,
          Math.abs(rows - left),
          "Another program has written the destination table: it has %s where Lockstep left %s."
                  .formatted(Words.count(rows, "row"), Words.number(left))
              + NEXT_STEP);
    }
    return context
        .table()
        .externalWrites()
        .map(
            writes ->
                PreflightFinding.warning(
                    FOREIGN_WRITES,
                    writes.count(),
                    "Another program has written the destination table since the last run (%s)."
                            .formatted(Words.count(writes.count(), writes.unit()))
                        + NEXT_STEP))
        .orElse(PreflightFinding.ok(FOREIGN_WRITES, "There is no sign of another writer."));
  }

  /** Counts the table's rows as the state does, including scd2's closed versions. */
  public static long countRows(TableContext context) {
    return context
        .engine()
        .count("SELECT count(*) FROM " + context.table().relation() + " AS target");
  }
}
