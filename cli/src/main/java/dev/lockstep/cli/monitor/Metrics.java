package dev.lockstep.cli.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.CaptureStatus;
import dev.lockstep.SyncResult;
import dev.lockstep.TableStatus;
import dev.lockstep.command.status.Health;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Counts the tables' runs, and writes the counts and each table's status for Prometheus.
 * Thread-safe.
 */
public final class Metrics {
  static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private static final String TABLE = "table";

  private record Totals(long inserted, long updated, long deleted, long rejected, long failures) {
    static final Totals NONE = new Totals(0, 0, 0, 0, 0);

    Totals plus(SyncResult run) {
      return new Totals(
          inserted + run.inserted(),
          updated + run.updated(),
          deleted + run.deleted(),
          rejected + run.rejected(),
          failures + (run.status() == SyncResult.Status.FAILED ? 1 : 0));
    }
  }

  private final Map<String, Totals> totals = new HashMap<>();

  public synchronized void count(SyncResult run) {
    totals.put(run.table(), totalsOf(run.table()).plus(run));
  }

  private Totals totalsOf(String table) {
    return totals.getOrDefault(table, Totals.NONE);
  }

  /** Returns the metrics of these tables in Prometheus's text format. */
  public synchronized String text(List<TableStatus> tables, Instant now) {
    List<MetricSnapshot> all = new ArrayList<>(counters(tables));
    all.addAll(gauges(tables, now));
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, new MetricSnapshots(all));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString(UTF_8);
  }

  /** Every counter starts at 0, because Prometheus does not see the rise to a first value. */
  private List<MetricSnapshot> counters(List<TableStatus> tables) {
    CounterSnapshot.Builder rows =
        CounterSnapshot.builder()
            .name("lockstep_rows")
            .help("Rows that were inserted, updated, deleted or rejected.");
    CounterSnapshot.Builder failures =
        CounterSnapshot.builder().name("lockstep_failures").help("Runs that failed.");
    for (TableStatus table : tables) {
      Totals total = totalsOf(table.table());
      Labels labels = Labels.of(TABLE, table.table());
      rows.dataPoint(counter(labels.add("action", "inserted"), total.inserted()))
          .dataPoint(counter(labels.add("action", "updated"), total.updated()))
          .dataPoint(counter(labels.add("action", "deleted"), total.deleted()))
          .dataPoint(counter(labels.add("action", "rejected"), total.rejected()));
      failures.dataPoint(counter(labels, total.failures()));
    }
    return List.of(rows.build(), failures.build());
  }

  private static CounterSnapshot.CounterDataPointSnapshot counter(Labels labels, long value) {
    return CounterSnapshot.CounterDataPointSnapshot.builder()
        .labels(labels)
        .value((double) value)
        .build();
  }

  private static List<MetricSnapshot> gauges(List<TableStatus> tables, Instant now) {
    return List.of(
        gauge(
            "healthy",
            "1 if the last sync did not fail and the last success is within max_lag, or else 0.",
            tables,
            table -> Optional.of(Health.ofSync(table, now).isEmpty() ? 1 : 0)),
        gauge(
            "last_success_timestamp_seconds",
            "When the last successful sync started.",
            tables,
            table -> Optional.ofNullable(table.lastSync()).map(Metrics::seconds)),
        gauge(
            "lag_seconds",
            "How long ago the last successful sync started. The table has every change before then.",
            tables,
            table ->
                Optional.ofNullable(table.lastSync())
                    .map(time -> Duration.between(time, now).toMillis() / 1e3)),
        gauge(
            "max_lag_seconds",
            "The table's max_lag.",
            tables,
            table -> Optional.of(table.maxLag().toSeconds())),
        gauge(
            "log_retained_bytes",
            "The log that the source keeps for change capture. Tables that share a slot show the same value.",
            tables,
            table -> Optional.ofNullable(table.capture()).map(CaptureStatus::retainedBytes)),
        gauge(
            "log_behind_bytes",
            "The log that the source has written since the table's position.",
            tables,
            table -> Optional.ofNullable(table.capture()).map(CaptureStatus::behindBytes)),
        gauge(
            "last_run_duration_seconds",
            "How long the last sync took.",
            tables,
            table -> Optional.ofNullable(table.lastRun()).map(SyncResult::seconds)),
        gauge(
            "check_ok",
            "1 if the last check ended in PASS or WARN, or else 0.",
            tables,
            table ->
                Optional.ofNullable(table.lastCheck())
                    .map(check -> Health.ofCheck(table).isEmpty() ? 1 : 0)),
        gauge(
            "last_check_timestamp_seconds",
            "When the last check started.",
            tables,
            table ->
                Optional.ofNullable(table.lastCheck()).map(check -> seconds(check.startedAt()))));
  }

  /** A table whose value is not known gets no sample, rather than a 0. */
  private static MetricSnapshot gauge(
      String name,
      String help,
      List<TableStatus> tables,
      Function<TableStatus, Optional<? extends Number>> value) {
    GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name("lockstep_" + name).help(help);
    for (TableStatus table : tables) {
      value
          .apply(table)
          .ifPresent(
              number ->
                  gauge.dataPoint(
                      GaugeSnapshot.GaugeDataPointSnapshot.builder()
                          .labels(Labels.of(TABLE, table.table()))
                          .value(number.doubleValue())
                          .build()));
    }
    return gauge.build();
  }

  private static double seconds(Instant time) {
    return time.toEpochMilli() / 1e3;
  }
}
