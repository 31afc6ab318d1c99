package dev.lockstep.connector;

import dev.lockstep.types.Column;
import java.util.List;

/**
 * Changes to the columns of an existing table.
 *
 * @param widened columns with their new types, which can hold all of their current values
 */
public record SchemaUpdate(List<Column> added, List<Column> widened, List<Column> dropped) {
  public static SchemaUpdate add(List<Column> columns) {
    return new SchemaUpdate(columns, List.of(), List.of());
  }

  public static SchemaUpdate widen(List<Column> columns) {
    return new SchemaUpdate(List.of(), columns, List.of());
  }

  public static SchemaUpdate drop(List<Column> columns) {
    return new SchemaUpdate(List.of(), List.of(), columns);
  }
}
