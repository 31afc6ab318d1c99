package dev.lockstep.state;

import dev.lockstep.Difference;
import dev.lockstep.TableCheck;
import java.util.List;
import java.util.Map;

/** What a comparison found, counted as {@link TableCheck} says. */
public record Tally(
    long orphans,
    long missing,
    long stale,
    long duplicates,
    long pending,
    List<Difference> samples,
    Map<String, Long> staleColumns) {
  public static final Tally NONE = new Tally(0, 0, 0, 0, 0, List.of(), Map.of());

  /** The differences that no sync will mend. */
  public long lasting() {
    return orphans + missing + stale + duplicates;
  }
}
