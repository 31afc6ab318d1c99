package dev.lockstep.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.command.alert.Alert;
import dev.lockstep.command.alert.AlertFormat;
import dev.lockstep.text.Json;
import java.net.URI;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Only builds bodies; nothing is sent. */
final class AlertFormatTest {
  private static Json body(String path, int tables, String line) {
    Alert alert =
        new Alert(
            "sync",
            "run",
            tables,
            Collections.nCopies(tables, new Alert.Failure(line, new Json())));
    return Json.parse(AlertFormat.of(URI.create("http://127.0.0.1" + path)).body(alert).toString());
  }

  @ParameterizedTest
  @CsvSource({
    "'', text event run_id tables",
    "/services/T0/B0/abc, text event run_id tables",
    "/api/webhooks/123/a-b_c/slack, text event run_id tables",
    "/api/webhooks/123/a-b_c?thread_id=4, content allowed_mentions",
    "/api/v10/webhooks/123/abc, content allowed_mentions",
    "/v1/spaces/AAA/messages?key=k&token=t, text",
    "/webhookb2/a@b/IncomingWebhook/c/d, type attachments",
    "/powerautomate/automations/direct/workflows/1f/triggers/manual/paths/invoke?sig=s, text event run_id tables type attachments"
  })
  void eachServiceGetsTheFieldsThatItAccepts(String path, String fields) {
    assertThat(body(path, 1, "orders").names()).containsExactly(fields.split(" "));
  }

  @Test
  void discordGetsWholeLinesWithinItsLimitAndTheNumberOfTheRest() {
    assertThat(body("/api/webhooks/1/a", 12, "x".repeat(400)).text("content"))
        .hasSizeLessThanOrEqualTo(2000)
        .hasLineCount(6)
        .endsWith("x\n… and 8 more.");
  }

  @Test
  void teamsGetsAnAdaptiveCardWithEachLine() {
    Json attachment = body("/webhookb2/a", 1, "orders").objects("attachments").get(0);

    assertThat(attachment.text("contentType")).isEqualTo("application/vnd.microsoft.card.adaptive");
    assertThat(attachment.object("content").orElseThrow().objects("body"))
        .map(block -> block.objects("inlines").get(0).text("text"))
        .containsExactly("Lockstep sync failed for 1 of 1 table.", "• orders");
  }
}
