package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.Receiver;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a script, a log and a browser get from the commands that compare. */
final class CheckCommandsTest extends Launched {
  private TestDatabase source;
  private TestDatabase destination;
  private Receiver receiver;
  private String file;

  @BeforeEach
  void syncOrdersAndDeleteOne() throws IOException {
    source = TestDatabase.sqlite(folder);
    destination = TestDatabase.duckdb(folder);
    receiver = Receiver.start().require("X-Scope-OrgID", "shop");
    source.execute(
        "create table orders (id text primary key, total integer, changed datetime)",
        "insert into orders values ('<b>', 1, '2025-05-01'), ('c', 2, '2025-05-02'), ('d', 3, '2025-05-03')");
    pipelineFile(
        source.url(),
        destination.url(),
        "{orders: {cursor: changed, heal: true}}\nloki: {url: '%s', tenant: shop}\nwebhook: '%s'"
            .formatted(receiver.lokiUrl(), receiver.webhookUrl()));
    file = folder.resolve("lockstep.yaml").toString();
    Ended.inProcess("sync", file).exited(0);
    source.execute("delete from orders where id = '<b>'");
  }

  @AfterEach
  void stopReceiver() {
    receiver.close();
  }

  @Test
  void failedCheckIsThreeAndAHealIsAnEventOfItsOwn() throws Exception {
    Ended check = shell.lockstep("check", "--json").exited(3);
    assertThat(check.onlyTable())
        .contains(
            entry("table", "orders"),
            entry("verdict", "FAIL"),
            entry("source_rows", "2"),
            entry("destination_rows", "3"),
            entry("orphans", "1"),
            entry("missing", "0"),
            entry("stale", "0"),
            entry("duplicates", "0"),
            entry("pending", "0"),
            entry("healed", "0"),
            entry("error", null));
    assertThat(check.onlyTable().get("samples")).asString().contains("id=<b>");

    Ended heal = shell.lockstep("check", "--heal", "--json").exited(0);

    assertThat(heal.onlyTable()).contains(entry("verdict", "PASS"), entry("healed", "1"));
    assertThat(heal.err()).contains("deleted 1 orphan");
    assertThat(Ended.inProcess("history", file).exited(0).out())
        .containsPattern("deleted from orders.*\n.*id=<b>");
    assertThat(receiver.lines())
        .map(line -> line.labels().get("job"))
        .containsExactlyInAnyOrder(
            "lockstep_sync", "lockstep_check", "lockstep_heal", "lockstep_check");
    assertThat(receiver.lines("lockstep_heal").get(0).text()).contains("<b>");
    assertThat(receiver.alerts())
        .singleElement()
        .satisfies(alert -> assertThat(alert.text("text")).contains("orders", "FAIL"));
  }

  @Test
  void refusedHealIsThreeWithTheWayToProceed() {
    source.execute("delete from orders where id = 'c'");

    Ended heal = Ended.inProcess("check", file, "--heal", "--max-deletes", "1").exited(3);

    assertThat(heal.err()).contains("--max-deletes 2");
    assertThat(destination.rows("select count(*) from orders")).containsExactly("3");
    assertThat(receiver.lines("lockstep_heal").get(0).json().text("error")).contains("max_deletes");
  }

  @Test
  void failedSyncAlertsAndADeadReceiverCostsOnlyAWarning() {
    Ended.inProcess("sync", file, "--key", "absent").exited(1);
    assertThat(receiver.alerts())
        .singleElement()
        .satisfies(alert -> assertThat(alert.text("event")).isEqualTo("sync"));

    receiver.close();

    assertThat(Ended.inProcess("sync", file).exited(0).err()).startsWith("warning: loki: ");
  }

  @Test
  void planAndADryRunWriteAndSendNothing() throws IOException {
    source.execute("insert into orders values ('e', 3, '2025-05-04')");
    Path stored = Path.of(destination.url().substring("duckdb:".length()));
    byte[] before = Files.readAllBytes(stored);

    Ended plan = Ended.inProcess("plan", file, "--json", "--sql").exited(0);
    Ended wrongKey = Ended.inProcess("plan", file, "--key", "total").exited(1);
    Ended dry = Ended.inProcess("repair", file, "--dry-run").exited(0);

    assertThat(plan.onlyTable()).contains(entry("inserted", "1"), entry("unchanged", "1"));
    assertThat(plan.onlyTable().get("findings"))
        .asString()
        .contains("{check=key_unique, level=ok, count=0, message=");
    assertThat(plan.onlyTable().get("sql")).asString().contains("INSERT INTO");
    assertThat(wrongKey.out()).containsPattern("key_unique +error");
    assertThat(dry.out()).containsPattern("orphan +id=<b>").containsPattern("missing +id=e");
    assertThat(stored).hasBinaryContent(before);
    assertThat(receiver.bodies()).as("the first sync's line").hasSize(1);
  }

  @Test
  void pagesShowTheVerdictAndKeysAsText() throws IOException {
    Path page = folder.resolve("page.html");

    Ended.inProcess("check", file, "--html", page.toString()).exited(3);
    assertThat(page).content().contains("FAIL", "&lt;b&gt;").doesNotContain("id=<b>");
    Files.delete(page);
    Ended.inProcess("status", file, "--html", page.toString()).exited(0);
    assertThat(page).content().contains("FAIL", "&lt;b&gt;");

    Path broken = Files.writeString(folder.resolve("broken.duckdb"), "not a database");
    Ended.inProcess("check", file, "--to", "duckdb:" + broken, "--html", page.toString()).exited(1);
    assertThat(page).content().contains("broken.duckdb").doesNotContain("&lt;b&gt;");
  }

  @Test
  void pageThatCannotBeWrittenStopsAHealBeforeItStarts() {
    Ended.inProcess(
            "check", file, "--heal", "--html", folder.resolve("absent/page.html").toString())
        .exited(2)
        .complained("absent");

    assertThat(destination.rows("select count(*) from orders")).containsExactly("3");
  }

  @Test
  void fileFromInitRunsFromAnotherFolderWithThePasswordInAVariable() throws Exception {
    try (TestDatabase server = TestDatabase.postgres()) {
      String relative =
          "sqlite:" + Path.of(source.url().substring("sqlite:".length())).getFileName();
      String text =
          shell.lockstep("init", "--from", relative, "--to", server.url()).exited(0).out();
      assertThat(text).doesNotContain(PostgresServer.shared().password());
      Path saved =
          Files.writeString(
              Files.createDirectory(folder.resolve("elsewhere")).resolve("made.yaml"), text);

      shell
          .export("DESTINATION_PASSWORD", PostgresServer.shared().password())
          .lockstep("sync", saved.toString())
          .exited(0);

      assertThat(server.rows("select id from orders")).containsExactlyInAnyOrder("c", "d");
    }
  }
}
