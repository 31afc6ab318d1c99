package dev.lockstep.state;

import dev.lockstep.SyncResult;
import dev.lockstep.merge.Counts;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One table's run, as it is reported and as the history stores it. */
public record RunRecord(
    @Override String table,
    @Override String runId,
    @Override Instant startedAt,
    @Override Status status,
    @Override @Nullable String strategy,
    Counts counts,
    @Override @Nullable String cursor,
    @Override double seconds,
    @Override List<String> warnings,
    @Override @Nullable String error)
    implements SyncResult {

  @Override
  public long read() {
    return counts.read();
  }

  @Override
  public long inserted() {
    return counts.inserted();
  }

  @Override
  public long updated() {
    return counts.updated();
  }

  @Override
  public long unchanged() {
    return counts.unchanged();
  }

  @Override
  public long skipped() {
    return counts.skipped();
  }

  /** A value that the destination cannot hold fails its table, so no row is ever rejected. */
  @Override
  public long rejected() {
    return 0;
  }

  @Override
  public long deleted() {
    return counts.deleted();
  }

  /** Adds a result's fields to an object, as {@code sync --json} prints them. */
  public static Json describe(SyncResult result, Json json) {
    return json.put("table", result.table())
        .put("status", result.status().name().toLowerCase(Locale.ROOT))
        .put("strategy", result.strategy())
        .put("read", result.read())
        .put("inserted", result.inserted())
        .put("updated", result.updated())
        .put("unchanged", result.unchanged())
        .put("skipped", result.skipped())
        .put("rejected", result.rejected())
        .put("deleted", result.deleted())
        .put("cursor", result.cursor())
        .put("seconds", BigDecimal.valueOf(Math.round(result.seconds() * 1000), 3))
        .put("warnings", result.warnings())
        .put("error", result.error());
  }

  /** A result with the id and start of its run: the stored form. */
  public static Json toJson(SyncResult result) {
    LocalDateTime start = LocalDateTime.ofInstant(result.startedAt(), ZoneOffset.UTC);
    return describe(
        result,
        new Json().put("run_id", result.runId()).put("started_at", IsoTime.format(start) + "Z"));
  }

  /** Refuses a newer format. */
  public static SyncResult fromJson(long formatVersion, String text) {
    TableState.checkFormat(formatVersion);
    return fromJson(Json.parse(text));
  }

  /** Reads the current format. */
  public static SyncResult fromJson(Json json) {
    return new RunRecord(
        json.text("table"),
        json.text("run_id"),
        Instant.parse(json.text("started_at")),
        Status.valueOf(json.text("status").toUpperCase(Locale.ROOT)),
        json.textOrNull("strategy"),
        new Counts(
            json.number("inserted"),
            json.number("updated"),
            json.number("unchanged"),
            json.number("skipped"),
            json.number("deleted")),
        json.textOrNull("cursor"),
        json.decimal("seconds").doubleValue(),
        json.texts("warnings"),
        json.textOrNull("error"));
  }
}
