package dev.lockstep.run;

import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.dlt.DltDataset;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.TableSpec;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Finds the destination table of a pipeline's table. {@code hr.dept} goes to {@code dept}, unless
 * the destination already has a table under the whole name.
 */
public record TableLocator(Destination destination, DltDataset dlt) {
  /** For commands that read no source. The result's {@code destinationTable} is the stored name. */
  public TableSpec locate(TableSpec table) {
    return locate(table, () -> true, warning -> {});
  }

  /**
   * Locates the table for a command that reads the source.
   *
   * @param namesSchema whether the source reads the name as {@code schema.table}; called only if
   *     the name contains a dot
   */
  TableSpec locate(TableSpec table, BooleanSupplier namesSchema, Consumer<String> warnings) {
    TableSpec whole = dlt.locate(table, warnings);
    return table
        .withoutSchema()
        .filter(bare -> !isKnown(whole.destinationTable()) && namesSchema.getAsBoolean())
        .map(bare -> dlt.locate(bare, warnings).destinationTable())
        .map(name -> table.overriding(Option.DESTINATION_TABLE.toString(), List.of(name)))
        .orElse(whole);
  }

  public DestinationTable open(TableSpec table) {
    return destination.table(locate(table).destinationTable());
  }

  private boolean isKnown(String name) {
    if (!destination.engine().dialect().storedName(name).equals(name)) {
      return false;
    }
    DestinationTable table = destination.table(name);
    return table.schema().isPresent() || table.stateStore().state().isPresent();
  }
}
