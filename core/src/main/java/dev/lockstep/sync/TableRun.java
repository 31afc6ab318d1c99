package dev.lockstep.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Source;
import dev.lockstep.pipeline.TableSpec;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One table's run: takes its lock, tries again after transient failures, and logs a failure. */
final class TableRun {
  private final TableSpec spec;
  private final Extent extent;
  private final Connectors connectors;
  private final Report report;
  private final Function<Engine, Source> openSource;
  private boolean heldLock;
  private @Nullable LockstepException failure;

  /** A run that opens its source, given the destination's engine, with {@code openSource}. */
  TableRun(
      TableSpec spec,
      Function<Engine, Source> openSource,
      Extent extent,
      Connectors connectors,
      Report report) {
    this.openSource = openSource;
    this.spec = spec;
    this.extent = extent;
    this.connectors = connectors;
    this.report = report;
  }

  /** Why the table failed, if it did. */
  Optional<LockstepException> failure() {
    return Optional.ofNullable(failure);
  }

  SyncResult run(Retry retry) {
    try {
      retry.run(this::attempt, report::warn);
    } catch (LockstepException e) {
      return fail(e);
    } catch (OutOfMemoryError e) {
      return fail(
          new LockstepException(
              LockstepException.Kind.FAILED,
              "Java ran out of memory. Run fewer --threads, or give it more with"
                  + " LOCKSTEP_JAVA_OPTS=-Xmx4g.",
              e));
    } catch (RuntimeException e) {
      return fail(
          new LockstepException(
              LockstepException.Kind.FAILED,
              "Unexpected failure: " + e + ". The table holds its last commit; --debug shows more.",
              e));
    }
    return report.succeeded();
  }

  private void attempt() {
    heldLock = false;
    report.progress("starting", 0, 0);
    try (Destination destination = connectors.destination(spec.destination())) {
      DestinationTable table = destination.table(spec.destinationTable());
      connectors.claim(table, spec.name());
      table.lock();
      heldLock = true;
      try (Source source = openSource.apply(destination.engine())) {
        Job job = new Job(spec, source, destination.engine(), table, report);
        TableSync.Outcome outcome = new TableSync(job, extent).run();
        while (outcome == TableSync.Outcome.BEHIND) {
          outcome = new TableSync(job, Extent.SINCE_LAST_RUN).run();
        }
      }
    }
  }

  private SyncResult fail(LockstepException cause) {
    failure = cause;
    SyncResult result = report.failed(cause);
    if (heldLock) {
      try (Destination destination = connectors.destination(spec.destination())) {
        destination.table(spec.destinationTable()).records().logFailure(result);
      } catch (LockstepException unlogged) {
        cause.addSuppressed(unlogged);
      }
    }
    return result;
  }
}
