package dev.lockstep.sync;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Checkpoint;
import dev.lockstep.connector.HiddenTable;
import dev.lockstep.connector.Reading;
import dev.lockstep.merge.Fitting;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fills an absent or empty table. Chunks commit to a hidden table together with their position, so
 * that a killed load goes on where it stopped; the table itself changes once, at the end.
 */
final class FirstLoad {
  private final Job job;
  private final Plan plan;
  private final Window window;
  private final TableState state;
  private final HiddenTable hidden;
  private final Chunks chunks;
  private final String fingerprint;
  private final TableState.@Nullable Load resumed;
  private final @Nullable String firstEnd;

  FirstLoad(Job job, Plan plan, Window window, Definition definition, TableState state) {
    this.job = job;
    this.plan = plan;
    this.window = window;
    this.state = state;
    this.hidden = job.table().hidden();
    this.chunks = Chunks.of(job, plan, window);
    this.fingerprint =
        Digest.of(
            String.join(
                "\0",
                job.source().identity(),
                definition.digests().toString(),
                Sql.list(plan.staged(), column -> column.name() + " " + column.type()),
                chunks.axis()));
    this.resumed = resumable(state.load());
    this.firstEnd = resumed == null ? chunks.after(null) : null;
  }

  private TableState.@Nullable Load resumable(TableState.@Nullable Load load) {
    boolean intact =
        load != null
            && !chunks.axis().isEmpty()
            && load.plan().equals(fingerprint)
            && hidden.exists()
            && job.engine().count("SELECT count(*) FROM " + hidden.relation()) == load.rows();
    return intact ? load : null;
  }

  /** One chunk for a table that exists, or that needs a merge anyway, is better staged as usual. */
  boolean isWorthwhile() {
    return resumed != null || firstEnd != null || isPublishedAsItIs();
  }

  private boolean isPublishedAsItIs() {
    return plan.stored() == null && plan.rules().takesRowsAsTheyAre();
  }

  TableSync.Outcome run(Landing landing) {
    if (resumed != null) {
      job.report().warn("The first load resumed after " + Words.count(resumed.rows(), "row") + ".");
    }
    try {
      TableState.Load load = resumed != null ? resumed : loadChunk(null, firstEnd);
      while (load.next() != null) {
        load = loadChunk(load, chunks.after(load.next()));
      }
      finish(load, landing);
      boolean aged = plan.cursor() == null || !nextRead(load).equals(window.nextRead());
      return resumed != null && aged ? TableSync.Outcome.BEHIND : TableSync.Outcome.CURRENT;
    } catch (LockstepException e) {
      if (e.kind() == LockstepException.Kind.REFUSED) {
        discard(e);
      }
      throw e;
    }
  }

  private TableState.Load loadChunk(TableState.@Nullable Load before, @Nullable String end) {
    long loaded = before == null ? 0 : before.rows();
    long expected = window.expectedRows();
    Reading reading =
        window
            .query()
            .reading(
                read -> job.report().progress("reading", loaded + read, expected),
                chunks.between(before == null ? null : before.next(), end));
    Checkpoint committed =
        job.table()
            .commit(
                () -> {
                  if (before == null) {
                    hidden.create(plan.staged());
                  }
                  long rows = hidden.load(plan.staged(), reading);
                  plan.source().origin().confirm().run();
                  NextRead next = before == null ? window.nextRead() : nextRead(before);
                  return Checkpoint.of(
                      state.withLoad(
                          new TableState.Load(
                              fingerprint, next.cursor(), next.counts(), end, loaded + rows)));
                });
    TableState.Load load = requireNonNull(committed.state().load());
    job.report().hidden(load.rows() - loaded);
    job.report().progress("loading", load.rows(), expected);
    return load;
  }

  private static NextRead nextRead(TableState.Load load) {
    return new NextRead(load.cursor(), load.counts());
  }

  private void finish(TableState.Load load, Landing landing) {
    TableState.Load settled = settle(load);
    if (!isPublishedAsItIs()) {
      landing.merge(hidden.relation(), settled.rows(), nextRead(settled));
      return;
    }
    // The types are the table's own, so this refuses only what its storage cannot hold.
    Fitting.of(job.engine(), plan.rules(), hidden.relation(), plan.staged(), List.of());
    KeyCheck keys = new KeyCheck(job.engine(), plan.rules().key());
    if (!plan.key().isEmpty() && !plan.rules().hasUniqueKey()) {
      keys.refuseNulls(hidden.relation());
    }
    try {
      landing.publish(settled.rows(), nextRead(settled));
    } catch (LockstepException e) {
      // Building the primary key is the check; only its failure is worth a search for examples.
      if (e.kind() == LockstepException.Kind.REFUSED && plan.rules().hasUniqueKey()) {
        keys.refuseNulls(hidden.relation());
        keys.refuseRepeats(hidden.relation());
      }
      throw e;
    }
  }

  /**
   * Removes the older copies of rows that were edited after their chunk, and so came again. The
   * source is asked first whether the key repeats there too, which no settling may hide.
   */
  private TableState.Load settle(TableState.Load load) {
    MergeRules rules = plan.rules();
    boolean oneChunk = resumed == null && firstEnd == null;
    if (oneChunk
        || !chunks.letRowsMove()
        || !rules.hasUniqueKey()
        || new KeyCheck(job.engine(), rules.key()).repeats(hidden.relation()).isEmpty()) {
      return load;
    }
    if (!plan.sourceProvesKey()) {
      KeyCheck inSource = new KeyCheck(job.source().engine(), plan.key());
      String rows = window.query().rows();
      if (rules.version() == null) {
        inSource.refuseRepeats(rows);
      } else if (inSource.repeats(rows).isPresent()) {
        return load;
      }
    }
    Checkpoint committed =
        job.table()
            .commit(
                () -> {
                  long left = load.rows() - hidden.keepLastLoaded(rules.key());
                  return Checkpoint.of(state.withLoad(load.at(null, left)));
                });
    return requireNonNull(committed.state().load());
  }

  /** Rows that were refused once would be refused again, even after the source is mended. */
  private void discard(LockstepException refusal) {
    try {
      if (hidden.exists()) {
        job.table()
            .commit(
                () -> {
                  hidden.drop();
                  return Checkpoint.of(state.withLoad(null));
                });
      }
    } catch (LockstepException e) {
      refusal.addSuppressed(e);
    }
  }
}
