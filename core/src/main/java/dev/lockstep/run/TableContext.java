package dev.lockstep.run;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Source;
import dev.lockstep.dlt.DltDataset;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.types.TableSchema;

/** One table's open source and destination. If the command writes the table, its lock is held. */
public record TableContext(
    TableSpec spec,
    Source source,
    Destination destination,
    DestinationTable table,
    DltDataset dlt,
    Connectors connectors,
    RunRecorder recorder) {
  /** Returns the destination's engine. */
  public MergeEngine engine() {
    return destination.engine();
  }

  /** Returns a copy for work that is recorded as a separate event, such as a heal. */
  public TableContext withRecorder(RunRecorder other) {
    return new TableContext(spec, source, destination, table, dlt, connectors, other);
  }

  /** Describes the existing table as the target of a merge, with its row address and tombstones. */
  public MergeTarget target(String relation, TableSchema schema, MergeRules rules) {
    return new MergeTarget(
        relation,
        schema,
        table.rowAddress(schema, rules.primaryKey()),
        rules.version() == null ? null : table.tombstones().orElse(null));
  }
}
