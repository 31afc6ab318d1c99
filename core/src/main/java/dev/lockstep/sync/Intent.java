package dev.lockstep.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.LoadedFiles;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.merge.Coverage;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a sync is about to read and why, worked out before any row is read or written. */
public final class Intent {
  private static final int NAMED_FILES = 3;

  private final Job job;
  private final Extent extent;
  private final Standing standing;
  private final Options options;
  private final boolean scoped;
  private final @Nullable Ledger ledger;
  private final SourceTable source;
  private final Definition definition;
  private final boolean continues;
  private final @Nullable Plan plan;

  public Intent(Job job, Standing standing, Extent extent) {
    this.job = job;
    this.extent = extent;
    this.standing = standing;
    this.options = standing.options();
    this.scoped = options.has(Option.SCOPE);
    Definition declared =
        Definition.of(job.spec(), options, standing.strategy(), standing.changesOnly());
    Plan resolved;
    boolean rereads;
    if (standing.usesLedger()) {
      // Only files that are not yet loaded are looked at, so their columns are no part of the
      // definition.
      this.definition = declared;
      this.continues = continues(declared);
      rereads = !continues || scoped || extent == Extent.EVERYTHING;
      this.ledger = new Ledger(job, standing, rereads);
      this.source = sourceTable(Optional.of(ledger.loaded()));
      ledger.warn(source);
      resolved = resolve(source);
      rereads |= !source.origin().delivery().earlier().isEmpty();
    } else {
      this.ledger = null;
      this.source = sourceTable(Optional.empty());
      resolved = resolve(source);
      this.definition = resolved == null ? declared : declared.withColumns(resolved);
      this.continues =
          resolved != null && continues(definition) && resolved.rules().owed().isEmpty();
      rereads =
          extent == Extent.EVERYTHING || (options.has(Option.CURSOR) && (!continues || scoped));
    }
    this.plan = resolved != null && rereads ? resolved.searchingEverywhere() : resolved;
  }

  private SourceTable sourceTable(Optional<LoadedFiles> loaded) {
    SourceTable table =
        options.has(Option.QUERY)
            ? query()
            : job.source()
                .table(job.spec().sourceTable(), new TableGuidance(job, standing), loaded);
    table.notes().forEach(job.report()::warn);
    return table;
  }

  private SourceTable query() {
    if (SourceQuery.boundsItself(options) && !job.spec().options().has(Option.CURSOR)) {
      throw Errors.refused("The query uses :cursor. Name the column that it follows with cursor.");
    }
    return CursorQuery.whole(job, options);
  }

  private @Nullable Plan resolve(SourceTable table) {
    if (table.schema().columns().isEmpty()) {
      if (!standing.changesOnly()) {
        throw Errors.refused(
            "The source has no file or row to tell the table's columns by, and a missing source never deletes rows. Check the source.");
      }
      return null;
    }
    if (job.table().is(table.relation(), job.source().engine())
        || table.origin().paths().stream().anyMatch(job.table()::holds)) {
      throw Errors.refused(
          "The source table is the destination table, and a source is only read. Set destination_table, or another destination.");
    }
    return new Planner(job, standing, table).plan();
  }

  private boolean continues(Definition now) {
    if (!standing.isRecognised()) {
      return false;
    }
    List<String> changed = now.changesSince(standing.state().definition());
    boolean voidsProgress = standing.state().cursor() != null || standing.usesLedger();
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

  /** Whether the saved progress is good for this table and this definition. */
  public boolean continues() {
    return continues;
  }

  public Standing standing() {
    return standing;
  }

  public SourceTable source() {
    return source;
  }

  /** Finds the source table anew. */
  public SourceTable sourceAsItIsNow() {
    SourceTable now = sourceTable(Optional.empty());
    if (!now.schema().columns().equals(source.schema().columns())) {
      throw Errors.passing("The source's columns changed during the run. Run it again.");
    }
    return now;
  }

  /** Empty if a source of changes has nothing new. */
  public Optional<Plan> plan() {
    return Optional.ofNullable(plan);
  }

  /** Whether the deletes that the table remembers are in terms of today's key and version. */
  public boolean keepsTombstones() {
    return definition.keepsTombstones(plan().orElseThrow().rules(), standing.state().definition());
  }

  /** What decides whether a heal or a repair may write the rows that it has looked up. */
  public DeleteGuard secondLookGuard() {
    return new DeleteGuard(job, standing, definition, DeleteGuard.Read.SECOND_LOOK);
  }

  /** Whether a ledger proves that none of the rows to read has been loaded. */
  public boolean readsOnlyUnseenRows() {
    return ledger != null && ledger.coverage(plan().orElseThrow()) == Coverage.UNSEEN;
  }

  /** Announces the writes, and refuses those that the table cannot take. */
  public void arrange() {
    Plan known = plan().orElseThrow();
    if (standing.changesOnly()
        && known.key().isEmpty()
        && (extent == Extent.EVERYTHING || (scoped && ledger != null))) {
      throw Errors.refused(
          "%s is refused for a keyless append of changes: rows that are read again cannot be told from new ones. Set key, or load into a new table.",
          extent == Extent.EVERYTHING ? "--full-refresh" : Option.SCOPE);
    }
    new Redelivery(job, standing, known).admitColumns();
    new SchemaChange(known, standing, List.of()).admit();
    job.table().arrange(known.arrangement(), job.report()::warn);
  }

  /** Looks at the source's cursor. */
  public Window window() {
    Window.Reach reach =
        scoped
            ? Window.Reach.SCOPE
            : ledger != null || extent == Extent.EVERYTHING
                ? Window.Reach.EVERYTHING
                : Window.Reach.SINCE_CURSOR;
    TableState state = standing.state();
    NextRead last =
        continues ? new NextRead(state.cursor(), state.lastRead().counts()) : NextRead.NONE;
    Window window = Window.of(job, plan().orElseThrow(), last, reach);
    if (window.isComplete()) {
      CursorQuery.refuseIfIncomplete(job.source().engine(), plan().orElseThrow());
    }
    return window;
  }

  /** How the window's rows will go into the table. */
  public Landing landing(Window window) {
    Plan known = plan().orElseThrow();
    Coverage coverage = ledger == null ? coverage(window) : ledger.coverage(known);
    return new Landing(
        job,
        known,
        standing,
        definition,
        new Redelivery(job, standing, known).isWholeTable() ? Coverage.COMPLETE : coverage,
        nextLedger(),
        !continues && ledger == null);
  }

  /** The ledger to commit; empty if it stays as it is. */
  List<SourceFile> nextLedger() {
    List<SourceFile> files = source.origin().delivery().ledger();
    return ledger == null || scoped || (plan == null && ledger.isStored(files)) ? List.of() : files;
  }

  private Coverage coverage(Window window) {
    boolean increment = continues && standing.changesOnly() && extent != Extent.EVERYTHING;
    if (window.isComplete() && !increment) {
      return Coverage.COMPLETE;
    }
    return continues ? Coverage.OVERLAPPING : Coverage.UNVOUCHED;
  }

  /** Adds the files to a refusal of their rows, and the way out if old files may have caused it. */
  public LockstepException explain(LockstepException failure) {
    LockstepException located = namingFiles(failure);
    return ledger == null ? located : ledger.explain(located, source);
  }

  /** The merge knows a row by its key, but the user has to mend it in a file. */
  private LockstepException namingFiles(LockstepException failure) {
    List<Path> files = source.origin().paths();
    if (failure.kind() != LockstepException.Kind.REFUSED
        || !job.spec().source().isFiles()
        || files.isEmpty()) {
      return failure;
    }
    int named = Math.min(files.size(), NAMED_FILES);
    return Errors.explain(
        failure,
        "The rows come from %s%s."
            .formatted(
                Sql.list(files.subList(0, named), Path::toString),
                named == files.size()
                    ? ""
                    : " and " + Words.count(files.size() - named, "more file")));
  }
}
