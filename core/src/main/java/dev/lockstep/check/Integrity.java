package dev.lockstep.check;

import dev.lockstep.merge.RowHashes;
import dev.lockstep.state.Checksum;
import dev.lockstep.state.TableState;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Standing;
import dev.lockstep.text.Errors;
import java.util.Optional;

/**
 * Whether a table that is fed by changes still holds what Lockstep wrote. Its source cannot tell,
 * since it need not have every row.
 *
 * @param writtenRows how many rows the checksum counts; 0 if there is none
 * @param storedRows how many the table has, scd2's history included; 0 if there is no checksum
 */
record Integrity(Status status, long writtenRows, long storedRows) {
  static final Integrity NOT_NEEDED = new Integrity(Status.NOT_NEEDED, 0, 0);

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
  static Integrity of(Job job, Standing standing) {
    if (!standing.changesOnly() || standing.schema() == null) {
      return NOT_NEEDED;
    }
    Optional<Checksum> saved = savedChecksum(job);
    if (saved.isEmpty()) {
      return new Integrity(Status.NO_CHECKSUM, 0, 0);
    }
    Checksum checksum = saved.get();
    Checksum.Sum actual = sumOf(job, checksum);
    if (actual.equals(checksum.sum())) {
      Status intact = checksum.verified() ? Status.INTACT : Status.UNVERIFIED;
      return new Integrity(intact, actual.rows(), actual.rows());
    }
    requireUnchanged(job, standing);
    return new Integrity(Status.CHANGED, checksum.sum().rows(), actual.rows());
  }

  static Checksum.Sum sumOf(Job job, Checksum checksum) {
    return new RowHashes(job.engine(), job.table(), checksum.columns()).ofTable();
  }

  /** A check takes no lock, so a difference may be the work of a sync that has run meanwhile. */
  static void requireUnchanged(Job job, Standing standing) {
    if (!savedChecksum(job).equals(Optional.ofNullable(standing.state().checksum()))) {
      throw Errors.passing("A sync changed the table while it was being checked.");
    }
  }

  private static Optional<Checksum> savedChecksum(Job job) {
    return job.table().records().state().map(TableState::checksum);
  }

  Integrity with(Status other) {
    return new Integrity(other, writtenRows, storedRows);
  }
}
