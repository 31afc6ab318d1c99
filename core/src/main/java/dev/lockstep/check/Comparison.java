package dev.lockstep.check;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Engine;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Batch;
import dev.lockstep.merge.DifferenceSearch;
import dev.lockstep.merge.Differences;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.Fitting;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.Rejects;
import dev.lockstep.merge.Target;
import dev.lockstep.pipeline.Option;
import dev.lockstep.state.Tally;
import dev.lockstep.sync.CursorQuery;
import dev.lockstep.sync.Intent;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.KeyLookup;
import dev.lockstep.sync.PatchPlan;
import dev.lockstep.sync.Plan;
import dev.lockstep.sync.SourceQuery;
import dev.lockstep.sync.Stage;
import dev.lockstep.sync.UncopiedColumns;
import dev.lockstep.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table with its source. The two sides are read at different moments and through a
 * window, so what the first look finds is only a suspicion until the second has found it too. Not
 * thread-safe.
 */
final class Comparison {
  private final Job job;
  private final Connectors connectors;
  private final Intent intent;
  private final Plan plan;
  private final NextSync next;
  private final Limits limits;

  private final boolean onlyNewRows;
  private SourceQuery query;
  private List<Action> excused = List.of();
  private Rejects lastRejects = Rejects.NONE;
  private int looks;

  Comparison(Job job, Connectors connectors, Intent intent, @Nullable Duration window) {
    this.job = job;
    this.connectors = connectors;
    this.intent = intent;
    this.plan = intent.plan().orElseThrow().forChecking(job.engine().dialect());
    CursorQuery.refuseIfIncomplete(job.source().engine(), plan);
    this.next = NextSync.of(job, intent);
    this.onlyNewRows = intent.standing().usesLedger() || oldChangesConflict();

    Limits asked = Limits.of(job, plan, window);
    this.limits = onlyNewRows ? asked.and(next.reads()) : asked;
    this.query = query(plan);
  }

  private SourceQuery query(Plan reading) {
    return SourceQuery.noting(job.source().engine(), reading, limits.source(), next.brings());
  }

  /** Without a version, nothing tells which of a key's past changes the table should hold. */
  private boolean oldChangesConflict() {
    MergeRules rules = plan.rules();
    if (!rules.changesOnly()
        || rules.version() != null
        || rules.key().isEmpty()
        || plan.sourceProvesKey()) {
      return false;
    }
    Engine source = job.source().engine();
    return !rules.hasUniqueKey()
        || new KeyCheck(source, plan.key())
            .repeats(SourceQuery.of(source, plan, null).rows())
            .isPresent();
  }

  /** Whether it looks only at the changes that the next sync reads. */
  boolean seesOnlyNewRows() {
    return onlyNewRows;
  }

  /** The rows with bad values among those that the latest look read. */
  Rejects lastRejects() {
    return lastRejects;
  }

  /** Whether the user's window or scope leaves rows out. */
  boolean isLimited() {
    return limits.chosen();
  }

  /** What a first look covered. Call it before any other look. */
  Compared compared(Look look) {
    boolean filtered =
        !limits.source().isEmpty()
            || limits.chosen()
            || Stream.of(Option.WHERE, Option.QUERY).anyMatch(plan.rules().options()::has);
    long leftOut =
        limits.stored().isEmpty()
            ? 0
            : job.foreseenTarget(plan, plan.rules(), List.of()).count(job.engine(), plan.rules())
                - look.storedRows();
    return new Compared(
        onlyNewRows
            ? Compared.Basis.NEW_CHANGES
            : filtered ? Compared.Basis.FILTERED_SOURCE : Compared.Basis.WHOLE_SOURCE,
        look.sourceRows() + look.rejected().lasting(),
        look.storedRows(),
        Math.max(0, leftOut),
        UncopiedColumns.of(job, plan, intent.standing()),
        lastRejects);
  }

  Look first() {
    Sifted sifted = sift();
    Read read = fit(sifted.stage());
    Differences found = compare(read, covered(sifted));
    excused = next.deletes(found);
    excuse(found);
    long markers = read.batch.markers(job.engine(), plan.rules());
    return new Look(
        found,
        sifted.equalRows() + read.batch.rows() - markers,
        read.batch.outdated() + markers,
        sifted.storedRows(),
        rejected(read));
  }

  /** A rejected row is one that the table lacks, or has in an older form. */
  private Tally rejected(Read read) {
    Rejects rejects = read.batch.rejects();
    if (rejects.rejected() == 0 || onlyNewRows) {
      return Tally.NONE;
    }
    job.report()
        .warn(
            "A bad value keeps %s out of the table. %s"
                .formatted(Words.count(rejects.rejected(), "row"), rejects.example()));
    Engine engine = job.engine();
    MergeRules rules = read.fitting.rules();
    if (!rules.hasUniqueKey()) {
      return new Tally(0, rejects.rejected(), 0, 0, 0, List.of(), Map.of());
    }
    String key = new Equality(engine.dialect()).exact("source", rules.key());
    // A key that was itself bad is NULL now, and each such row is missing.
    long rows =
        engine.count(
            "SELECT sum(CASE WHEN nameless > 0 THEN nameless ELSE 1 END) FROM (SELECT sum(CASE WHEN %s THEN 1 ELSE 0 END) AS nameless FROM %s AS source GROUP BY %s) AS rejected"
                .formatted(
                    new KeyCheck(engine, rules.key()).anyNull(), rejects.rejectedRows(), key));
    String stored =
        job.foreseenTarget(plan, rules, read.fitting.widened())
            .rows(engine.dialect(), rules, List.of(rejects.keys(engine, rules).holds("target")));
    long stale = Math.min(rows, engine.count("SELECT count(*) FROM " + stored + " AS target"));
    return new Tally(0, rows - stale, stale, 0, 0, List.of(), Map.of());
  }

  /**
   * Reads the source again for the differences that meet a condition, and takes those out of the
   * earlier look. The result compares that read with the table as it is when it is called.
   */
  Supplier<Differences> again(Differences earlier, String doubted) {
    if (job.source().engine().dialect().blockRows() > 0) {
      // The embedded engine's relation may name the files of one version, which has since passed.
      query = query(plan.from(intent.sourceAsItIsNow()));
    }
    if (plan.key().isEmpty()) {
      Sifted sifted = sift();
      Read read = fit(sifted.stage());
      return () -> {
        Differences found = compare(read, covered(sifted));
        found.keepAbsentRowsOf(earlier, doubted);
        earlier.keep("1 = 0");
        return excuse(found);
      };
    }
    KeySet keys = earlier.keys(doubted);
    Read read = fit(new KeyLookup(job, query).rowsOf(keys));
    return () -> {
      earlier.forget(keys);
      return excuse(compare(read, List.of(keys.holds("target"))));
    };
  }

  private Sifted sift() {
    Target target = job.foreseenTarget(plan, plan.rules(), List.of());
    return Sifted.of(
        job,
        connectors,
        query,
        target,
        target.rows(job.engine().dialect(), plan.rules(), limits.stored()));
  }

  private List<String> covered(Sifted sifted) {
    // Equal rows of a file that is new are rows in their own right.
    return intent.readsOnlyUnseenRows()
        ? List.of("1 = 0")
        : Stream.concat(limits.stored().stream(), sifted.covered().stream()).toList();
  }

  private record Read(Fitting fitting, Batch batch) {}

  private Read fit(Stage stage) {
    job.report().progress("comparing", stage.rows(), stage.rows());
    job.engine().analyze(stage.relation(), plan.rules().key());
    Fitting fitting =
        PatchPlan.completed(
            job,
            job.engine(),
            plan,
            Fitting.of(
                job.engine(), plan.rules(), stage.relation(), plan.staged(), limits.staged()),
            intent.keepsTombstones());
    lastRejects = fitting.rejects();
    return new Read(fitting, fitting.batch(job.engine(), stage.rows()));
  }

  private Differences compare(Read read, List<String> covered) {
    MergeRules rules = read.fitting.rules();
    Target target = job.foreseenTarget(plan, rules, read.fitting.widened());
    Differences found =
        new DifferenceSearch(
                job.engine(),
                rules,
                intent.keepsTombstones() ? target : target.withoutTombstones(),
                "_lockstep_look" + ++looks)
            .run(
                read.batch,
                new DifferenceSearch.Reach(
                    limits.stored(),
                    Stream.concat(
                            covered.stream(),
                            read.batch.rejects().sparing(job.engine(), rules).stream())
                        .toList()));
    plan.source().origin().confirm().run();
    return found;
  }

  private Differences excuse(Differences found) {
    excused.forEach(found::excuse);
    return found;
  }
}
