package dev.lockstep.connector;

import java.util.List;

/**
 * The layout that a run wants for a table's rows, in the destination's column names.
 *
 * @param key the primary key, if the run creates the table
 * @param order the columns by which later runs will look for rows
 * @param partitionBy the entries of the {@code partition_by} option, as the user wrote them
 */
public record TableLayout(List<String> key, List<String> order, List<String> partitionBy) {
  public static final TableLayout NONE = new TableLayout(List.of(), List.of(), List.of());
}
