package dev.lockstep.state;

import dev.lockstep.Difference;
import dev.lockstep.TableCheck;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a comparison found, counted as {@link TableCheck} says. */
public record DifferenceCounts(
    long orphans,
    long missing,
    long stale,
    long duplicates,
    long pending,
    long skipped,
    List<Difference> samples,
    Map<String, Long> staleColumns) {
  public static final DifferenceCounts NONE =
      new DifferenceCounts(0, 0, 0, 0, 0, List.of(), Map.of());

  /** A tally with no skipped rows. */
  public DifferenceCounts(
      long orphans,
      long missing,
      long stale,
      long duplicates,
      long pending,
      List<Difference> samples,
      Map<String, Long> staleColumns) {
    this(orphans, missing, stale, duplicates, pending, 0, samples, staleColumns);
  }

  /** Counts the differences that need a repair, which excludes the pending and skipped ones. */
  public long needingRepair() {
    return orphans + missing + stale + duplicates;
  }

  public DifferenceCounts plus(DifferenceCounts other) {
    Map<String, Long> columns = new LinkedHashMap<>(staleColumns);
    other.staleColumns.forEach((name, rows) -> columns.merge(name, rows, Long::sum));
    return new DifferenceCounts(
        orphans + other.orphans,
        missing + other.missing,
        stale + other.stale,
        duplicates + other.duplicates,
        pending + other.pending,
        skipped + other.skipped,
        Stream.concat(samples.stream(), other.samples.stream()).toList(),
        Collections.unmodifiableMap(columns));
  }

  DifferenceCounts redact() {
    return new DifferenceCounts(
        orphans,
        missing,
        stale,
        duplicates,
        pending,
        skipped,
        DifferenceRecord.redact(samples),
        staleColumns);
  }
}
