package dev.lockstep.report;

import static dev.lockstep.testing.Results.check;
import static dev.lockstep.testing.Results.ended;
import static dev.lockstep.testing.Results.heal;
import static dev.lockstep.testing.Results.orphan;
import static dev.lockstep.testing.Results.orphans;
import static dev.lockstep.testing.Results.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Difference;
import dev.lockstep.SyncResult;
import dev.lockstep.SyncResult.Event;
import dev.lockstep.SyncResult.Status;
import dev.lockstep.TableCheck;
import dev.lockstep.TableCheck.Verdict;
import dev.lockstep.command.alert.ResultPublisher;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.Counts;
import dev.lockstep.state.DifferenceCounts;
import dev.lockstep.state.RunRecord;
import dev.lockstep.testing.Receiver.Line;
import dev.lockstep.text.Json;
import java.io.IOException;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class LokiTest extends Announcing {
  private static final SyncResult ORDERS = run(Event.SYNC, "orders", new Counts(1, 2, 3, 0, 4));

  private ResultPublisher loki() throws IOException {
    return announcer("loki: " + receiver.lokiUrl());
  }

  @Test
  void sendsTheStoredFormWithLabelsTenantAndToken() throws IOException {
    receiver.require("X-Scope-OrgID", "team-a").require("Authorization", "Bearer abc");

    announcer(
            "loki: {url: '%s', labels: {env: prod}, tenant: team-a, authorization: Bearer abc}"
                .formatted(receiver.lokiUrl()))
        .publish(runOf(ORDERS));

    assertThat(warnings).isEmpty();
    assertThat(receiver.lines()).hasSize(1);
    Line line = receiver.lines().get(0);
    assertThat(line.labels())
        .isEqualTo(Map.of("job", "lockstep_sync", "table", "orders", "env", "prod"));
    assertThat(line.text()).isEqualTo(RunRecord.toJson(ORDERS).toString());
  }

  @Test
  void userInTheUrlBecomesBasic() throws IOException {
    receiver.require(
        "Authorization", "Basic " + Base64.getEncoder().encodeToString("me:p@ß+:".getBytes(UTF_8)));

    announcer("loki: " + receiver.lokiUrl().replace("//", "//me:p%40%C3%9F+:@"))
        .publish(runOf(ORDERS));

    assertThat(receiver.lines()).hasSize(1);
  }

  @Test
  void eachEventHasItsJobAndItsOwnTime() throws IOException {
    loki()
        .publish(
            runOf(
                ORDERS, run(Event.RELOAD, "b", Counts.NONE), run(Event.REPAIR, "c", Counts.NONE)));

    assertThat(receiver.lines())
        .extracting(line -> line.labels().get("job"))
        .containsExactly("lockstep_sync", "lockstep_sync", "lockstep_heal");
    assertThat(receiver.lines()).extracting(Line::time).doesNotHaveDuplicates().isSorted();
    assertThat(receiver.bodies()).hasSize(1);
  }

  @Test
  void healsAreLinesOfTheirOwnEvenWhenRefused() throws IOException {
    TableCheck passed = check("a", Verdict.PASS, DifferenceCounts.NONE);
    SyncResult refused = ended(Event.HEAL, "b", Status.FAILED, "Over max_deletes.");

    loki().publish(checkOf(passed), List.of(heal("a", List.of(orphan("42"))), refused));

    assertThat(receiver.lines("lockstep_check"))
        .extracting(Line::text)
        .containsExactly(CheckRecord.toJson(passed).toString());
    List<Line> heals = receiver.lines("lockstep_heal");
    assertThat(RunRecord.fromJson(heals.get(0).json()).differences()).containsExactly(orphan("42"));
    assertThat(heals.get(1).json().text("error")).isEqualTo("Over max_deletes.");
  }

  @Test
  void longLineDropsKeysAndSaysHowMany() throws IOException {
    List<Difference> keys =
        IntStream.range(0, 3000).mapToObj(n -> orphan("ключ".repeat(10) + n)).toList();

    loki().publish(checkOf(check("a", Verdict.FAIL, orphans(keys))), List.of(heal("a", keys)));

    Json heal = receiver.lines("lockstep_heal").get(0).json();
    assertThat(heal.number("deleted")).isEqualTo(3000);
    assertThat(RunRecord.fromJson(heal).differences())
        .isEqualTo(keys.subList(0, 3000 - (int) heal.number("omitted_keys")));
    Json check = receiver.lines("lockstep_check").get(0).json();
    assertThat(CheckRecord.fromJson(check).samples())
        .hasSize(3000 - (int) check.number("omitted_keys"));
    for (Line line : receiver.lines()) {
      assertThat(line.json().flag("truncated")).isTrue();
      assertThat(line.text().getBytes(UTF_8).length).isBetween(255_000, 256_000);
    }
  }

  @Test
  void longTextsAreCut() throws IOException {
    String[] many = Collections.nCopies(50, "\1".repeat(5000)).toArray(String[]::new);

    loki()
        .publish(
            checkOf(check("😀".repeat(3000), Verdict.WARN, DifferenceCounts.NONE, many)),
            List.of(ended(Event.HEAL, "b", Status.FAILED, "x".repeat(300_000))));

    assertThat(receiver.lines()).hasSize(2).allMatch(line -> line.json().flag("truncated"));
    assertThat(receiver.lines().get(0).json().text("error")).endsWith("x…");
    assertThat(receiver.lines().get(1).labels().get("table")).endsWith("😀…");
  }

  @Test
  void largeReportIsSplit() throws IOException {
    SyncResult[] tables =
        IntStream.range(0, 21)
            .mapToObj(n -> failed("t" + n, "x".repeat(200_000)))
            .toArray(SyncResult[]::new);

    loki().publish(runOf(tables));

    assertThat(receiver.lines()).hasSize(21).extracting(Line::time).doesNotHaveDuplicates();
    assertThat(receiver.bodies()).hasSize(6);
  }

  @Test
  void runWithoutTablesSendsNothing() throws IOException {
    loki().publish(runOf());

    assertThat(receiver.bodies()).isEmpty();
    assertThat(warnings).isEmpty();
  }
}
