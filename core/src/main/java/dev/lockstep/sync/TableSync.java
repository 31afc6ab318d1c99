package dev.lockstep.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Archive;
import dev.lockstep.connector.Checkpoint;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.connector.SourceFile.Status;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.merge.Counts;
import dev.lockstep.pipeline.Option;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.TableState;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Carries out one table's {@link Intent}, by a first load or by a merge. */
final class TableSync {
  /** How the table stands after a run. */
  enum Outcome {
    CURRENT,
    /** There is more to read: a resumed first load's early chunks have aged, or files are left. */
    BEHIND
  }

  private final Job job;
  private final Extent extent;
  private final Standing standing;

  private TableSync(Job job, Extent extent) {
    this.job = job;
    this.extent = extent;
    this.standing = Standing.of(job);
    standing.admit(job);
  }

  /** Syncs until the table is current. */
  static void run(Job job, Extent extent) {
    Outcome outcome = new TableSync(job, extent).run();
    while (outcome == Outcome.BEHIND) {
      outcome = new TableSync(job, Extent.SINCE_LAST_RUN).run();
    }
  }

  private Outcome run() {
    Optional<Archive> archive = standing.archive(job);
    Outcome outcome = sync(new Intent(job, standing, extent));
    // By the committed ledger, so that files which a killed run loaded but left are moved too.
    if (archive.isPresent() && outcome == Outcome.CURRENT) {
      job.table().awaitDurable();
      moveFiles(archive.get());
    }
    return outcome;
  }

  /**
   * The ledger usually learns of the move with the next commit. That is too late for a file that a
   * later one has followed: if it were moved back before then, it would not load again.
   */
  private void moveFiles(Archive archive) {
    List<SourceFile> ledger = job.table().records().files();
    Set<SourceFile> moved = new HashSet<>(archive.take(ledger));
    long last = ledger.stream().mapToLong(SourceFile::batch).max().orElse(0);
    if (moved.stream().anyMatch(file -> file.batch() < last)) {
      List<SourceFile> next =
          ledger.stream()
              .map(file -> moved.contains(file) ? file.with(Status.ARCHIVED) : file)
              .toList();
      TableState state = job.table().records().state().orElseThrow();
      job.table().commit(() -> new Checkpoint(state, next, null));
    }
  }

  private Outcome sync(Intent intent) {
    SourceTable.Origin origin = intent.source().origin();
    if (intent.plan().isEmpty()) {
      RunRecord run = job.report().ifCommitted(Counts.NONE, standing.state().cursor());
      ChecksumUpdate checksum = new ChecksumUpdate(job, standing, intent.nextLedger());
      checksum.noChange();
      TableState state = standing.state().withChecksum(checksum.result());
      job.table().commit(() -> new Checkpoint(state, intent.nextLedger(), run));
      return origin.hasMore() ? Outcome.BEHIND : Outcome.CURRENT;
    }
    intent.arrange();
    Window window = intent.window();
    try {
      if (!intent.continues()) {
        new Preflight(job, standing, window.query()).guardRead(window.expectedRows());
      } else if (standing.state().strategy() == null && !standing.changesOnly()) {
        // The cursor was given, and nothing has vouched for the key of the rows before it.
        new Preflight(job, standing, window.query().whole()).guard(window.expectedRows());
      }
      Outcome outcome = load(window, intent.landing(window));
      return origin.hasMore() ? Outcome.BEHIND : outcome;
    } catch (LockstepException e) {
      throw intent.explain(e);
    }
  }

  private Outcome load(Window window, Landing landing) {
    Plan plan = landing.plan();
    if (!standing.filled() && !standing.options().has(Option.SCOPE)) {
      TableState state = standing.state();
      FirstLoad load =
          new FirstLoad(
              job,
              plan,
              window,
              landing.definition(),
              extent == Extent.EVERYTHING ? state.withLoad(null) : state);
      if (load.isWorthwhile()) {
        return load.run(landing);
      }
    }
    Stage stage = Stage.of(job, plan, window);
    landing.merge(stage.relation(), stage.rows(), window.nextRead());
    return Outcome.CURRENT;
  }
}
