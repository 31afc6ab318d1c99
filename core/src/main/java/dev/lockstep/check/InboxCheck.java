package dev.lockstep.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.state.TableState;
import dev.lockstep.sync.FileHistory;
import dev.lockstep.sync.Intent;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Replay;
import dev.lockstep.sync.Standing;
import dev.lockstep.text.Message;
import org.jspecify.annotations.Nullable;

/**
 * Goes on where an inbox table's checksum gives no PASS. It compares the table with a {@link
 * Replay} of its files, which names the rows that differ, or shows that none does.
 *
 * @param found the check so far
 * @param healer deletes the orphans; null if the check only reports
 */
record InboxCheck(Job job, Connectors connectors, Examination found, @Nullable Healer healer) {
  /** Heals a table from a comparison, if that found orphans. */
  interface Healer {
    void heal(Job job, Examination found, StateUpdate update);
  }

  static boolean appliesTo(Examination found) {
    Integrity.Status status = found.integrity().status();
    return found.intent().standing().usesLedger()
        && (status == Integrity.Status.CHANGED || status == Integrity.Status.UNVERIFIED);
  }

  /** The check with what the files tell, or as it was if they cannot be used. */
  Examination run() {
    try {
      return Replay.with(job, standing(), connectors, this::compare);
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      job.report().warn("The table could not be compared with its files. " + Message.of(e));
      return found;
    }
  }

  private Standing standing() {
    return found.intent().standing();
  }

  private Examination compare(Replay replay) {
    FileHistory history = replay.history();
    boolean changed = found.integrity().status() == Integrity.Status.CHANGED;
    if (changed
        ? !history.isComplete()
        : !history.gone().isEmpty() || history.batches().isEmpty()) {
      return found;
    }
    long unused = replay.load();
    Examination compared =
        replay.compare(true, (replayed, intent) -> examine(replayed, intent, changed));
    if (!compared.showsEqualTables()
        || compared.compared().basis() != Compared.Basis.WHOLE_SOURCE) {
      Integrity.requireUnchanged(job, standing());
      // With files that are not known to be all, a difference proves nothing.
      return changed ? found.withReplay(compared, Integrity.Status.CHANGED) : found;
    } else if (changed && standing().strategy() == Strategy.SCD2) {
      // The edit may be in the history, which was not compared.
      return found;
    }
    job.report()
        .warn(
            "The table equals its files, which all had to be read again to show that. Run repair to renew its checksum.");
    return found.withReplay(compared, Integrity.Status.INTACT);
  }

  private Examination examine(Job replayed, Intent intent, boolean isComplete) {
    boolean heals = healer != null && isComplete;
    Examination compared =
        Examination.of(
            replayed,
            intent,
            connectors,
            null,
            heals ? Examination.Purpose.HEAL : Examination.Purpose.REPORT);
    if (heals) {
      // The checksum stays: it never counted the rows that another program added.
      requireNonNull(healer)
          .heal(
              replayed,
              compared,
              (changes, write) -> {
                TableState unused = write.get();
                return standing().state();
              });
    }
    return compared;
  }
}
