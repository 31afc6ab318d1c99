package dev.lockstep.plan;

import dev.lockstep.Finding;
import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.TablePlan;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.Counts;
import dev.lockstep.merge.Fitting;
import dev.lockstep.pipeline.Option;
import dev.lockstep.sync.Cursor;
import dev.lockstep.sync.Extent;
import dev.lockstep.sync.ForeignWrites;
import dev.lockstep.sync.Intent;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Landing;
import dev.lockstep.sync.Plan;
import dev.lockstep.sync.Preflight;
import dev.lockstep.sync.PreflightFinding;
import dev.lockstep.sync.SchemaChange;
import dev.lockstep.sync.SourceQuery;
import dev.lockstep.sync.Stage;
import dev.lockstep.sync.Standing;
import dev.lockstep.sync.Window;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Secrets;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A dry run of a sync: it stops before the first write, and collects the findings, counts and SQL.
 * Not thread-safe.
 */
final class SyncPreview {
  private record Result(
      @Override SyncResult result,
      @Override List<Finding> findings,
      @Override @Nullable String advisedStrategy,
      @Override @Nullable String reason,
      @Override List<String> statements)
      implements TablePlan {}

  private final Map<Finding.Check, Finding> findings = new EnumMap<>(Finding.Check.class);
  private final List<String> statements = new ArrayList<>();
  private @Nullable StrategyAdvice advice;

  TablePlan with(SyncResult result) {
    return new Result(
        result,
        List.copyOf(findings.values()),
        advice == null ? null : advice.strategy().toString(),
        advice == null ? null : String.join(" ", advice.reason()),
        statements.stream().map(Secrets::mask).toList());
  }

  void make(Job job) {
    findings.clear();
    statements.clear();
    Standing standing = Standing.of(job);
    advice = StrategyAdvice.requiredByOptions(job, standing).orElse(null);
    Intent intent = recordingSchemaErrors(() -> new Intent(job, standing, Extent.SINCE_LAST_RUN));
    Optional<Plan> plan = intent.plan();
    if (plan.isPresent()) {
      preflight(job, intent, plan.get());
    } else {
      add(ForeignWrites.find(job, standing));
    }
    for (Finding finding : findings.values()) {
      if (finding.level() == Finding.Level.ERROR) {
        throw intent.explain(Errors.refused("%s", finding.message()));
      }
    }
    standing.admit(job);
    standing.archive(job);
    if (plan.isPresent()) {
      intent.arrange();
      Window window = intent.window();
      job.report()
          .committed(
              job.report()
                  .ifCommitted(count(job, intent.landing(window), window), window.nextCursor()));
      warnOfInexactCounts(job, intent);
    }
  }

  private void add(Finding finding) {
    findings.put(finding.check(), finding);
  }

  /** Runs the work, and also records a REFUSED error from it as a schema finding. */
  private <T> T recordingSchemaErrors(Supplier<T> work) {
    try {
      return work.get();
    } catch (LockstepException e) {
      if (e.kind() == LockstepException.Kind.REFUSED) {
        add(PreflightFinding.error(Finding.Check.SCHEMA, 1, e.getMessage()));
      }
      throw e;
    }
  }

  /**
   * Runs the pre-flight checks. For a source of changes it looks only at the next batch, because a
   * key may repeat from one batch to the next.
   */
  private void preflight(Job job, Intent intent, Plan plan) {
    job.report().progress("inspecting", 0, 0);
    Standing standing = intent.standing();
    boolean nextBatch = standing.changesOnly() && intent.continues() && !standing.usesLedger();
    SourceQuery rows =
        SourceQuery.of(
            job.source().engine(),
            plan,
            Window.start(plan, nextBatch ? standing.state().cursor() : null));
    new Preflight(job, standing, rows).findings().forEach(this::add);
    addSchema(new SchemaChange(plan, standing, List.of()));
    if (advice == null) {
      advice = advise(job, plan, rows.whole());
    }
  }

  private StrategyAdvice advise(Job job, Plan plan, SourceQuery rows) {
    TableSchema schema = plan.source().schema();
    long estimate = plan.rules().options().has(Option.WHERE) ? 0 : schema.estimatedRows();
    List<String> read = Columns.names(rows.columnsRead());
    TableInspector inspector =
        new TableInspector(
            rows.engine(),
            job.spec().sourceTable(),
            rows.rows(),
            new TableSchema(
                rows.columnsRead(),
                read.containsAll(schema.primaryKey()) ? schema.primaryKey() : List.of(),
                schema.uniqueKeys().stream().filter(read::containsAll).toList(),
                schema.indexed(),
                estimate));
    TableInspector.Size size = inspector.size();
    List<String> names = Columns.names(plan.key());
    boolean holds =
        findings.values().stream()
            .noneMatch(
                finding ->
                    finding.level() == Finding.Level.ERROR
                        && finding.check() != Finding.Check.SCHEMA);
    ColumnChoice key;
    if (names.isEmpty()) {
      key = StrategyAdvice.isSmall(size) ? inspector.declaredKey() : inspector.key();
    } else {
      key =
          new ColumnChoice(
              holds ? names : List.of(),
              "The key (%s) %s."
                  .formatted(
                      String.join(", ", names), holds ? "is sound" : "does not identify a row"));
    }
    Cursor cursor = plan.cursor();
    return StrategyAdvice.of(
        size, key, () -> cursor == null ? inspector.cursor() : inspector.cursor(cursor.columns()));
  }

  private void addSchema(SchemaChange change) {
    try {
      change.admit();
      add(schema(change.plan(), change.widened(), change.dropped()));
    } catch (LockstepException e) {
      add(PreflightFinding.error(Finding.Check.SCHEMA, 1, e.getMessage()));
    }
  }

  private static Finding schema(Plan plan, List<Column> widened, List<Column> dropped) {
    Function<List<Column>, String> typed =
        columns -> Sql.list(columns, column -> "\"" + column.name() + "\" " + column.type());
    if (plan.stored() == null) {
      return PreflightFinding.ok(
          Finding.Check.SCHEMA,
          "The table will be created, with "
              + Words.count(plan.columns().size(), "column")
              + " from the source.");
    }
    StringJoiner changes = new StringJoiner(" and ", "The sync will ", ".");
    if (!plan.missing().isEmpty()) {
      changes.add("add " + typed.apply(plan.missing()));
    }
    if (!widened.isEmpty()) {
      changes.add("widen to " + typed.apply(widened));
    }
    if (!dropped.isEmpty()) {
      changes.add("drop " + typed.apply(dropped));
    }
    int count = plan.missing().size() + widened.size() + dropped.size();
    return count == 0
        ? PreflightFinding.ok(Finding.Check.SCHEMA, "The destination has every column.")
        : PreflightFinding.warning(Finding.Check.SCHEMA, count, changes.toString());
  }

  private Counts count(Job job, Landing landing, Window window) {
    Plan plan = landing.plan();
    SourceQuery query = window.query();
    statements.add("-- In the source\n" + query.reading(read -> {}).query());
    if (plan.stored() == null && plan.rules().takesRowsAsTheyAre()) {
      statements.add(
          "-- The rows are loaded in bulk into a hidden table, which then becomes "
              + job.engine().dialect().quote(job.spec().destinationTable()).replaceAll("\\R", " "));
      return Counts.inserts(
          query.engine().count(query.select(query.engine().dialect().count("*"))));
    }
    Stage stage = Stage.of(job, plan, window);

    Fitting fitting = recordingSchemaErrors(() -> plan.fit(job.engine(), stage.relation()));
    SchemaChange change = new SchemaChange(plan, landing.standing(), fitting.widened());
    addSchema(change);
    change.admit();
    statements.add("-- In the destination, once those rows are loaded in bulk into " + Stage.NAME);
    Changes changes =
        landing.foresee(new RecordingEngine(job.engine(), statements), stage, fitting);
    statements.addAll(job.table().statements(changes));
    return changes.counts();
  }

  private static void warnOfInexactCounts(Job job, Intent intent) {
    if (intent.standing().state().load() != null) {
      job.report()
          .warn(
              "A first load is unfinished. These counts cover the whole load, but the"
                  + " sync will count only the remaining rows.");
    }
    if (intent.source().origin().hasMore()) {
      job.report()
          .warn(
              "These counts cover only the first batch of files. Files with other columns"
                  + " will be loaded in later batches.");
    }
    if (intent.standing().options().has(Option.AFTER)) {
      job.report()
          .warn(
              "These counts use the current rows of the tables named in after, which may"
                  + " change when those tables are synced.");
    }
  }
}
