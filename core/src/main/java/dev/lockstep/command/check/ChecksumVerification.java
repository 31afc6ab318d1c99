package dev.lockstep.command.check;

import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.plan.RowHashes;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.Checksum;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import java.util.Optional;

/**
 * Whether a table that is fed by changes still holds what Lockstep wrote, according to its
 * checksum. The source cannot show that, since it need not have every row.
 *
 * @param writtenRows how many rows the checksum counts; 0 if there is no checksum
 * @param storedRows how many rows the table has, including scd2's history; 0 if there is no
 *     checksum
 */
record ChecksumVerification(Status status, long writtenRows, long storedRows) {
  static final ChecksumVerification NOT_NEEDED = new ChecksumVerification(Status.NOT_NEEDED, 0, 0);

  enum Status {
    /** The source is the whole table, or there is no table. */
    NOT_NEEDED,
    INTACT,
    /** Another program has edited, deleted, added or rolled back rows. */
    CHANGED,
    /** It matches a checksum that is not {@link Checksum#verified}. */
    UNVERIFIED,
    NO_CHECKSUM
  }

  /** Hashes the whole table. */
  static ChecksumVerification compute(TableContext context, DestinationStatus status) {
    if (!status.keepsChecksum() || status.schema() == null) {
      return NOT_NEEDED;
    }
    Optional<Checksum> saved = savedChecksum(context);
    if (saved.isEmpty()) {
      return new ChecksumVerification(Status.NO_CHECKSUM, 0, 0);
    }
    Checksum checksum = saved.get();
    Checksum.Sum actual = sumOf(context, checksum);
    if (actual.equals(checksum.sum())) {
      Status intact = checksum.verified() ? Status.INTACT : Status.UNVERIFIED;
      return new ChecksumVerification(intact, actual.rows(), actual.rows());
    }
    requireUnchanged(context, status);
    return new ChecksumVerification(Status.CHANGED, checksum.sum().rows(), actual.rows());
  }

  static Checksum.Sum sumOf(TableContext context, Checksum checksum) {
    return new RowHashes(context.engine(), context.table(), checksum.columns()).ofTable();
  }

  /**
   * Throws a transient error if the saved checksum has changed. A check takes no lock, so a sync
   * may have run meanwhile.
   */
  static void requireUnchanged(TableContext context, DestinationStatus status) {
    if (!savedChecksum(context).equals(Optional.ofNullable(status.state().checksum()))) {
      throw Errors.retryable("A sync changed the table while it was being checked.");
    }
  }

  private static Optional<Checksum> savedChecksum(TableContext context) {
    return context.table().stateStore().state().map(TableState::checksum);
  }

  ChecksumVerification with(Status other) {
    return new ChecksumVerification(other, writtenRows, storedRows);
  }
}
