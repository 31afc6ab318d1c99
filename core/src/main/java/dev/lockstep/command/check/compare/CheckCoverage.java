package dev.lockstep.command.check.compare;

import dev.lockstep.merge.convert.BadRows;
import dev.lockstep.plan.UncopiedColumns;
import dev.lockstep.state.Uncompared;

/**
 * What a check compared, and what it did not. Every way of reading a source has to state this
 * before there can be a {@code VerdictDecision}.
 *
 * @param sourceRows the rows read that belong in the table
 * @param storedRows the stored rows that were looked at
 * @param storedRowsLeftOut those that were not, as they lie outside a window or a scope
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
    /** The source rows that a condition lets through, which may be none by mistake. */
    FILTERED_SOURCE,
    /**
     * The changes that no sync has loaded yet. The stored rows answer to an {@code
     * ChecksumVerification}.
     */
    NEW_CHANGES
  }

  public Uncompared uncompared() {
    return new Uncompared(storedRowsLeftOut, columnsLeftOut.all());
  }
}
