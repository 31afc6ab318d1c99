package dev.lockstep.warehouse.bigquery;

import dev.lockstep.engine.SourceEngine;
import java.util.Optional;

/**
 * The partitions in which some stored rows were found. If another program moves one of them before
 * the comparison, its key looks new, and no row count in the commit would show that.
 *
 * @param stamp the table's {@link TableResource#changeStamp} before the search
 * @param rows the table, and a WHERE clause that selects those rows in all its partitions
 * @param partitions a condition that they all met
 */
record PartitionSearch(
    SourceEngine reader, Optional<String> stamp, String rows, String partitions) {
  /** Searches again only if somebody may have written to the table, since that is billed. */
  boolean isOutdated(TableResource now) {
    return (stamp.isEmpty() || !stamp.equals(now.changeStamp()))
        && reader.count("SELECT count(*) FROM %s AND (%s) IS NOT TRUE".formatted(rows, partitions))
            > 0;
  }
}
