package dev.lockstep.command.check;

import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.Checksum;
import dev.lockstep.state.TableState;
import java.util.List;
import java.util.function.Supplier;

/**
 * Updates the checksum during a repair from a database table of changes. Old rows may have been
 * purged from that table, so a repair cannot always undo another program's edits.
 *
 * @param sawEverything whether every source row was compared, and none was skipped
 */
record ChangesRepair(
    TableContext context,
    TableMapping mapping,
    Checksum saved,
    long sourceRows,
    boolean sawEverything)
    implements StateUpdate {
  @Override
  public TableState around(ClassifiedRows changes, Supplier<TableState> write) {
    boolean wasIntact = ChecksumVerification.sumOf(context, saved).equals(saved.sum());
    TableState state = write.get();
    Checksum.Sum actual = ChecksumVerification.sumOf(context, saved);
    long stored =
        mapping
            .expectedTarget(context, mapping.rules(), List.of())
            .count(context.engine(), mapping.rules());
    if (sawEverything && stored == sourceRows) {
      return state.withChecksum(saved.renewed(actual));
    } else if (wasIntact || actual.equals(saved.sum())) {
      return state.withChecksum(saved.with(saved.columns(), actual));
    }
    if (saved.verified()) {
      context
          .recorder()
          .warn(
              "The table still differs from what Lockstep wrote, in rows that the source of changes does not have. "
                  + CheckIssues.ACCEPT);
    }
    return state;
  }
}
