package dev.lockstep.testing.world;

import java.util.Comparator;
import java.util.List;

/**
 * A row of the simulated table, spelled alike in every engine.
 *
 * @param amount grows with every write to the source, so it can serve as a version
 * @param stamp a number, a time without its zone, or "NULL"
 */
record Row(long id, long amount, String note, String stamp) {
  static final String COLUMNS = "id, amount, note, stamp";

  /** Parses the lines of {@code TestDatabase.rows}, and sorts them. */
  static List<Row> parse(List<String> lines) {
    return lines.stream()
        .map(line -> line.split("\\|"))
        .map(
            values ->
                new Row(
                    Long.parseLong(values[0]),
                    Long.parseLong(values[1]),
                    values[2],
                    values[3]
                        .replaceFirst("\\+00$", "")
                        .replaceFirst("\\.0+$|(\\.\\d*?)0+$", "$1")))
        .sorted(Comparator.comparingLong(Row::id).thenComparing(Row::toString))
        .toList();
  }

  @Override
  public String toString() {
    return id + "|" + amount + "|" + note + "|" + stamp;
  }
}
