package dev.lockstep.read;

import dev.lockstep.state.CursorValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the ranges in which rows are counted. A changed range is searched whole, so none should
 * be large, and the newest, where late rows are likeliest, should be the smallest.
 */
final class CountedRanges {
  private static final int MOST_RANGES = 32;
  private static final int PARTS = 8;
  private static final long SMALL = 1_000;

  private CountedRanges() {}

  /**
   * Returns consecutive ranges with no rows yet, from {@code start} to each of the ends in turn.
   */
  static List<CountedRange> cut(@Nullable CursorValue start, Collection<CursorValue> ends) {
    List<CountedRange> ranges = new ArrayList<>();
    CursorValue from = start;
    for (CursorValue end : new TreeSet<>(ends)) {
      if (from == null || from.compareTo(end) < 0) {
        ranges.add(CountedRange.empty(from, end));
        from = end;
      }
    }
    return ranges;
  }

  /** Returns the ends of the ranges, plus values that split the large ones evenly. */
  static List<CursorValue> finerEnds(List<CountedRange> ranges) {
    long large = Math.max(SMALL, ranges.stream().mapToLong(CountedRange::rows).sum() / 16);
    List<CursorValue> ends = new ArrayList<>();
    for (CountedRange range : ranges) {
      CursorValue start = range.start();
      for (int part = 1; start != null && range.rows() > large && part < PARTS; part++) {
        ends.add(start.interpolate(range.end(), part, PARTS));
      }
      ends.add(range.end());
    }
    return ends;
  }

  /** Returns the counted ranges within the bounds, merged until they are few enough to save. */
  static List<CountedRange> toSave(RangeCounter.Result counted, CountedRange bounds) {
    List<CountedRange> ranges = new ArrayList<>();
    counted.ranges().stream().filter(bounds::contains).forEach(ranges::add);
    setApartEmptyTop(ranges, counted);
    setApartEmptyBottom(ranges, counted.least());
    while (ranges.size() > MOST_RANGES) {
      mergeCheapestPair(ranges);
    }
    return ranges;
  }

  /**
   * Splits off the empty end of the top range. After an outlier, such as an id of 999999, all new
   * rows arrive there.
   */
  private static void setApartEmptyTop(List<CountedRange> ranges, RangeCounter.Result counted) {
    CountedRange top = ranges.get(ranges.size() - 1);
    if (counted.greatest().get(top) instanceof CursorValue.Numeric greatest) {
      CursorValue above = new CursorValue.Numeric(greatest.value().add(BigDecimal.ONE));
      if (above.compareTo(top.end()) < 0) {
        ranges.set(
            ranges.size() - 1, new CountedRange(top.start(), above, top.rows(), top.checksum()));
        ranges.add(CountedRange.empty(above, top.end()));
      }
    }
  }

  /**
   * Splits off the empty start of the bottom range, because a range with no start cannot be
   * subdivided.
   */
  private static void setApartEmptyBottom(List<CountedRange> ranges, @Nullable CursorValue least) {
    CountedRange bottom = ranges.get(0);
    if (bottom.start() == null && least != null && least.compareTo(bottom.end()) < 0) {
      ranges.set(0, new CountedRange(least, bottom.end(), bottom.rows(), bottom.checksum()));
      ranges.add(0, CountedRange.empty(null, least));
    }
  }

  /**
   * Merges the two neighbours that have the fewest rows relative to the newer ranges. The first and
   * last ranges are never merged.
   */
  private static void mergeCheapestPair(List<CountedRange> ranges) {
    int cheapest = 1;
    double leastCost = Double.MAX_VALUE;
    long newer = 1;
    for (int i = ranges.size() - 3; i >= 1; i--) {
      newer += ranges.get(i + 2).rows();
      double cost = (ranges.get(i).rows() + ranges.get(i + 1).rows()) / Math.sqrt((double) newer);
      if (cost <= leastCost) {
        leastCost = cost;
        cheapest = i;
      }
    }
    List<CountedRange> pair = ranges.subList(cheapest, cheapest + 2);
    CountedRange merged = CountedRange.empty(pair.get(0).start(), pair.get(1).end()).plus(pair);
    pair.clear();
    ranges.add(cheapest, merged);
  }
}
