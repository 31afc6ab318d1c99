package dev.lockstep.spark;

import dev.lockstep.text.Errors;
import org.apache.spark.sql.SparkSession;

/**
 * Lockstep's entries in Spark's configuration.
 *
 * @param scratch a folder that the driver and all executors reach; empty for one beside the table
 * @param connections how many sessions read a source database at once
 * @param leastRows the fewest rows that are worth a session of their own
 */
record Settings(String scratch, int connections, int leastRows) {
  private static final String PREFIX = "spark.lockstep.";

  /** Bounds what a task holds on its disk, and repeats if it fails. */
  private static final long MOST_ROWS = 5_000_000;

  static Settings of(SparkSession spark) {
    return new Settings(
        spark.conf().get(PREFIX + "scratch", ""),
        count(spark, "connections", 8),
        count(spark, "minRowsPerTask", 100_000));
  }

  private static int count(SparkSession spark, String name, int usual) {
    String text = spark.conf().get(PREFIX + name, Integer.toString(usual));
    if (!text.matches("[1-9]\\d{0,8}")) {
      throw Errors.usage("%s%s is \"%s\". Set it to a whole number above 0.", PREFIX, name, text);
    }
    return Integer.parseInt(text);
  }

  /** How many of a read's rows one task gets. */
  long rowsPerTask(long rows) {
    return Math.max(leastRows, Math.min(MOST_ROWS, rows / connections + 1));
  }
}
