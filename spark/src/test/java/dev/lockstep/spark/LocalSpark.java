package dev.lockstep.spark;

import dev.lockstep.connector.Connectors;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Makes Spark the engine during each test. It runs within the test JVM, until that exits. */
final class LocalSpark implements BeforeEachCallback, AfterEachCallback {
  static final Map<String, String> ON_LOOPBACK =
      Map.of(
          "spark.driver.host",
          "127.0.0.1",
          "spark.driver.bindAddress",
          "127.0.0.1",
          "spark.ui.enabled",
          "false",
          "spark.master.rest.enabled",
          "false");

  /** Spares Spark work that pays only for large tables. */
  static final Map<String, String> SMALL =
      Map.ofEntries(
          Map.entry("spark.locality.wait", "0"),
          Map.entry("spark.sql.shuffle.partitions", "1"),
          Map.entry("spark.sql.adaptive.enabled", "false"),
          Map.entry("spark.sql.autoBroadcastJoinThreshold", "-1"),
          Map.entry("spark.sql.codegen.wholeStage", "false"),
          Map.entry("spark.sql.codegen.factoryMode", "NO_CODEGEN"),
          Map.entry("spark.sql.artifact.isolation.enabled", "false"),
          Map.entry("spark.databricks.delta.snapshotPartitions", "1"));

  /** Whether the tests run that take too long even for a full run. */
  static boolean runsAll() {
    return System.getProperty("lockstep.spark", "").equals("all");
  }

  private static SparkSession session;

  private static synchronized SparkSession session() {
    if (session == null) {
      SparkConf conf =
          new SparkConf()
              .setMaster("local[2,2]")
              .setAppName("tests")
              .set("spark.lockstep.minRowsPerTask", "100")
              .set("spark.lockstep.connections", "3");
      ON_LOOPBACK.forEach(conf::set);
      SMALL.forEach(conf::set);
      session = SparkSession.builder().config(SparkMain.configured(conf)).getOrCreate();
    }
    return session;
  }

  /** Does a step with the embedded engine. */
  static <T> T embedded(Supplier<T> step) {
    Connectors.setCluster(null);
    try {
      return step.get();
    } finally {
      Connectors.setCluster(new SparkCluster(LocalSpark::session));
    }
  }

  @Override
  public void beforeEach(ExtensionContext test) {
    // Started here, so that the first test's time limit does not include that.
    SparkSession spark = session();
    Connectors.setCluster(new SparkCluster(() -> spark));
  }

  @Override
  public void afterEach(ExtensionContext test) {
    Connectors.setCluster(null);
  }
}
