package dev.lockstep.sync;

import dev.lockstep.connector.Guidance;
import dev.lockstep.pipeline.Options;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;

/** A table's options and its destination's columns, as a source's guidance. */
public record TableGuidance(Options options, List<Column> stored) implements Guidance {
  @Override
  public boolean tableExists() {
    return !stored.isEmpty();
  }

  @Override
  public Optional<ColumnType> type(String sourceColumn) {
    return Columns.find(stored, sourceColumn).map(Column::type);
  }
}
