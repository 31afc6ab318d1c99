package dev.lockstep.sync;

import dev.lockstep.connector.Guidance;
import dev.lockstep.pipeline.DeclaredType;
import dev.lockstep.pipeline.Options;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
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
    ColumnNames names = new ColumnNames(options, stored);
    return names
        .stored(sourceColumn, name -> name)
        .map(Column::type)
        .or(() -> names.declared(sourceColumn).map(DeclaredType::portable));
  }
}
