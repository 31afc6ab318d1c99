package dev.lockstep.check;

import dev.lockstep.merge.Changes;
import dev.lockstep.state.Checksum;
import dev.lockstep.state.TableState;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Plan;
import java.util.List;
import java.util.function.Supplier;

/**
 * Keeps the checksum through a repair from a database table of changes. That table may have lost
 * old rows, so a repair does not always undo what another program did.
 *
 * @param sawEverything whether the look was of every source row, and left none of them alone
 */
record ChangesRepair(Job job, Plan plan, Checksum saved, long sourceRows, boolean sawEverything)
    implements StateUpdate {
  @Override
  public TableState around(Changes changes, Supplier<TableState> write) {
    boolean wasIntact = Integrity.sumOf(job, saved).equals(saved.sum());
    TableState state = write.get();
    Checksum.Sum actual = Integrity.sumOf(job, saved);
    long stored =
        job.foreseenTarget(plan, plan.rules(), List.of()).count(job.engine(), plan.rules());
    if (sawEverything && stored == sourceRows) {
      return state.withChecksum(saved.renewed(actual));
    } else if (wasIntact || actual.equals(saved.sum())) {
      return state.withChecksum(saved.with(saved.columns(), actual));
    }
    if (saved.verified()) {
      job.report()
          .warn(
              "The table still differs from what Lockstep wrote, in rows that the source of changes does not have. "
                  + Objections.ACCEPT);
    }
    return state;
  }
}
