package dev.lockstep.command.check.compare;

import dev.lockstep.merge.convert.BadRows;
import dev.lockstep.plan.UncopiedColumns;
import dev.lockstep.state.Uncompared;

/**
 * What a check compared, and what it left out. Every kind of check must state this before a {@code
 * VerdictDecision} can be made.
 *
 * @param sourceRows the source rows that were read and belong in the table
 * @param storedRows the stored rows that were examined
 * @param storedRowsLeftOut the stored rows outside the window or the scope
 * @param badRows the source rows that had a bad value
 */
public record CheckCoverage(
    Basis basis,
    long sourceRows,
    long storedRows,
    long storedRowsLeftOut,
    UncopiedColumns columnsLeftOut,
    BadRows badRows) {

  /** What the stored rows were compared with. */
  public enum Basis {
    /** Every row of a source table. If both tables are empty, that proves them equal. */
    WHOLE_SOURCE,
    /** The source rows that meet a condition. A wrong condition may match none. */
    FILTERED_SOURCE,
    /**
     * The changes that no sync has loaded yet. {@code ChecksumVerification} covers the stored rows.
     */
    NEW_CHANGES
  }

  public Uncompared uncompared() {
    return new Uncompared(storedRowsLeftOut, columnsLeftOut.all());
  }
}
