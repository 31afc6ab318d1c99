package dev.lockstep.sync;

import dev.lockstep.connector.Checkpoint;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Source;
import dev.lockstep.dlt.DltDataset;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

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

  /** Writes classified rows inside {@link #commit}; in a table of dlt's, as one of its loads. */
  public void apply(DeleteGuard guard, ClassifiedRows changes) {
    guard.validate(changes);
    guard
        .status()
        .dlt(this)
        .ifPresentOrElse(dlts -> dlts.load(changes, table::apply), () -> table.apply(changes));
  }

  /** The stored rows of a table that exists, as a commit addresses them. */
  public MergeTarget target(String relation, TableSchema schema, MergeRules rules) {
    return new MergeTarget(
        relation,
        schema,
        table.rowAddress(schema, rules.primaryKey()),
        rules.version() == null ? null : table.tombstones().orElse(null));
  }

  /** The stored rows as they will be once the table has been created, added to and widened. */
  public MergeTarget expectedTarget(TableMapping mapping, MergeRules rules, List<Column> widened) {
    Dialect dialect = engine().dialect();
    TableSchema schema = mapping.stored();
    if (schema == null) {
      return MergeTarget.empty(dialect, rules.tableColumns(dialect));
    }
    return target(table.relation(), schema, rules)
        .with(dialect, Stream.concat(mapping.missing().stream(), widened.stream()).toList());
  }
}
