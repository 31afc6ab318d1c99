package dev.lockstep.spark;

import dev.lockstep.cli.Main;
import dev.lockstep.connector.Connectors;
import java.sql.Driver;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The entry point for {@code spark-submit}: the command line, with Spark as its engine. */
public final class SparkMain {

  private static final String DELTA = "io.delta.sql.DeltaSparkSessionExtension";
  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final String REDACTION = "spark.redaction.regex";

  private static @Nullable SparkSession session;

  private SparkMain() {}

  public static void main(String[] arguments) {
    List<String> words = withCommand(List.of(arguments));
    // An Iceberg catalog asks DriverManager, which may have looked for drivers before this jar
    // came.
    ServiceLoader.load(Driver.class, SparkMain.class.getClassLoader()).forEach(registered -> {});
    Connectors.handOver(new SparkCluster(SparkMain::session));
    int code = Main.run(words.toArray(new String[0]));
    stop();
    // YARN takes any exit for a failure, even with 0.
    if (code != 0) {
      System.exit(code);
    }
  }

  /** A line that starts with a path or a flag is a sync; a bare word is a command. */
  static List<String> withCommand(List<String> words) {
    String first =
        words.stream().filter(word -> !word.matches("--json|--debug")).findFirst().orElse("");
    boolean named = first.matches("[a-z]+|--help|-h|--version|-V");
    return named ? words : Stream.concat(Stream.of("sync"), words.stream()).toList();
  }

  /** Starts Spark only once a table needs it, so that wrong usage is told at once. */
  private static synchronized SparkSession session() {
    if (session == null) {
      session = SparkSession.builder().config(configured(new SparkConf())).getOrCreate();
    }
    return session;
  }

  /** Adds the settings that cannot change once Spark runs. */
  static SparkConf configured(SparkConf conf) {
    String extensions = conf.get(EXTENSIONS, "");
    if (SparkCluster.hasClass(DELTA) && !extensions.contains(DELTA)) {
      conf.set(EXTENSIONS, extensions.isBlank() ? DELTA : extensions + "," + DELTA);
    }
    // The UI and the event log show the command line, where a URL may hold a password.
    String usual = "(?i)secret|password|token|access[.]?key";
    return conf.set(REDACTION, conf.get(REDACTION, usual) + "|sun[.]java[.]command");
  }

  private static synchronized void stop() {
    if (session != null) {
      session.stop();
    }
  }
}
