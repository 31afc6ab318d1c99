package dev.lockstep.spark;

import dev.lockstep.lake.format.AdoptedFiles;
import dev.lockstep.lake.format.Draft;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.scan.Scan;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Serves a format's tables to Spark. Spark never commits to a table itself: it changes a private
 * copy of the metadata, and Lockstep's own commit takes over the files, with the state and on
 * condition that the table is still the version that was read. Not thread-safe.
 */
interface Format {
  /** A version's rows: the two parts of their address, and then their columns. */
  Dataset<Row> rows(TableVersion version);

  /** The table as a draft defines it, with the stored files unless the draft outdates them. */
  Copy copy(Draft draft);

  default void close() {}

  /** A private copy, which takes one write. */
  interface Copy {
    /** What SQL calls it. */
    String name();

    /** Whether it puts new rows in order by itself. */
    boolean sorts();

    /** As {@link Format#rows}, as they are now. */
    Dataset<Row> rows();

    /** Hands the write to the draft. */
    AdoptedFiles handOver();
  }

  /** Leads a table's columns by an address. A file's number moves faster than its path. */
  static Dataset<Row> addressed(
      Dataset<Row> table, org.apache.spark.sql.Column file, org.apache.spark.sql.Column position) {
    return table.select(
        org.apache.spark.sql.functions.xxhash64(file).as(Scan.FILE),
        position.as(Scan.POSITION),
        table.col("*"));
  }
}
