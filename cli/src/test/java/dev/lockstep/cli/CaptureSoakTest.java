package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Two processes follow one busy PostgreSQL source undisturbed, into Iceberg and into PostgreSQL,
 * and must not grow. It reads Linux's {@code /proc}. {@code testing/faults/soak} runs it.
 */
@EnabledIfSystemProperty(named = "lockstep.minutes", matches = "\\d+")
final class CaptureSoakTest extends Launched {
  private static final int SAMPLES = 60;

  /**
   * A process at one moment.
   *
   * @param heapMb what its last garbage collection left
   * @param history the runs on record, of all tables
   * @param retainedKb the log that the source keeps for it
   */
  private record Sample(
      long residentMb,
      long heapMb,
      long threads,
      long files,
      long connections,
      long history,
      long retainedKb) {}

  private final class Watched implements AutoCloseable {
    private final String scheme;
    private final TestDatabase destination;
    private final Pipeline pipeline;
    private final Follower follower;
    private final Path collections;
    private final List<Sample> samples = new ArrayList<>();

    Watched(TestDatabase source, String scheme) throws IOException {
      this.scheme = scheme;
      this.destination = TestDatabase.of(scheme, folder);
      this.pipeline = Pipeline.to(destination.url()).from(source.url());
      this.collections = folder.resolve(scheme + ".gc");
      Shell logging =
          new Shell(folder).export("LOCKSTEP_JAVA_OPTS", "-Xlog:gc:file=" + scheme + ".gc");
      this.follower = new Follower(source, destination, logging);
      follower.start();
    }

    void sample() throws IOException, InterruptedException {
      follower.awaitProgress();
      Path process = Path.of("/proc", Long.toString(follower.pid()));
      List<String> open = openFiles(process);
      Sample sample =
          new Sample(
              lastNumber("VmRSS:\\s+(\\d+)", process.resolve("status")) / 1024,
              lastNumber("->(\\d+)M", collections),
              lastNumber("Threads:\\s+(\\d+)", process.resolve("status")),
              open.size(),
              open.stream().filter(file -> file.startsWith("socket:")).count(),
              pipeline.history(1_000_000).size(),
              pipeline.status().get(0).capture().retainedBytes() / 1024);
      samples.add(sample);
      System.out.printf("soak %s %s/%s: %s%n", scheme, samples.size(), SAMPLES, sample);
    }

    /** The first third is for warming up. The last may exceed the second only by some noise. */
    void assertFlat(String what, ToLongFunction<Sample> measure, int noise) {
      long second =
          samples.subList(SAMPLES / 3, SAMPLES * 2 / 3).stream()
              .mapToLong(measure)
              .max()
              .orElseThrow();
      long last =
          samples.subList(SAMPLES * 2 / 3, SAMPLES).stream().mapToLong(measure).max().orElseThrow();
      assertThat(last).as("%s into %s", what, scheme).isLessThanOrEqualTo(second + noise);
    }

    @Override
    public void close() {
      follower.close();
      destination.close();
    }
  }

  @Test
  void memoryThreadsAndFilesStayFlat() throws Exception {
    Duration step = Duration.ofMinutes(Long.getLong("lockstep.minutes")).dividedBy(SAMPLES);
    try (TestDatabase source = TestDatabase.postgres()) {
      Bookkeepers load =
          new Bookkeepers(source, Integer.getInteger("lockstep.rate", 100), new Random(42));
      try (Watched lake = new Watched(source, "iceberg");
          Watched database = new Watched(source, "postgresql")) {
        try (load) {
          long start = System.currentTimeMillis();
          for (int sample = 1; sample <= SAMPLES; sample++) {
            Thread.sleep(
                Math.max(0, start + sample * step.toMillis() - System.currentTimeMillis()));
            lake.sample();
            database.sample();
          }
        }
        for (Watched each : List.of(lake, database)) {
          each.follower.assertEndsEqual();
          System.out.printf(
              "soak %s: equal after %s changes in %s rounds, with the messages %s%n",
              each.scheme, load.changes(), each.follower.rounds(), each.follower.messages());
        }
        for (Watched each : List.of(lake, database)) {
          each.follower.assertReadOnlyChanges();
          each.assertFlat("resident MB", Sample::residentMb, 20);
          each.assertFlat("threads", Sample::threads, 4);
          each.assertFlat("open files", Sample::files, 10);
          each.assertFlat("connections", Sample::connections, 2);
        }
      }
    }
  }

  private static long lastNumber(String pattern, Path file) throws IOException {
    return Pattern.compile(pattern)
        .matcher(Files.readString(file))
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .reduce(0, (earlier, later) -> later);
  }

  private static List<String> openFiles(Path process) throws IOException {
    List<String> targets = new ArrayList<>();
    try (Stream<Path> links = Files.list(process.resolve("fd"))) {
      for (Path link : links.toList()) {
        try {
          targets.add(Files.readSymbolicLink(link).toString());
        } catch (NoSuchFileException ignored) {
          // The process has closed it since.
        }
      }
    }
    return targets;
  }
}
