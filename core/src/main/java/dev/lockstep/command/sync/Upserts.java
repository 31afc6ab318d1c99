package dev.lockstep.command.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.connector.Connectors;
import dev.lockstep.memory.MemoryRows;
import dev.lockstep.memory.MemorySource;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.plan.ReadExtent;
import dev.lockstep.run.Retry;
import dev.lockstep.run.RunRecorder;
import dev.lockstep.run.RunSettings;
import dev.lockstep.run.TableRun;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import java.util.List;
import java.util.Optional;

/**
 * Syncs rows from a Java program through the same steps as rows from any other source. Thread-safe.
 */
public final class Upserts implements AutoCloseable {
  /** Options that choose what to read from a source, and so do not apply to an upsert. */
  private static final List<Option> OF_SOURCES =
      List.of(
          Option.CURSOR,
          Option.CAPTURE,
          Option.DELETES,
          Option.QUERY,
          Option.CHUNK,
          Option.ARCHIVE);

  private final Connectors connectors;
  private final TableSpec template;
  private volatile boolean closed;

  public Upserts(String destination, StorageSettings storage) {
    this.connectors = new Connectors(0, storage);
    this.template =
        new TableSpec("*", PipelineSpec.EMPTY.overrides())
            .overriding(Option.DESTINATION.toString(), List.of(destination))
            .overriding(Option.SOURCE.toString(), List.of(destination))
            .overriding(Option.STRATEGY.toString(), List.of(Strategy.MERGE.toString()));
    connectors.willWrite(template.destination());
  }

  public TableSpec table(String name) {
    return template.named(name);
  }

  public SyncResult upsert(TableSpec table, MemoryRows rows) {
    if (closed) {
      throw Errors.usage("This Lockstep has been closed. Open another with Lockstep.to.");
    }
    for (Option option : OF_SOURCES) {
      if (table.options().has(option)) {
        throw Errors.usage(
            "%s does not apply to an upsert, whose source is its rows. Remove it.", option);
      }
    }
    table.check();
    connectors.willWrite(table.destination());
    TableSpec spec =
        table.options().has(Option.CHANGES) || table.strategy(null) == Strategy.REPLACE
            ? table
            : table.overriding(Option.CHANGES.toString(), List.of("true"));
    SyncTask task = new SyncTask(ReadExtent.SINCE_LAST_RUN);
    RunRecorder recorder =
        new RunRecorder(
            task.event(spec), spec.name(), RunRecorder.newRunId(), RunSettings.DEFAULT.listener());
    TableRun run =
        new TableRun(
            spec,
            engine -> new MemorySource(rows, engine, recorder::warn),
            task.writes(spec),
            connectors,
            /* cluster= */ null,
            recorder,
            new Retry());
    SyncResult result = task.run(run);
    // Release connections now, because a program may keep this object for days or never close it.
    connectors.releaseIdle();
    Optional<LockstepException> failure = run.failure();
    if (failure.isPresent()) {
      throw new LockstepException(
          failure.get().kind(), result.table() + ": " + Message.of(failure.get()), failure.get());
    }
    return result;
  }

  @Override
  public void close() {
    closed = true;
    connectors.close();
  }
}
