package dev.lockstep.command.check.compare;

import dev.lockstep.Difference;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Differences;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.pipeline.Option;
import dev.lockstep.state.DifferenceCounts;
import dev.lockstep.state.DifferenceRecord;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Counts differences, and fetches some of each kind with the columns in which they differ. */
public final class DifferenceCounter {
  private static final String PENDING = Differences.PENDING;
  private static final String NOT_PENDING = "NOT " + PENDING;
  private static final String ROW_DIGEST = "row_digest";

  /** What will become of a difference. */
  private enum Outlook {
    NEEDS_REPAIR,
    PENDING,
    SKIPPED
  }

  private final Differences differences;
  private final MergeEngine engine;
  private final Dialect dialect;
  private final List<Column> key;
  private final List<Column> values;
  private @Nullable String flagged;

  private DifferenceCounter(Differences differences) {
    this.differences = differences;
    this.engine = differences.engine();
    this.dialect = engine.dialect();
    MergeRules rules = differences.rules();
    this.key = rules.identifyingColumns();
    this.values =
        rules.hasUniqueKey()
            ? Columns.without(rules.stored(), Columns.names(key))
            : rules.toBackfill();
  }

  /**
   * Returns the counts, with up to {@code limit} samples of each kind, and up to as many pending
   * ones.
   */
  public static DifferenceCounts of(Differences differences, int limit) {
    return new DifferenceCounter(differences).count(limit);
  }

  /** Like {@link #of}, but also counts the rows that the merge rules skip. */
  public static DifferenceCounts withSkipped(Differences differences, int limit) {
    DifferenceCounter counter = new DifferenceCounter(differences);
    return counter.count(limit).plus(counter.skipped(limit));
  }

  private DifferenceCounts skipped(int limit) {
    long rows = differences.count(Differences.SKIPPED);
    List<Difference> samples = new ArrayList<>();
    if (rows > 0) {
      samples.addAll(samples(Difference.Kind.STALE, Outlook.SKIPPED, limit));
      samples.addAll(samples(Difference.Kind.MISSING, Outlook.SKIPPED, limit));
    }
    return new DifferenceCounts(0, 0, 0, 0, 0, rows, List.copyOf(samples), Map.of());
  }

  private DifferenceCounts count(int limit) {
    List<Difference.Kind> kinds = List.of(Difference.Kind.values());
    Row counts =
        engine
            .query(
                "SELECT %s, %s FROM %s"
                    .formatted(
                        Sql.list(kinds, kind -> count(kind, NOT_PENDING)),
                        Sql.list(kinds, kind -> count(kind, PENDING)),
                        differences.relation()))
            .get(0);
    List<Difference> samples = new ArrayList<>();
    long pending = 0;
    for (int i = 0; i < 2 * kinds.size(); i++) {
      boolean isPending = i >= kinds.size();
      pending += isPending ? counts.number(i) : 0;
      if (counts.number(i) > 0) {
        samples.addAll(
            samples(
                kinds.get(i % kinds.size()),
                isPending ? Outlook.PENDING : Outlook.NEEDS_REPAIR,
                limit));
      }
    }
    ToLongFunction<Difference.Kind> needingRepair = kind -> counts.number(kinds.indexOf(kind));
    long stale = needingRepair.applyAsLong(Difference.Kind.STALE);
    return new DifferenceCounts(
        needingRepair.applyAsLong(Difference.Kind.ORPHAN),
        needingRepair.applyAsLong(Difference.Kind.MISSING),
        stale,
        needingRepair.applyAsLong(Difference.Kind.DUPLICATE),
        pending,
        List.copyOf(samples),
        stale == 0 ? Map.of() : staleColumns());
  }

  private String count(Difference.Kind kind, String condition) {
    return "count(CASE WHEN %s AND %s THEN 1 END)"
        .formatted(differences.conditionFor(kind), condition);
  }

  private String conditionFor(Difference.Kind kind, Outlook outlook) {
    return switch (outlook) {
      case NEEDS_REPAIR -> differences.conditionFor(kind) + " AND " + NOT_PENDING;
      case PENDING -> differences.conditionFor(kind) + " AND " + PENDING;
      case SKIPPED ->
          "%s AND %s IS %s"
              .formatted(
                  Differences.SKIPPED,
                  MergeTarget.addressColumn(0),
                  kind == Difference.Kind.MISSING ? "NULL" : "NOT NULL");
    };
  }

  private List<Difference> samples(Difference.Kind kind, Outlook outlook, int limit) {
    List<Column> flags = kind == Difference.Kind.STALE ? values : List.of();
    List<String> list =
        Sql.each(key, part -> dialect.asText(dialect.of("source", part), part.type()));
    flags.forEach(column -> list.add(flag(column)));
    List<Row> rows =
        engine.query(
            "SELECT %s FROM %s AS source WHERE %s ORDER BY %s LIMIT %s"
                .formatted(
                    String.join(", ", list),
                    flags.isEmpty() ? differences.relation() : flagged(),
                    conditionFor(kind, outlook),
                    new Equality(dialect).exact("source", key),
                    limit));
    List<Difference> samples = new ArrayList<>();
    for (Row row : rows) {
      Map<String, @Nullable String> parts = new LinkedHashMap<>();
      for (int i = 0; i < key.size(); i++) {
        String value = row.textOrNull(i);
        // Without a unique key a row is identified by all its values, so long ones are shortened.
        parts.put(
            key.get(i).name(),
            value == null || differences.rules().hasUniqueKey() ? value : Words.key(value));
      }
      List<String> columns =
          IntStream.range(0, flags.size())
              .filter(i -> row.number(key.size() + i) > 0)
              .mapToObj(i -> flags.get(i).name())
              .toList();
      samples.add(
          new DifferenceRecord(
              kind,
              outlook == Outlook.PENDING,
              outlook == Outlook.SKIPPED,
              Collections.unmodifiableMap(parts),
              columns,
              Collections.unmodifiableMap(redact(parts, row))));
    }
    return samples;
  }

  /**
   * Without a unique key, {@code parts} is a whole row. Unless {@code report_rows} is on, reports
   * get only its group's key and a digest.
   */
  private Map<String, @Nullable String> redact(Map<String, @Nullable String> parts, Row row) {
    MergeRules rules = differences.rules();
    if (rules.hasUniqueKey() || rules.options().isOn(Option.REPORT_ROWS)) {
      return parts;
    }
    Map<String, @Nullable String> redacted = new LinkedHashMap<>(parts);
    redacted.keySet().retainAll(Columns.names(rules.key()));
    redacted.put(ROW_DIGEST, Digest.of(Json.write(row.values().subList(0, key.size()))));
    return redacted;
  }

  private Map<String, Long> staleColumns() {
    Map<String, Long> columns = new LinkedHashMap<>();
    if (!values.isEmpty()) {
      Row sums =
          engine
              .query(
                  "SELECT %s FROM %s WHERE %s"
                      .formatted(
                          Sql.list(values, column -> "sum(" + flag(column) + ")"),
                          flagged(),
                          conditionFor(Difference.Kind.STALE, Outlook.NEEDS_REPAIR)))
              .get(0);
      IntStream.range(0, values.size())
          .filter(i -> sums.number(i) > 0)
          .forEach(i -> columns.put(values.get(i).name(), sums.number(i)));
    }
    return Collections.unmodifiableMap(columns);
  }

  private String flag(Column column) {
    return "_lockstep_differs" + values.indexOf(column);
  }

  /** The stale and skipped rows' keys, with a 1 for each column that differs. */
  private String flagged() {
    if (flagged == null) {
      Equality equality = new Equality(dialect);
      MergeTarget target = differences.target();
      flagged =
          engine.scratch(
              "_lockstep_stale",
              """
          SELECT %s, %s, source.%s, %s, %s
          FROM (SELECT * FROM %s WHERE %s OR %s) AS source LEFT JOIN %s AS target ON %s"""
                  .formatted(
                      Action.COLUMN,
                      MergeRules.PENDING,
                      MergeTarget.addressColumn(0),
                      Sql.list(key, part -> dialect.of("source", part)),
                      Sql.list(
                          values,
                          column ->
                              "CASE WHEN %s THEN 1 ELSE 0 END AS %s"
                                  .formatted(
                                      equality.differ("source", "target", List.of(column)),
                                      flag(column))),
                      differences.relation(),
                      differences.conditionFor(Difference.Kind.STALE),
                      Differences.SKIPPED,
                      target.byAddress(dialect, differences.rules(), List.of(), values),
                      target.sameAddress()));
    }
    return flagged;
  }
}
