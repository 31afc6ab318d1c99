package dev.lockstep.spark;

import dev.lockstep.text.Errors;
import org.apache.spark.sql.SparkSession;

/**
 * Lockstep's entries in Spark's configuration.
 *
 * @param scratch a folder that the driver and all executors can reach; if empty, a folder beside
 *     the table is used
 * @param connections how many connections read a source database at once
 * @param minRowsPerTask the smallest number of rows that justifies a separate task
 */
record SparkSettings(String scratch, int connections, int minRowsPerTask) {
  private static final String PREFIX = "spark.lockstep.";

  /** Limits how much a task keeps on its disk, and how much work is repeated if it fails. */
  private static final long MAX_ROWS_PER_TASK = 5_000_000;

  static SparkSettings of(SparkSession spark) {
    return new SparkSettings(
        spark.conf().get(PREFIX + "scratch", ""),
        count(spark, "connections", 8),
        count(spark, "minRowsPerTask", 100_000));
  }

  private static int count(SparkSession spark, String name, int defaultValue) {
    String text = spark.conf().get(PREFIX + name, Integer.toString(defaultValue));
    if (!text.matches("[1-9]\\d{0,8}")) {
      throw Errors.usage("%s%s is \"%s\". Set it to a whole number above 0.", PREFIX, name, text);
    }
    return Integer.parseInt(text);
  }

  /** Returns how many rows each task should read, given the total. */
  long rowsPerTask(long rows) {
    return Math.max(minRowsPerTask, Math.min(MAX_ROWS_PER_TASK, rows / connections + 1));
  }
}
