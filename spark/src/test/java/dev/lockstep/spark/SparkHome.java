package dev.lockstep.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.text.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** A Spark installation made of Maven's jars, which runs the built jar in executor processes. */
final class SparkHome {
  private static final Path TARGET =
      Path.of(System.getProperty("lockstep.root"), "spark", "target");
  private static final String QUICK =
      "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  /** What a run printed. */
  record Ended(int code, String out, String err) {
    /** The tables of a JSON result. */
    List<Json> tables(int expectedCode) {
      assertThat(code).as("exit code, after %s%s", out, err).isEqualTo(expectedCode);
      return Json.parse(out).objects("tables");
    }
  }

  private final Path home;

  SparkHome(Path home) throws IOException {
    this.home = home;
    Path jars = Files.createDirectories(home.resolve("jars"));
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest
        .getMainAttributes()
        .put(
            Attributes.Name.CLASS_PATH,
            Stream.of(
                    Files.readString(TARGET.resolve("spark-jars.txt"))
                        .strip()
                        .split(File.pathSeparator))
                .map(jar -> Path.of(jar).toUri().toString())
                .collect(joining(" ")));
    new JarOutputStream(Files.newOutputStream(jars.resolve("all.jar")), manifest).close();
    Files.createFile(home.resolve("RELEASE"));
    Files.createDirectory(events());
  }

  Path events() {
    return home.resolve("events");
  }

  /** Holds the executors' logs. */
  Path work() {
    return home.resolve("work");
  }

  /** Runs what {@code bin/spark-submit} does, with two executors. */
  Ended submit(Map<String, String> tuning, String... arguments)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(List.of(QUICK.split(" ")));
    command.addAll(List.of(org.apache.spark.launcher.JavaModuleOptions.defaultModuleOptionArray()));
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + home,
            "-Duser.timezone=America/Santiago",
            "-cp",
            home.resolve("jars") + "/*",
            "org.apache.spark.deploy.SparkSubmit",
            "--master",
            "local-cluster[2,1,768]"));
    Map<String, String> settings = new HashMap<>(tuning);
    settings.putAll(LocalSpark.ON_LOOPBACK);
    settings.putAll(
        Map.of(
            "spark.executor.memory", "768m",
            "spark.executor.extraJavaOptions",
                QUICK + " -Duser.timezone=Asia/Kathmandu -Djava.io.tmpdir=" + home,
            "spark.scheduler.minRegisteredResourcesRatio", "1",
            "spark.cores.max", "2",
            "spark.sql.shuffle.partitions", "2",
            "spark.eventLog.enabled", "true",
            "spark.eventLog.compress", "false",
            "spark.eventLog.dir", events().toUri().toString(),
            "spark.lockstep.connections", "2",
            "spark.lockstep.minRowsPerTask", "100"));
    settings.forEach((name, value) -> command.addAll(List.of("--conf", name + "=" + value)));
    command.add(TARGET.resolve("lockstep-spark.jar").toString());
    command.addAll(List.of(arguments));
    Path out = home.resolve("out");
    Path err = home.resolve("err");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(home.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());

    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_HOME",
                home.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME",
                "127.0.0.1"));
    Process driver = builder.start();
    try {
      assertThat(driver.waitFor(10, TimeUnit.MINUTES)).as("spark-submit ended").isTrue();
    } finally {
      driver.descendants().forEach(ProcessHandle::destroyForcibly);
      driver.destroyForcibly();
    }
    return new Ended(driver.exitValue(), Files.readString(out), Files.readString(err));
  }
}
