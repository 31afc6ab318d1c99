package dev.lockstep.command.alert;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.CheckResult;
import dev.lockstep.RunResult;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableCheck.Verdict;
import dev.lockstep.pipeline.HttpTarget;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.RunRecord;
import dev.lockstep.text.Json;
import dev.lockstep.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * A message to the webhook about some tables of a command.
 *
 * @param event "sync", "repair" or "check" for failures, or else one of this class's constants
 * @param tables how many tables the command had, failed or not
 */
public record Alert(String event, String runId, int tables, List<Failure> failures) {
  static final String LOCKED = "locked";
  static final String RECOVERED = "recovered";
  static final String SCHEMA_CHANGE = "schema_change";

  private static final int MAX_LINES = 10;
  private static final int MAX_BYTES_PER_TABLE = 16_000;

  /** One table, as a line of the summary and as data. */
  public record Failure(String line, Json json) {}

  static Optional<Alert> of(RunResult run) {
    List<Failure> failures =
        run.tables().stream()
            .filter(table -> table.status() == SyncResult.Status.FAILED)
            .map(Alert::entry)
            .toList();
    boolean repair = run.tables().stream().anyMatch(t -> t.event() == SyncResult.Event.REPAIR);
    return ifAny(new Alert(repair ? "repair" : "sync", run.runId(), run.tables().size(), failures));
  }

  /** Describes a failed run by its error. */
  static Failure entry(SyncResult run) {
    return entry(run, requireNonNullElse(RunRecord.redact(run).error(), "failed"));
  }

  static Failure entry(SyncResult run, String text) {
    return new Failure(
        ChatText.quote(run.table()) + ": " + ChatText.quote(text),
        EventJson.of(run, MAX_BYTES_PER_TABLE));
  }

  static Optional<Alert> of(CheckResult check) {
    List<Failure> failures =
        check.tables().stream()
            .filter(table -> table.verdict() == Verdict.FAIL || table.verdict() == Verdict.ERROR)
            .map(CheckRecord::redact)
            .map(table -> new Failure(line(table), EventJson.of(table, MAX_BYTES_PER_TABLE)))
            .toList();
    return ifAny(new Alert("check", check.runId(), check.tables().size(), failures));
  }

  private static Optional<Alert> ifAny(Alert alert) {
    return alert.failures.isEmpty() ? Optional.empty() : Optional.of(alert);
  }

  /** Throws {@link DeliveryException} unless the answer is 2xx. */
  void send(HttpTarget webhook, Duration timeout) {
    Json body = AlertFormat.of(webhook.uri()).body(this);
    try {
      int status = new JsonPoster(webhook, timeout).post(body.toString());
      if (status / 100 != 2) {
        throw new DeliveryException(JsonPoster.explain(status));
      }
    } catch (DeliveryException e) {
      throw new DeliveryException("The webhook did not confirm the alert. " + e.getMessage());
    }
  }

  Json toJson() {
    return new Json()
        .put("text", text())
        .put("event", event)
        .put("run_id", runId)
        .put("tables", failures.stream().map(Failure::json).toList());
  }

  String text() {
    return text(MAX_LINES);
  }

  /** Lists fewer tables where the usual text would be too long. */
  String textWithin(int characters) {
    int lines = MAX_LINES;
    while (lines > 0 && text(lines).length() > characters) {
      lines--;
    }
    return text(lines);
  }

  private String text(int lines) {
    StringJoiner text = new StringJoiner("\n");
    text.add(
        "%s %s of %s."
            .formatted(headline(), Words.number(failures.size()), Words.count(tables, "table")));
    failures.stream().limit(lines).forEach(failure -> text.add("• " + failure.line()));
    if (failures.size() > lines) {
      text.add("… and " + Words.number(failures.size() - lines) + " more.");
    }
    return text.toString();
  }

  private String headline() {
    return switch (event) {
      case LOCKED -> "Lockstep has been locked out past max_lag of";
      case RECOVERED -> "Lockstep sync works again for";
      case SCHEMA_CHANGE -> "Lockstep found changed columns in";
      default -> "Lockstep " + event + " failed for";
    };
  }

  private static String line(TableCheck check) {
    StringJoiner parts = new StringJoiner(", ");
    parts.add(ChatText.quote(check.table()) + ": " + check.verdict());
    addCount(parts, check.orphans(), "orphaned");
    addCount(parts, check.missing(), "missing");
    addCount(parts, check.stale(), "stale");
    addCount(parts, check.duplicates(), "duplicated");
    addCount(parts, check.pending(), "pending");
    addCount(parts, check.healed(), "healed");
    Optional.ofNullable(check.error())
        .or(() -> check.warnings().stream().findFirst())
        .ifPresent(reason -> parts.add(ChatText.quote(reason)));
    return parts.toString();
  }

  private static void addCount(StringJoiner parts, long count, String what) {
    if (count > 0) {
      parts.add(Words.number(count) + " " + what);
    }
  }
}
