package dev.lockstep.connector;

import java.util.List;

/**
 * How a run wants rows laid out, in the destination's column names.
 *
 * @param key the primary key of a table that the run creates
 * @param order the columns by which later runs will look for rows
 * @param partitionBy as the option spells it
 */
public record Arrangement(List<String> key, List<String> order, List<String> partitionBy) {
  public static final Arrangement NONE = new Arrangement(List.of(), List.of(), List.of());
}
