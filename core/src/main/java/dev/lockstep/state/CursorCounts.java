package dev.lockstep.state;

import dev.lockstep.text.Json;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Row counts and checksums of the source for the cursor ranges that the next run will not read
 * again. That run counts them again, and so notices a row that was committed late. Cursor values
 * are in the text form of {@link CursorValue}.
 *
 * @param ranges the ranges in order; each ends where the next one starts
 * @param end where the last range ends
 * @param open the transactions that could still commit such a row, if the source can list them
 */
public record CursorCounts(List<Range> ranges, String end, @Nullable OpenTransactions open) {
  /**
   * The rows from one cursor value up to the start of the next range.
   *
   * @param start null if the range has no lower bound
   * @param checksum the sum of a hash of each row's cursor and key
   */
  public record Range(@Nullable String start, long rows, BigDecimal checksum) {}

  /**
   * Transactions that were open during a read.
   *
   * @param least the lowest cursor value that they can commit; null if that is not known
   * @param leastOfLater the lowest cursor value that transactions which began after them can commit
   */
  public record OpenTransactions(List<String> ids, @Nullable String least, String leastOfLater) {}

  Json toJson() {
    Json json =
        new Json()
            .put(
                "ranges",
                ranges.stream()
                    .map(
                        range ->
                            new Json()
                                .put("start", range.start)
                                .put("rows", range.rows)
                                .put("checksum", range.checksum))
                    .toList())
            .put("end", end);
    return open == null
        ? json
        : json.put(
            "open",
            new Json()
                .put("ids", open.ids)
                .put("least", open.least)
                .put("least_of_later", open.leastOfLater));
  }

  static CursorCounts fromJson(Json json) {
    return new CursorCounts(
        json.objects("ranges").stream()
            .map(
                range ->
                    new Range(
                        range.textOrNull("start"), range.number("rows"), range.decimal("checksum")))
            .toList(),
        json.text("end"),
        json.object("open")
            .map(
                open ->
                    new OpenTransactions(
                        open.texts("ids"), open.textOrNull("least"), open.text("least_of_later")))
            .orElse(null));
  }
}
