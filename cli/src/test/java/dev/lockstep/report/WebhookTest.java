package dev.lockstep.report;

import static dev.lockstep.testing.Results.check;
import static dev.lockstep.testing.Results.ended;
import static dev.lockstep.testing.Results.run;
import static dev.lockstep.testing.Results.uncompared;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.SyncResult;
import dev.lockstep.SyncResult.Event;
import dev.lockstep.SyncResult.Status;
import dev.lockstep.TableCheck.Verdict;
import dev.lockstep.command.alert.ResultPublisher;
import dev.lockstep.state.Counts;
import dev.lockstep.state.DifferenceCounts;
import dev.lockstep.text.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class WebhookTest extends Announcing {
  private ResultPublisher webhook() throws IOException {
    return announcer("webhook: " + receiver.webhookUrl());
  }

  private Json onlyAlert() {
    assertThat(warnings).isEmpty();
    assertThat(receiver.alerts()).hasSize(1);
    return receiver.alerts().get(0);
  }

  @Test
  void staysQuietUnlessSomethingFailed() throws IOException {
    webhook()
        .publish(
            runOf(
                run(Event.SYNC, "a", Counts.NONE), ended(Event.SYNC, "b", Status.LOCKED, "Held.")));
    webhook()
        .publish(
            checkOf(
                check("a", Verdict.PASS, DifferenceCounts.NONE),
                check("b", Verdict.WARN, DifferenceCounts.NONE)),
            List.of());

    assertThat(receiver.bodies()).isEmpty();
  }

  @Test
  void failedSyncNamesOnlyItsFailedTables() throws IOException {
    webhook().publish(runOf(run(Event.SYNC, "a", Counts.NONE), failed("b", "No such table.")));

    Json alert = onlyAlert();
    assertThat(alert.text("text"))
        .isEqualTo("Lockstep sync failed for 1 of 2 tables.\n• `b`: `No such table.`");
    assertThat(alert.text("event")).isEqualTo("sync");
    assertThat(alert.text("run_id")).isEqualTo("run-1");
    assertThat(alert.objects("tables")).extracting(t -> t.text("table")).containsExactly("b");
  }

  @Test
  void lokisTokenStaysWithLoki() throws IOException {
    receiver.require("Authorization", "Bearer abc");

    announcer(
            "loki: {url: '%s', authorization: Bearer abc}\nwebhook: %s"
                .formatted(receiver.lokiUrl(), receiver.webhookUrl()))
        .publish(runOf(failed("a", "No such table.")));

    assertThat(onlyAlert().text("event")).isEqualTo("sync");
    assertThat(receiver.lines()).hasSize(1);
  }

  @Test
  void failedRepairSaysSo() throws IOException {
    webhook().publish(runOf(ended(Event.REPAIR, "a", Status.FAILED, "Too many.")));

    assertThat(onlyAlert().text("event")).isEqualTo("repair");
  }

  @Test
  void checkAlertsOnFailAndError() throws IOException {
    webhook()
        .publish(
            checkOf(
                check(
                    "a",
                    Verdict.FAIL,
                    new DifferenceCounts(1200, 0, 2, 0, 0, List.of(), Map.of()),
                    "Late."),
                check("b", Verdict.PASS, DifferenceCounts.NONE),
                uncompared("c", "No source.")),
            List.of());

    Json alert = onlyAlert();
    assertThat(alert.text("text").lines())
        .containsExactly(
            "Lockstep check failed for 2 of 3 tables.",
            "• `a`: FAIL, 1,200 orphaned, 2 stale, `Late.`",
            "• `c`: ERROR, `No source.`");
    assertThat(alert.objects("tables"))
        .extracting(table -> table.text("verdict"))
        .containsExactly("FAIL", "ERROR");
  }

  @Test
  void usersTextIsNeitherMentionNorLink() throws IOException {
    String text = "`<!channel>\n@here [pay](https://example.com) www.example.com #all &lt;";

    webhook().publish(runOf(failed(text, text)));

    Json alert = onlyAlert();
    assertThat(alert.text("text"))
        .hasLineCount(2)
        .doesNotContain("<", ">", "@", "[", "://", "example.com", "#all", "&lt;")
        .matches("[^`]*`[^`]+`: `[^`]+`");
    assertThat(alert.objects("tables").get(0).text("table")).isEqualTo(text);
  }

  @Test
  void summaryOfManyFailuresStaysShort() throws IOException {
    webhook()
        .publish(
            runOf(
                IntStream.range(0, 200)
                    .mapToObj(n -> failed("t" + n, "x".repeat(1000)))
                    .toArray(SyncResult[]::new)));

    Json alert = onlyAlert();
    assertThat(alert.text("text")).hasSizeLessThan(3000).endsWith("… and 190 more.");
    assertThat(alert.objects("tables")).hasSize(200);
  }
}
