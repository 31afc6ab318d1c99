package dev.lockstep.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Archive;
import dev.lockstep.connector.Checkpoint;
import dev.lockstep.connector.LoadedFiles;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.merge.Counts;
import dev.lockstep.merge.Coverage;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Optional;

/** Decides what one table's run must read, and hands it to a first load or to a merge. */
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
  private final Options options;
  private final TableState state;
  private final boolean usesLedger;
  private final boolean scoped;

  TableSync(Job job, Extent extent) {
    this.job = job;
    this.extent = extent;
    this.standing = Standing.of(job);
    this.options = standing.options();
    this.state = standing.state();
    this.usesLedger = standing.changesOnly() && job.spec().source().isFiles();
    this.scoped = options.has(Option.SCOPE);
  }

  Outcome run() {
    Optional<Archive> archive = options.endpoint(Option.ARCHIVE).map(this::archive);
    Outcome outcome = sync();
    // By the committed ledger, so that files which a killed run loaded but left are moved too.
    archive
        .filter(folder -> outcome == Outcome.CURRENT)
        .ifPresent(folder -> folder.take(job.table().records().files()));
    return outcome;
  }

  private Archive archive(Endpoint folder) {
    Archive archive = job.source().archive(job.spec().sourceTable(), folder.path());
    if (!usesLedger) {
      throw Errors.refused(
          "archive needs changes: true. Otherwise the files are the whole table, and moving them"
              + " would empty it.");
    }
    if (job.table().holds(folder.path())) {
      throw Errors.refused(
          "The archive %s lies in the destination table's folder, where its files would count as rows. Choose a folder outside it.",
          folder);
    }
    return archive;
  }

  private Outcome sync() {
    Definition definition =
        Definition.of(job.spec(), options, standing.strategy(), standing.changesOnly());
    return usesLedger ? syncNewFiles(definition) : syncTable(definition);
  }

  private Outcome syncTable(Definition declared) {
    SourceTable source = sourceTable(Optional.empty());
    if (source.schema().columns().isEmpty()) {
      return nothingToLoad(source);
    }
    Plan plan = plan(source);
    Definition definition = declared.withColumns(plan);
    boolean continues = continues(definition) && plan.rules().owed().isEmpty();
    if (extent == Extent.EVERYTHING || (plan.cursor() != null && (!continues || scoped))) {
      plan = plan.searchingEverywhere();
    }
    Window window = Window.of(job, plan, continues ? state.cursor() : null, reach());
    Coverage partial = continues ? Coverage.OVERLAPPING : Coverage.UNVOUCHED;
    boolean increment = continues && standing.changesOnly() && extent != Extent.EVERYTHING;
    Coverage coverage = window.isComplete() && !increment ? Coverage.COMPLETE : partial;
    return load(
        window, new Landing(job, plan, standing, definition, coverage, List.of(), !continues));
  }

  /**
   * Only files that are not yet loaded are looked at, so their columns are no part of the
   * definition.
   */
  private Outcome syncNewFiles(Definition definition) {
    boolean continues = continues(definition);
    boolean readsAll = !continues || scoped || extent == Extent.EVERYTHING;
    // Only a version makes the order of batches immaterial, and only the ledger leads to the next.
    boolean inBatches = options.has(Option.VERSION) && !scoped && extent == Extent.SINCE_LAST_RUN;
    Ledger ledger =
        new Ledger(
            job,
            standing,
            readsAll,
            inBatches ? LoadedFiles.Unlike.POSTPONE : LoadedFiles.Unlike.REFUSE);
    SourceTable source = sourceTable(Optional.of(ledger.loaded()));
    ledger.warn(source);
    if (source.schema().columns().isEmpty()) {
      return nothingToLoad(source);
    }
    Plan plan = readsAll ? plan(source).searchingEverywhere() : plan(source);
    Window window = Window.of(job, plan, continues ? state.cursor() : null, reach());
    List<SourceFile> files = scoped ? List.of() : source.origin().entries();
    try {
      Outcome outcome =
          load(
              window,
              new Landing(
                  job, plan, standing, definition, ledger.coverage(plan), files, !continues));
      return source.origin().hasMore() ? Outcome.BEHIND : outcome;
    } catch (LockstepException e) {
      throw ledger.explain(e, source);
    }
  }

  private Plan plan(SourceTable source) {
    refuseOwnTable(source);
    Plan plan = new Planner(job, standing, source).plan();
    refuseSecondCopies(plan);
    job.table().arrange(plan.arrangement(), job.report()::warn);
    return plan;
  }

  private Outcome load(Window window, Landing landing) {
    Plan plan = landing.plan();
    if (!standing.filled() && !scoped) {
      TableState.Load unfinished = extent == Extent.EVERYTHING ? null : state.load();
      FirstLoad load =
          new FirstLoad(job, plan, window, landing.definition(), state.withLoad(unfinished));
      if (load.isWorthwhile()) {
        return load.run(landing);
      }
    }
    Stage stage = Stage.of(job, plan, window);
    window.warnIfNothingRead(stage.rows());
    landing.merge(stage.relation(), stage.rows(), window.nextCursor());
    return Outcome.CURRENT;
  }

  private Window.Reach reach() {
    if (scoped) {
      return Window.Reach.SCOPE;
    }
    return usesLedger || extent == Extent.EVERYTHING
        ? Window.Reach.EVERYTHING
        : Window.Reach.SINCE_CURSOR;
  }

  /** Whether the saved progress is good for this table and this definition. */
  private boolean continues(Definition definition) {
    if (!standing.isRecognised()) {
      return false;
    }
    List<String> changed = definition.changesSince(state.definition());
    boolean voidsProgress = state.cursor() != null || usesLedger;
    if (!changed.isEmpty()
        && (voidsProgress || changed.contains(Option.SOURCE_TABLE.toString()))
        && !scoped) {
      job.report()
          .warn(
              "The table's definition changed (%s), so everything is read again and compared."
                  .formatted(String.join(", ", changed)));
    }
    return changed.isEmpty();
  }

  private SourceTable sourceTable(Optional<LoadedFiles> ledger) {
    SourceTable source =
        options.has(Option.QUERY)
            ? query()
            : job.source().table(job.spec().sourceTable(), standing.storedColumns(), ledger);
    source.notes().forEach(job.report()::warn);
    return source;
  }

  private SourceTable query() {
    if (SourceQuery.boundsItself(options) && !job.spec().options().has(Option.CURSOR)) {
      throw Errors.refused("The query uses :cursor. Name the column that it follows with cursor.");
    }
    return job.source().query(SourceQuery.bind(options, "NULL"));
  }

  private Outcome nothingToLoad(SourceTable source) {
    if (!standing.changesOnly()) {
      throw Errors.refused(
          "The source has no file or row to tell the table's columns by, and a missing source never"
              + " deletes rows. Check the source.");
    }
    RunRecord run = job.report().ifCommitted(Counts.NONE, state.cursor());
    job.table().commit(() -> new Checkpoint(state, source.origin().entries(), run));
    return Outcome.CURRENT;
  }

  private void refuseSecondCopies(Plan plan) {
    if (standing.changesOnly()
        && plan.key().isEmpty()
        && (extent == Extent.EVERYTHING || (scoped && usesLedger))) {
      throw Errors.refused(
          "%s is refused for a keyless append of changes: rows that are read again cannot be told"
              + " from new ones. Set key, or load into a new table.",
          extent == Extent.EVERYTHING ? "--full-refresh" : Option.SCOPE);
    }
  }

  private void refuseOwnTable(SourceTable source) {
    if (job.table().is(source.relation(), job.source().engine())
        || source.origin().paths().stream().anyMatch(job.table()::holds)) {
      throw Errors.refused(
          "The source table is the destination table, and a source is only read. Set"
              + " destination_table, or another destination.");
    }
  }
}
