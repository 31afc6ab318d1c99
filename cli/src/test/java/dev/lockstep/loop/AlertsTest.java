package dev.lockstep.loop;

import static dev.lockstep.SyncResult.Status.FAILED;
import static dev.lockstep.SyncResult.Status.LOCKED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncListener;
import dev.lockstep.testing.InFullRun;
import dev.lockstep.testing.LockedTable;
import dev.lockstep.testing.Receiver;
import dev.lockstep.testing.RunningLoop;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The alerts that depend on a table's earlier syncs, and the heartbeat. */
final class AlertsTest {
  private final Receiver receiver = Receiver.start();
  private final TestDatabase destination = TestDatabase.postgres();
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private TestDatabase source;
  private Pipeline pipeline;

  @BeforeEach
  void createPipeline(@TempDir Path folder) throws IOException {
    source = TestDatabase.sqlite(folder);
    source.execute(
        "create table t (id integer primary key, old text)", "insert into t values (1, 'a')");
    String yaml = "source: %s\ndestination: %s\nwebhook: %s\nheartbeat: %s\ntables: [t]";
    pipeline =
        Pipeline.load(
                Files.writeString(
                    folder.resolve("lockstep.yaml"),
                    yaml.formatted(
                        source.url(),
                        destination.url(),
                        receiver.webhookUrl(),
                        receiver.heartbeatUrl())))
            .listener(
                new SyncListener() {
                  @Override
                  public void warning(String table, String message) {
                    warnings.add(table + ": " + message);
                  }
                });
  }

  @AfterEach
  void close() {
    receiver.close();
    destination.close();
  }

  private List<String> events() {
    return receiver.alerts().stream().map(alert -> alert.text("event")).toList();
  }

  @Test
  void loopAlertsOnceOnAFailureAndOnceOnRecoveryAndIsSilentBetween() {
    try (RunningLoop loop = RunningLoop.of(pipeline)) {
      loop.await("a heartbeat", () -> receiver.heartbeats() > 0);
      source.execute("alter table t rename to away");
      loop.await("an alert", () -> !events().isEmpty());
      int beats = receiver.heartbeats();
      loop.awaitRun("t", FAILED);
      assertThat(receiver.heartbeats()).isEqualTo(beats);

      source.execute("alter table away rename to t");
      loop.await("a heartbeat", () -> receiver.heartbeats() > beats);
    }

    assertThat(events()).containsExactly("sync", "recovered");
    assertThat(receiver.alerts().get(1).text("text"))
        .startsWith("Lockstep sync works again for 1 of 1 table.");
  }

  @Test
  void loopAlertsOnceOnEachChangeOfColumns() {
    try (RunningLoop loop = RunningLoop.of(pipeline)) {
      loop.awaitSync("t");
      source.execute("alter table t add column fresh text");
      loop.awaitSync("t");
      source.execute("alter table t drop column old");
      loop.awaitSync("t");
      loop.awaitSync("t");
    }

    assertThat(events()).containsExactly("schema_change", "schema_change");
    assertThat(receiver.alerts().get(0).text("text")).contains("Added the column \"fresh\"");
    assertThat(receiver.alerts().get(1).text("text")).contains("\"old\" no longer comes");
    assertThat(warnings).hasSize(2);
  }

  @Test
  void singleSyncsAlertOnEachFailureOnRecoveryAndOnNewColumns() {
    pipeline.sync();
    source.execute("alter table t rename to away");
    pipeline.sync();
    pipeline.sync();
    source.execute("alter table away rename to t");
    pipeline.sync();
    source.execute("alter table t add column fresh text");
    pipeline.sync();
    pipeline.sync();

    assertThat(events()).containsExactly("sync", "sync", "recovered", "schema_change");
    assertThat(receiver.heartbeats()).isEqualTo(4);
  }

  @Test
  void refusedHeartbeatWarnsWithoutItsUrl() {
    receiver.answer(404);

    assertThat(pipeline.sync().ok()).isTrue();

    assertThat(warnings).containsExactly("heartbeat: The answer was HTTP 404. Check the URL.");
  }

  @Test
  @InFullRun
  void lockAlertsOnceAndOnlyPastMaxLag() {
    pipeline.sync();
    LockedTable holder = new LockedTable(destination.url(), "t");
    assertThat(pipeline.sync().tables().get(0).status()).isEqualTo(LOCKED);
    assertThat(events()).isEmpty();

    try (RunningLoop loop = RunningLoop.of(pipeline.option("max_lag", "1s"))) {
      try (holder) {
        loop.await("two attempts", () -> loop.reported("t").size() >= 2);
      }
      loop.awaitSync("t");
    }

    assertThat(events()).containsExactly("locked", "recovered");
  }
}
