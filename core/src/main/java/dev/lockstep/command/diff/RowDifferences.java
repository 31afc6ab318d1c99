package dev.lockstep.command.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.Difference;
import dev.lockstep.TableDiff;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.merge.Batch;
import dev.lockstep.merge.DifferenceSearch;
import dev.lockstep.merge.Differences;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows in which two tables differ, with both sides' values, as {@link DifferenceSearch} finds
 * them for a check too. Not thread-safe.
 */
final class RowDifferences {
  /** The kinds of difference, in the order in which they are listed. */
  enum Presence {
    DIFFERENT,
    ONLY_IN_SOURCE,
    ONLY_IN_DESTINATION;

    String condition() {
      return "presence = " + literal();
    }

    String literal() {
      return "'" + name() + "'";
    }
  }

  private final MergeEngine engine;
  private final Dialect dialect;
  private final List<Column> columns;
  private final List<Column> key;
  private final List<Column> values;
  private final List<String> names;
  private final String found;

  /** {@code keysIdentifyRows} is false if either side has a repeated or NULL key. */
  RowDifferences(
      MergeEngine engine, ComparableRows rows, ColumnPairs pairs, boolean keysIdentifyRows) {
    this.engine = engine;
    this.dialect = engine.dialect();
    this.columns = rows.columns();
    this.key = columns.subList(0, pairs.keySize());
    this.values = columns.subList(pairs.keySize(), columns.size());
    this.names = pairs.names();
    String query;
    if (key.isEmpty()) {
      query = asWholeRows(rows.source(), rows.destination());
    } else if (keysIdentifyRows) {
      query = byKey(rows.source(), rows.destination());
    } else {
      String ambiguous = isAmbiguous(rows);
      query =
          byKey(
                  where(rows.source(), "NOT " + ambiguous),
                  where(rows.destination(), "NOT " + ambiguous))
              + " UNION ALL "
              + asWholeRows(where(rows.source(), ambiguous), where(rows.destination(), ambiguous));
    }
    this.found = "(" + query + ")";
  }

  private static String where(String relation, String condition) {
    return "(SELECT * FROM %s AS source WHERE %s)".formatted(relation, condition);
  }

  /** Returns a condition that is true for a row whose key is NULL, or repeated on either side. */
  private String isAmbiguous(ComparableRows rows) {
    Equality equality = new Equality(dialect);
    Function<String, String> repeatedIn =
        relation ->
            "SELECT %s FROM %s AS source GROUP BY %s HAVING count(*) > 1"
                .formatted(
                    Sql.list(
                        key, part -> "min(" + dialect.of("source", part) + ") AS " + part.name()),
                    relation,
                    equality.exact("source", key));
    String repeated =
        engine.scratch(
            "_lockstep_repeated",
            repeatedIn.apply(rows.source()) + " UNION ALL " + repeatedIn.apply(rows.destination()));
    return "(%s OR EXISTS (SELECT 1 FROM %s AS repeated WHERE %s))"
        .formatted(
            new KeyCheck(engine, key).anyNull(),
            repeated,
            equality.sameKey("repeated", "source", key));
  }

  private Differences search(String name, String source, String destination, List<Column> by) {
    MergeRules rules =
        new MergeRules(
                Strategy.REPLACE,
                Options.NONE,
                false,
                columns,
                by,
                Columns.without(columns, Columns.names(by)),
                List.of(),
                null)
            .forChecking(dialect);
    // No row is written, so an address only has to show that there is a row.
    MergeTarget target =
        new MergeTarget(
            destination,
            new TableSchema(columns, List.of(), List.of(Columns.names(by)), Set.of(), 0),
            List.of("0"),
            null,
            false);
    String flagged =
        "(SELECT *, false AS %s FROM %s AS source)".formatted(MergeRules.PENDING, source);
    Batch batch =
        new Batch(flagged, engine.count("SELECT count(*) FROM " + source + " AS source"), 0);
    return new DifferenceSearch(engine, rules, target, name)
        .run(batch, new DifferenceSearch.Scope(List.of(), List.of()));
  }

  /**
   * Returns a query with a row's presence, its key, both sides' values, and which of them differ.
   */
  private String byKey(String source, String destination) {
    Differences differences =
        search(
            "_lockstep_by_key",
            source,
            destination,
            key.stream().map(part -> part.with(Column.Trait.NOT_NULL)).toList());
    Equality equality = new Equality(dialect);
    return "SELECT * FROM "
        + engine.scratch(
            "_lockstep_side_by_side",
            "SELECT %s FROM %s AS source LEFT JOIN %s AS target ON %s"
                .formatted(
                    selectList(
                        differences,
                        "target",
                        column -> equality.differ("source", "target", List.of(column))),
                    differences.relation(),
                    destination,
                    equality.sameKey("target", "source", key)));
  }

  /** Like {@link #byKey}, but pairs only rows that are equal in every column. */
  private String asWholeRows(String source, String destination) {
    Differences differences = search("_lockstep_whole_rows", source, destination, List.of());
    return "SELECT %s FROM %s AS source"
        .formatted(selectList(differences, "source", column -> "false"), differences.relation());
  }

  private String selectList(
      Differences differences, String destination, Function<Column, String> differs) {
    List<String> list = new ArrayList<>();
    list.add(
        "CASE WHEN %s THEN %s WHEN %s THEN %s ELSE %s END AS presence"
            .formatted(
                differences.conditionFor(Difference.Kind.MISSING),
                Presence.ONLY_IN_SOURCE.literal(),
                differences.conditionFor(Difference.Kind.ORPHAN),
                Presence.ONLY_IN_DESTINATION.literal(),
                Presence.DIFFERENT.literal()));
    columns.forEach(column -> list.add(dialect.of("source", column)));
    for (Column column : values) {
      list.add(dialect.of(destination, column) + " AS other_" + column.name());
      list.add(differs.apply(column) + " AS differs_" + column.name());
    }
    return String.join(", ", list);
  }

  long count(Presence presence) {
    return engine.count(
        "SELECT count(*) FROM " + found + " AS found WHERE " + presence.condition());
  }

  /** For each column that differs, in how many rows it does. */
  Map<String, Long> byColumn() {
    Map<String, Long> counts = new LinkedHashMap<>();
    if (!values.isEmpty()) {
      Row sums =
          engine
              .query(
                  "SELECT %s FROM %s AS found WHERE %s"
                      .formatted(
                          Sql.list(
                              values,
                              column ->
                                  "count(CASE WHEN differs_" + column.name() + " THEN 1 END)"),
                          found,
                          Presence.DIFFERENT.condition()))
              .get(0);
      for (int i = 0; i < values.size(); i++) {
        if (sums.number(i) > 0) {
          counts.put(names.get(key.size() + i), sums.number(i));
        }
      }
    }
    return Collections.unmodifiableMap(counts);
  }

  /** Streams the first rows of one kind, in key order. */
  void send(Presence presence, long limit, Consumer<TableDiff.Row> receiver) {
    List<String> list = Sql.each(columns, column -> dialect.asText(column.name(), column.type()));
    for (Column column : values) {
      list.add(dialect.asText("other_" + column.name(), column.type()));
      list.add(dialect.asText("differs_" + column.name()));
    }
    List<Column> texts = new ArrayList<>();
    for (int i = 0; i < list.size(); i++) {
      texts.add(new Column(ReadRequest.alias(i), dialect.type(Kind.TEXT)));
      list.set(i, list.get(i) + " AS " + ReadRequest.alias(i));
    }
    String query =
        "SELECT %s FROM %s AS found WHERE %s ORDER BY %s%s"
            .formatted(
                String.join(", ", list),
                found,
                presence.condition(),
                new Equality(dialect).exact("found", key.isEmpty() ? columns : key),
                limit < count(presence) ? " LIMIT " + limit : "");
    try (Rows rows =
        new ReadRequest(engine, query, texts, read -> {})
            .rows(texts.stream().map(Column::type).toList(), dialect)) {
      while (rows.next()) {
        receiver.accept(row(presence, rows));
      }
    }
  }

  private TableDiff.Row row(Presence presence, Rows rows) {
    Map<String, @Nullable String> parts = new LinkedHashMap<>();
    Map<String, @Nullable String> source = new LinkedHashMap<>();
    Map<String, @Nullable String> destination = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      int other = columns.size() + 2 * (i - key.size());
      if (i < key.size()) {
        parts.put(names.get(i), text(rows, i));
      } else if (presence != Presence.DIFFERENT || "true".equals(text(rows, other + 1))) {
        source.put(names.get(i), text(rows, i));
        destination.put(names.get(i), text(rows, other));
      }
    }
    return new DiffRecord.RowRecord(
        Collections.unmodifiableMap(parts),
        presence == Presence.ONLY_IN_DESTINATION ? null : Collections.unmodifiableMap(source),
        presence == Presence.ONLY_IN_SOURCE ? null : Collections.unmodifiableMap(destination));
  }

  private static @Nullable String text(Rows rows, int column) {
    return rows.isNull(column) ? null : new String(rows.asBytes(column), UTF_8);
  }
}
