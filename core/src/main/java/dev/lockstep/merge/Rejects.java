package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Row;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.text.Message;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The staged rows that had a bad value, which is now NULL.
 *
 * @param rejectedRows a relation of those that are kept out of the table, with {@link
 *     MergeRules#FAULT}
 * @param nulled how many go into it all the same
 * @param example a sentence on one of them
 */
public record Rejects(String rejectedRows, long rejected, long nulled, String example) {
  public static final Rejects NONE = new Rejects("", 0, 0, "");
  private static final int LONGEST_EXAMPLE = 300;
  private static final Pattern FAULT_START = Pattern.compile("(?s)(The column \".*?\" holds) \"");

  /** True for a row that has a fault that counts. A marker needs only its key and its version. */
  static String condition(Dialect dialect, MergeRules rules) {
    String faulty = MergeRules.FAULT + " IS NOT NULL";
    if (!rules.hasMarkers()) {
      return faulty;
    }
    List<String> deletes =
        Sql.each(
            Stream.concat(rules.identifying().stream(), Stream.ofNullable(rules.version()))
                .toList(),
            column -> dialect.quote(column) + " IS NOT NULL");
    deletes.add(MergeRules.MARKER);
    return "(" + faulty + " AND NOT " + Sql.all(deletes) + ")";
  }

  static Rejects among(Engine engine, MergeRules rules, String rows) {
    String faulty =
        "(SELECT * FROM " + rows + " AS source WHERE " + condition(engine.dialect(), rules) + ")";
    long count = engine.count("SELECT count(*) FROM " + faulty + " AS source");
    if (count == 0) {
      return NONE;
    }
    KeyCheck keys = new KeyCheck(engine, rules.key());
    Row row =
        engine
            .query(
                "SELECT %s%s FROM %s AS source LIMIT 1"
                    .formatted(
                        rules.key().isEmpty() ? "" : keys.texts() + ", ", MergeRules.FAULT, faulty))
            .get(0);
    String fault = row.text(rules.key().size()).strip();
    String example =
        (rules.key().isEmpty() || row.values().contains(null)
                ? ""
                : "At " + keys.describe(row) + ": ")
            + new Message(Words.shorten(fault, LONGEST_EXAMPLE), redact(fault));
    return rules.options().onBadValue() == OnBadValue.QUARANTINE
        ? new Rejects(faulty, count, 0, example)
        : new Rejects("", 0, count, example);
  }

  /** A fault is one text that the engine has put together, so only its start is free of values. */
  private static String redact(String fault) {
    Matcher start = FAULT_START.matcher(fault);
    return start.lookingAt() ? start.group(1) + " a bad value." : "A row has a bad value.";
  }

  /** Whether any stored row could be one that was rejected, as there is no key to tell which. */
  public boolean leaveReadIncomplete(MergeRules rules) {
    return rejected > 0 && rules.key().isEmpty();
  }

  /**
   * Conditions on {@code target} that spare the stored rows of rejected keys: the source has those.
   */
  public List<String> sparing(Engine engine, MergeRules rules) {
    return rejected == 0 || rules.key().isEmpty()
        ? List.of()
        : List.of("NOT " + keys(engine, rules).holds("target"));
  }

  public KeySet keys(Engine engine, MergeRules rules) {
    return new KeySet(engine, rejectedRows, rules.key());
  }
}
