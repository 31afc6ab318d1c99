package dev.lockstep.merge.convert;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.state.Counts;
import dev.lockstep.text.Message;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The staged rows that had a bad value, which has been replaced by NULL.
 *
 * @param rejectedRows a relation of the rows that are kept out of the table, with {@link
 *     MergeRules#BAD_VALUE_MESSAGE}
 * @param nulled how many rows are written anyway, with the NULL
 * @param example a sentence that describes one of the rows
 */
public record BadRows(String rejectedRows, long rejected, long nulled, String example) {
  public static final BadRows NONE = new BadRows("", 0, 0, "");
  private static final int MAX_EXAMPLE_LENGTH = 300;
  private static final Pattern FAULT_START = Pattern.compile("(?s)(The column \".*?\" holds) \"");

  /**
   * Returns an SQL condition that is true for a row with a bad value. A delete marker needs only
   * its key and version, so its other values are ignored.
   */
  static String condition(Dialect dialect, MergeRules rules) {
    String faulty = MergeRules.BAD_VALUE_MESSAGE + " IS NOT NULL";
    if (!rules.hasDeleteMarkers()) {
      return faulty;
    }
    List<String> deletes =
        Sql.each(
            Stream.concat(rules.identifyingColumns().stream(), Stream.ofNullable(rules.version()))
                .toList(),
            column -> dialect.of("source", column) + " IS NOT NULL");
    deletes.add(MergeRules.DELETE_MARKER);
    return "(" + faulty + " AND NOT " + Sql.all(deletes) + ")";
  }

  static BadRows among(MergeEngine engine, MergeRules rules, String rows) {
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
                        rules.key().isEmpty() ? "" : keys.texts() + ", ",
                        MergeRules.BAD_VALUE_MESSAGE,
                        faulty))
            .get(0);
    String fault = row.text(rules.key().size()).strip();
    String example =
        (rules.key().isEmpty() || row.values().contains(null)
                ? ""
                : "At " + keys.describe(row) + ": ")
            + new Message(Words.shorten(fault, MAX_EXAMPLE_LENGTH), redact(fault));
    return rules.options().onBadValue() == OnBadValue.QUARANTINE
        ? new BadRows(faulty, count, 0, example)
        : new BadRows("", 0, count, example);
  }

  /**
   * The engine builds the description as one text that contains row values, so only its first words
   * are safe to store or send.
   */
  private static String redact(String fault) {
    Matcher start = FAULT_START.matcher(fault);
    return start.lookingAt() ? start.group(1) + " a bad value." : "A row has a bad value.";
  }

  /**
   * True if rows were rejected and there is no key. Any stored row could then be one of them, so
   * none may be deleted as absent.
   */
  public boolean makeReadIncomplete(MergeRules rules) {
    return rejected > 0 && rules.key().isEmpty();
  }

  /**
   * Returns conditions on {@code target} that exclude the stored rows of rejected keys. The source
   * still has those rows, so they must not be deleted as absent.
   */
  public List<String> excludeRejectedKeys(MergeEngine engine, MergeRules rules) {
    return rejected == 0 || rules.key().isEmpty()
        ? List.of()
        : List.of("NOT " + keys(engine, rules).containsKeyOf("target"));
  }

  public KeySet keys(MergeEngine engine, MergeRules rules) {
    return new KeySet(engine, rejectedRows, rules.key());
  }

  /** The counts of a run that had only these rows. */
  public Counts counts() {
    return new Counts(0, 0, 0, 0, 0, rejected(), nulled());
  }
}
