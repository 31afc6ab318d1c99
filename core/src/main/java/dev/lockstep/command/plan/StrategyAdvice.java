package dev.lockstep.command.plan;

import dev.lockstep.pipeline.CaptureMethod;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.run.TableContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The recommended strategy for a table.
 *
 * @param key always set for merge; set for replace only if the source declares one
 * @param capture how changes are found instead of by a cursor, if they are
 * @param deletes whether to set {@code deletes}
 * @param reason sentences that give the evidence and then the conclusion
 */
record StrategyAdvice(
    Strategy strategy,
    List<String> key,
    List<String> cursor,
    @Nullable CaptureMethod capture,
    boolean deletes,
    List<String> reason) {
  StrategyAdvice(Strategy strategy, List<String> key, List<String> cursor, List<String> reason) {
    this(strategy, key, cursor, null, false, reason);
  }

  /**
   * What the advice may use besides a cursor.
   *
   * @param offers null if capture is not to be considered
   * @param mayDelete false if the destination should keep rows that the source lacks
   */
  record Means(@Nullable CaptureOffers offers, boolean mayDelete) {
    Optional<CaptureOffers.Offer> offer(CaptureMethod method, ColumnChoice key) {
      return Optional.ofNullable(offers).flatMap(source -> source.of(method, key.columns()));
    }
  }

  /** Comparing this many rows takes a second or two. */
  private static final long MAX_SMALL_TABLE_ROWS = 300_000;

  static boolean isSmall(TableInspector.Size size) {
    return size.rows() <= MAX_SMALL_TABLE_ROWS;
  }

  /** Chooses a strategy. It searches for a cursor only if the result could change the choice. */
  static StrategyAdvice of(
      TableInspector.Size size, ColumnChoice key, Supplier<ColumnChoice> findCursor, Means means) {
    List<String> reason = new ArrayList<>(List.of(size + ".", key.evidence()));
    if (isSmall(size)) {
      reason.add(
          "It is small enough to compare in full on every run, which also detects deleted"
              + " rows.");
      return new StrategyAdvice(Strategy.REPLACE, key.columns(), List.of(), reason);
    } else if (!key.isFound()) {
      reason.add(
          "Without a key, a changed row cannot be found again, so every run compares all rows.");
      return new StrategyAdvice(Strategy.REPLACE, List.of(), List.of(), reason);
    }
    Optional<CaptureOffers.Offer> log = means.offer(CaptureMethod.LOG, key);
    if (log.isPresent() && log.get().isUsable()) {
      reason.add(
          "It is large, and this role can use capture: log, which finds every change and delete. That can make the source keep its log until the next sync, so sync regularly, and run \"lockstep capture drop\" if you stop.");
      reason.addAll(log.get().notes());
      return new StrategyAdvice(
          Strategy.MERGE, key.columns(), List.of(), CaptureMethod.LOG, false, reason);
    }
    StrategyAdvice advice = withoutLog(key, findCursor.get(), means, reason);
    log.ifPresent(
        offer ->
            advice
                .reason()
                .add(
                    "capture: log would spare the source its scans, but is not possible yet. "
                        + String.join(" ", offer.notes())));
    return advice;
  }

  private static StrategyAdvice withoutLog(
      ColumnChoice key, ColumnChoice cursor, Means means, List<String> reason) {
    reason.add(cursor.evidence());
    CaptureMethod capture = null;
    if (cursor.isFound()) {
      reason.add("It is large, so only changes are read.");
    } else if (means
        .offer(CaptureMethod.XMIN, key)
        .filter(CaptureOffers.Offer::isUsable)
        .isPresent()) {
      capture = CaptureMethod.XMIN;
      reason.add("It is large, and capture: xmin finds its changed rows by a scan on the server.");
    } else {
      reason.add("Without a usable cursor, every run has to compare all rows.");
      return new StrategyAdvice(Strategy.REPLACE, key.columns(), List.of(), reason);
    }
    reason.add(
        means.mayDelete()
            ? "With deletes: true, each sync also compares the keys to find deleted rows."
            : "A cursor cannot detect deleted rows: check finds those, and heal removes them.");
    return new StrategyAdvice(
        Strategy.MERGE, key.columns(), cursor.columns(), capture, means.mayDelete(), reason);
  }

  /** For a table that holds versions of its rows, or is meant to. */
  static StrategyAdvice ofHistory(List<String> key) {
    return new StrategyAdvice(
        Strategy.SCD2, key, List.of(), List.of("Only scd2 keeps each row's history."));
  }

  /**
   * Returns the table's own strategy if its options ask for a result that neither a plain merge nor
   * replace would give.
   */
  static Optional<StrategyAdvice> requiredByOptions(
      TableContext context, DestinationStatus status) {
    String reason;
    if (status.strategy() == Strategy.SCD2 || status.holdsHistory(context)) {
      return Optional.of(ofHistory(List.of()));
    } else if (status.strategy() == Strategy.APPEND) {
      reason = "Only append never changes a stored row.";
    } else if (status.changesOnly()) {
      reason =
          "The source holds only changes, so a row that is missing from it must not be"
              + " deleted.";
    } else if (status.options().has(Option.CAPTURE)) {
      reason =
          "The table finds its changes by capture: "
              + status.options().capture().orElseThrow()
              + ".";
    } else {
      Optional<Option> special =
          Stream.of(
                  Option.REPLACE_GROUPS,
                  Option.MERGE_UPDATE_COLUMNS,
                  Option.MERGE_EXCLUDE_COLUMNS,
                  Option.UPDATE_WHEN)
              .filter(
                  option ->
                      option == Option.REPLACE_GROUPS
                          ? status.options().isOn(option)
                          : status.options().has(option))
              .findFirst();
      if (special.isEmpty()) {
        return Optional.empty();
      }
      reason = "The table uses " + special.get() + ", which replace does not have.";
    }
    return Optional.of(
        new StrategyAdvice(status.strategy(), List.of(), List.of(), List.of(reason)));
  }
}
