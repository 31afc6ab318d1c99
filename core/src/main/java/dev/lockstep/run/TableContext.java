package dev.lockstep.run;

import dev.lockstep.connector.Checkpoint;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Source;
import dev.lockstep.dlt.DltDataset;
import dev.lockstep.engine.Engine;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.types.TableSchema;
import java.util.function.Supplier;

/** One table with both its ends open, and its lock held if it is to be written. */
public record TableContext(
    TableSpec spec,
    Source source,
    Destination destination,
    DestinationTable table,
    DltDataset dlt,
    RunRecorder recorder) {
  /** The destination's. */
  public Engine engine() {
    return destination.engine();
  }

  /** The same table, for work that is an event of its own. */
  public TableContext withRecorder(RunRecorder other) {
    return new TableContext(spec, source, destination, table, dlt, other);
  }

  /** Commits work that may change rows, as {@link DestinationTable#commit} does. */
  public Checkpoint commit(Supplier<Checkpoint> work) {
    return dlt.serialized(() -> table.commit(work));
  }

  /** The stored rows of a table that exists, as a commit addresses them. */
  public MergeTarget target(String relation, TableSchema schema, MergeRules rules) {
    return new MergeTarget(
        relation,
        schema,
        table.rowAddress(schema, rules.primaryKey()),
        rules.version() == null ? null : table.tombstones().orElse(null));
  }
}
