package dev.lockstep.state;

import dev.lockstep.Difference;
import dev.lockstep.TableCheck;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Json;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One table's check, as it is reported and as the history stores it. */
public record CheckRecord(
    @Override String table,
    @Override String runId,
    @Override Instant startedAt,
    @Override Verdict verdict,
    @Override long sourceRows,
    @Override long destinationRows,
    DifferenceCounts differenceCounts,
    Uncompared uncompared,
    @Override long healed,
    @Override long unloadedFiles,
    @Override @Nullable Instant lastSync,
    @Override double seconds,
    RunMessages messages,
    @Override boolean locked)
    implements TableCheck {

  /** The prefix of a check's stored JSON. It tells checks from runs in the history. */
  public static final String JSON_PREFIX = "{\"event\":\"check\"";

  @Override
  public long orphans() {
    return differenceCounts.orphans();
  }

  @Override
  public long missing() {
    return differenceCounts.missing();
  }

  @Override
  public long stale() {
    return differenceCounts.stale();
  }

  @Override
  public long duplicates() {
    return differenceCounts.duplicates();
  }

  @Override
  public long pending() {
    return differenceCounts.pending();
  }

  @Override
  public long skipped() {
    return differenceCounts.skipped();
  }

  @Override
  public long uncomparedRows() {
    return uncompared.rows();
  }

  @Override
  public List<String> uncomparedColumns() {
    return uncompared.columns();
  }

  @Override
  public List<Difference> samples() {
    return differenceCounts.samples();
  }

  @Override
  public Map<String, Long> staleColumns() {
    return differenceCounts.staleColumns();
  }

  @Override
  public List<String> warnings() {
    return messages.fullWarnings();
  }

  @Override
  public @Nullable String error() {
    return messages.fullError();
  }

  /** Returns a copy that is safe to send or store, because it has no row values other than keys. */
  public static TableCheck redact(TableCheck result) {
    CheckRecord check = (CheckRecord) result;
    return new CheckRecord(
        check.table,
        check.runId,
        check.startedAt,
        check.verdict,
        check.sourceRows,
        check.destinationRows,
        check.differenceCounts.redact(),
        check.uncompared,
        check.healed,
        check.unloadedFiles,
        check.lastSync,
        check.seconds,
        check.messages.redact(),
        check.locked);
  }

  /** Adds a check's fields to an object, as {@code check --json} prints them. */
  public static Json addFields(TableCheck check, Json json) {
    Instant lastSync = check.lastSync();
    return json.put("table", check.table())
        .put("verdict", check.verdict().name())
        .put("source_rows", check.sourceRows())
        .put("destination_rows", check.destinationRows())
        .put("orphans", check.orphans())
        .put("missing", check.missing())
        .put("stale", check.stale())
        .put("duplicates", check.duplicates())
        .put("pending", check.pending())
        .put("skipped", check.skipped())
        .put("uncompared_rows", check.uncomparedRows())
        .put("uncompared_columns", check.uncomparedColumns())
        .put("healed", check.healed())
        .put("unloaded_files", check.unloadedFiles())
        .put("samples", DifferenceRecord.toJson(check.samples()))
        .put("stale_columns", check.staleColumns())
        .put("last_sync", lastSync == null ? null : IsoTime.format(lastSync))
        .put("seconds", RunRecord.milliseconds(check.seconds()))
        .put("warnings", check.warnings())
        .put("error", check.error());
  }

  /**
   * Returns the JSON that the history stores: the redacted check, with its run id and start time.
   */
  public static Json toJson(TableCheck check) {
    return addFields(
        redact(check),
        new Json()
            .put("event", "check")
            .put("run_id", check.runId())
            .put("started_at", IsoTime.format(check.startedAt())));
  }

  /** Reads the current format. */
  public static TableCheck fromJson(Json json) {
    Json columns = json.object("stale_columns").orElseGet(Json::new);
    Map<String, Long> staleColumns = new LinkedHashMap<>();
    columns.names().forEach(name -> staleColumns.put(name, columns.number(name)));
    String lastSync = json.textOrNull("last_sync");
    return new CheckRecord(
        json.text("table"),
        json.text("run_id"),
        Instant.parse(json.text("started_at")),
        Verdict.valueOf(json.text("verdict")),
        json.number("source_rows"),
        json.number("destination_rows"),
        new DifferenceCounts(
            json.number("orphans"),
            json.number("missing"),
            json.number("stale"),
            json.number("duplicates"),
            json.number("pending"),
            json.has("skipped") ? json.number("skipped") : 0,
            DifferenceRecord.fromJson(json.object("samples").orElseGet(Json::new)),
            Collections.unmodifiableMap(staleColumns)),
        json.has("uncompared_rows")
            ? new Uncompared(json.number("uncompared_rows"), json.texts("uncompared_columns"))
            : Uncompared.NONE,
        json.number("healed"),
        json.number("unloaded_files"),
        lastSync == null ? null : Instant.parse(lastSync),
        json.decimal("seconds").doubleValue(),
        RunMessages.fromJson(json),
        false);
  }
}
