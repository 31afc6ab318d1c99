package dev.lockstep.command.check.compare;

import dev.lockstep.connector.Connectors;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Batch;
import dev.lockstep.merge.DifferenceSearch;
import dev.lockstep.merge.Differences;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.convert.BadRows;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.pipeline.Option;
import dev.lockstep.plan.PartialRecordSupport;
import dev.lockstep.plan.ReadPlanner;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.plan.UncopiedColumns;
import dev.lockstep.read.CursorQueryCheck;
import dev.lockstep.read.KeyLookup;
import dev.lockstep.read.SourceQuery;
import dev.lockstep.read.Stage;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.DifferenceCounts;
import dev.lockstep.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table with its source. The two sides are read at different times, and possibly through
 * a window, so a difference from {@link #firstPass} counts only once {@link #confirm} has found it
 * too. Not thread-safe.
 */
public final class TableComparison {
  private final TableContext context;
  private final Connectors connectors;
  private final ReadPlanner planner;
  private final TableMapping mapping;
  private final NextSync next;
  private final CheckFilters filters;

  private final boolean onlyNewRows;
  private SourceQuery query;
  private List<Action> pendingActions = List.of();
  private BadRows lastBadRows = BadRows.NONE;
  private int passes;

  public TableComparison(
      TableContext context, Connectors connectors, ReadPlanner planner, @Nullable Duration window) {
    this.context = context;
    this.connectors = connectors;
    this.planner = planner;
    this.mapping = planner.mapping().orElseThrow().forChecking(context.engine().dialect());
    CursorQueryCheck.refuseIfIncomplete(context.source().engine(), mapping);
    this.next = NextSync.of(context, planner);
    this.onlyNewRows = planner.status().usesLedger() || oldChangesConflict();

    CheckFilters asked = CheckFilters.of(context, mapping, window);
    this.filters = onlyNewRows ? asked.and(next.reads()) : asked;
    this.query = query(mapping);
  }

  private SourceQuery query(TableMapping readMapping) {
    return SourceQuery.withPendingFlag(
        context.source().engine(), readMapping, filters.source(), next.pendingCondition());
  }

  /**
   * Whether the source has several changes for one key and no version to show which is the latest.
   */
  private boolean oldChangesConflict() {
    MergeRules rules = mapping.rules();
    if (!rules.changesOnly()
        || rules.version() != null
        || rules.key().isEmpty()
        || mapping.sourceProvesKey()) {
      return false;
    }
    SourceEngine source = context.source().engine();
    return !rules.hasUniqueKey()
        || new KeyCheck(source, mapping.key())
            .describeDuplicates(SourceQuery.of(source, mapping, null).rows())
            .isPresent();
  }

  /** Whether only the changes that the next sync reads are compared. */
  public boolean seesOnlyNewRows() {
    return onlyNewRows;
  }

  /** Returns the rows with bad values from the most recent pass. */
  public BadRows lastBadRows() {
    return lastBadRows;
  }

  /** Whether the user's window or scope leaves rows out. */
  public boolean isLimited() {
    return filters.chosen();
  }

  /** Returns what the first pass covered. Call it before any other pass. */
  public CheckCoverage compared(FirstPass firstPass) {
    boolean filtered =
        !filters.source().isEmpty()
            || filters.chosen()
            || Stream.of(Option.WHERE, Option.QUERY).anyMatch(mapping.rules().options()::has);
    long leftOut =
        filters.stored().isEmpty()
            ? 0
            : mapping
                    .expectedTarget(context, mapping.rules(), List.of())
                    .count(context.engine(), mapping.rules())
                - firstPass.storedRows();
    return new CheckCoverage(
        onlyNewRows
            ? CheckCoverage.Basis.NEW_CHANGES
            : filtered ? CheckCoverage.Basis.FILTERED_SOURCE : CheckCoverage.Basis.WHOLE_SOURCE,
        firstPass.sourceRows() + firstPass.rejected().needingRepair(),
        firstPass.storedRows(),
        Math.max(0, leftOut),
        UncopiedColumns.of(context, mapping, planner.status()),
        lastBadRows);
  }

  public FirstPass firstPass() {
    CandidateRows candidates = findCandidates();
    Read read = convert(candidates.stage());
    Differences found = compare(read, covered(candidates));
    pendingActions = next.deletes(found);
    markPending(found);
    long markers = read.batch.countDeleteMarkers(context.engine(), mapping.rules());
    return new FirstPass(
        found,
        candidates.equalRows() + read.batch.rows() - markers,
        read.batch.outdated() + markers,
        candidates.storedRows(),
        rejected(read));
  }

  /** Counts each rejected row as missing, or as stale if the table has its key. */
  private DifferenceCounts rejected(Read read) {
    BadRows badRows = read.batch.badRows();
    if (badRows.rejected() == 0 || onlyNewRows) {
      return DifferenceCounts.NONE;
    }
    context
        .recorder()
        .warn(
            "A bad value keeps %s out of the table. %s"
                .formatted(Words.count(badRows.rejected(), "row"), badRows.example()));
    MergeEngine engine = context.engine();
    MergeRules rules = read.converted.rules();
    if (!rules.hasUniqueKey()) {
      return new DifferenceCounts(0, badRows.rejected(), 0, 0, 0, List.of(), Map.of());
    }
    String key = new Equality(engine.dialect()).exact("source", rules.key());
    // A key that was itself a bad value is NULL now, so each such row counts as missing.
    long rows =
        engine.count(
            "SELECT sum(CASE WHEN nameless > 0 THEN nameless ELSE 1 END) FROM (SELECT sum(CASE WHEN %s THEN 1 ELSE 0 END) AS nameless FROM %s AS source GROUP BY %s) AS rejected"
                .formatted(
                    new KeyCheck(engine, rules.key()).anyNull("source"),
                    badRows.rejectedRows(),
                    key));
    String stored =
        mapping
            .expectedTarget(context, rules, read.converted.widened())
            .rows(
                engine.dialect(),
                rules,
                List.of(badRows.keys(engine, rules).containsKeyOf("target")));
    long stale = Math.min(rows, engine.count("SELECT count(*) FROM " + stored + " AS target"));
    return new DifferenceCounts(0, rows - stale, stale, 0, 0, List.of(), Map.of());
  }

  /**
   * Reads the source again for the differences that meet a condition, and removes those from {@code
   * earlier}. The returned supplier compares that read with the table as it is when the supplier is
   * called.
   */
  public Supplier<Differences> confirm(Differences earlier, String toConfirm) {
    if (context.source().engine().dialect().has(Feature.COLUMNAR)) {
      // In the embedded engine, the relation may list the files of a table version that is no
      // longer current.
      query = query(mapping.withSource(planner.sourceAsItIsNow()));
    }
    if (mapping.key().isEmpty()) {
      CandidateRows candidates = findCandidates();
      Read read = convert(candidates.stage());
      return () -> {
        Differences found = compare(read, covered(candidates));
        found.retainConfirmedAbsentRows(earlier, toConfirm);
        earlier.retainWhere("1 = 0");
        return markPending(found);
      };
    }
    KeySet keys = earlier.keys(toConfirm);
    Read read = convert(new KeyLookup(context, query).rowsOf(keys));
    return () -> {
      earlier.removeKeys(keys);
      return markPending(compare(read, List.of(keys.containsKeyOf("target"))));
    };
  }

  /** Marks the differences that change capture will bring. Call it after the last pass. */
  public void markCapturedAsPending(List<Differences> found) {
    if (next.willRun() && next.capture() != null) {
      new PendingChanges(context, planner, next.capture()).mark(found);
    }
  }

  private CandidateRows findCandidates() {
    MergeTarget target = mapping.expectedTarget(context, mapping.rules(), List.of());
    return CandidateRows.of(
        context,
        connectors,
        query,
        target,
        target.rows(context.engine().dialect(), mapping.rules(), filters.stored()));
  }

  private List<String> covered(CandidateRows candidates) {
    // Rows from a new file are new even if they equal stored rows, so no stored row is compared.
    return planner.readsOnlyNewFiles()
        ? List.of("1 = 0")
        : Stream.concat(filters.stored().stream(), candidates.covered().stream()).toList();
  }

  private record Read(ConvertedRows converted, Batch batch) {}

  private Read convert(Stage stage) {
    context.recorder().progress("comparing", stage.rows(), stage.rows());
    context.engine().analyze(stage.relation(), mapping.rules().key());
    ConvertedRows converted =
        PartialRecordSupport.completed(
            context,
            context.engine(),
            mapping,
            ConvertedRows.of(
                context.engine(),
                mapping.rules(),
                stage.relation(),
                mapping.staged(),
                filters.staged()),
            planner.keepsTombstones());
    lastBadRows = converted.badRows();
    return new Read(converted, converted.batch(context.engine(), stage.rows()));
  }

  private Differences compare(Read read, List<String> covered) {
    MergeRules rules = read.converted.rules();
    MergeTarget target = mapping.expectedTarget(context, rules, read.converted.widened());
    Differences found =
        new DifferenceSearch(
                context.engine(),
                rules,
                planner.keepsTombstones() ? target : target.withoutTombstones(),
                "_lockstep_look" + ++passes)
            .run(
                read.batch,
                new DifferenceSearch.Scope(
                    filters.stored(),
                    Stream.concat(
                            covered.stream(),
                            read
                                .batch
                                .badRows()
                                .excludeRejectedKeys(context.engine(), rules)
                                .stream())
                        .toList()));
    mapping.source().files().confirm().run();
    return found;
  }

  private Differences markPending(Differences found) {
    // A search for deletes goes by key, so it cannot find a stored row whose key is NULL.
    String isFound =
        next.readsAll()
            ? "1 = 1"
            : "NOT ("
                + new KeyCheck(context.engine(), mapping.rules().key()).anyNull("target")
                + ")";
    pendingActions.forEach(action -> found.markPending(action, isFound));
    return found;
  }
}
