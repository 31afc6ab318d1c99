package dev.lockstep.command.check.compare;

import static java.util.stream.Collectors.joining;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.convert.ComparisonType;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.SourceQuery;
import dev.lockstep.read.Stage;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Rules out equal rows when the destination is a server and the source is of another kind. Both
 * sides are streamed into the embedded engine. Only the keys that differ there are sent to the
 * destination, which makes the final comparison.
 */
final class StreamedComparison {
  private final TableContext context;
  private final SourceQuery query;
  private final MergeEngine embedded;
  private final String stored;
  private final TableMapping mapping;
  private final MergeRules rules;
  private final List<Column> compared;

  StreamedComparison(TableContext context, SourceQuery query, MergeEngine embedded, String stored) {
    this.context = context;
    this.query = query;
    this.embedded = embedded;
    this.stored = stored;
    this.mapping = query.mapping();
    this.rules = mapping.rules();
    this.compared = rules.stored();
  }

  /** A copy of one side in the embedded engine, with columns named by {@link ReadRequest#alias}. */
  private record Side(String table, List<Column> columns, long rows) {}

  CandidateRows findCandidates() {
    long expected = mapping.source().schema().estimatedRows();
    Side source =
        copy(
            "_lockstep_source",
            query.readRequest(read -> context.recorder().progress("reading", read, expected)));
    mapping.source().files().confirm().run();
    Side table = copy("_lockstep_stored", storedRows());
    context.recorder().progress("sifting", source.rows, source.rows);
    String differing = differingKeys(source, table);
    if (rules.key().isEmpty()) {
      // Without a key, a differing row cannot be looked up, so any difference makes all rows
      // candidates.
      boolean equal = !embedded.exists(differing, "1 = 1");
      return equal
          ? candidates(source, "1 = 0", "1 = 0", table)
          : candidates(source, "1 = 1", "1 = 1", table);
    }
    String inSource =
        isAmong(
            differing,
            Sql.each(
                rules.key(),
                part ->
                    comparisonType(source, table, part).exact(sourceColumn(source, part).name())));
    String inTable =
        isAmong(
            differing,
            Sql.each(
                rules.key(),
                part ->
                    comparisonType(source, table, part).exact(storedColumn(table, part).name())));
    return candidates(source, inSource, storedKeys(table, inTable).containsKeyOf("target"), table);
  }

  private CandidateRows candidates(Side source, String left, String covered, Side table) {
    String stage = context.engine().scratch(Stage.NAME, mapping.staged());
    long rows =
        context
            .engine()
            .load(
                stage,
                mapping.staged(),
                new ReadRequest(
                    embedded,
                    "SELECT * FROM " + source.table + " WHERE " + left,
                    source.columns,
                    read -> {}));
    return new CandidateRows(
        new Stage(stage, rows), List.of(covered), source.rows - rows, table.rows);
  }

  private Side copy(String name, ReadRequest request) {
    List<Column> columns =
        IntStream.range(0, request.columns().size())
            .mapToObj(
                i ->
                    new Column(
                        ReadRequest.alias(i),
                        embedded.dialect().stagingType(request.columns().get(i).type())))
            .toList();
    String table = embedded.scratch(name, columns);
    return new Side(table, columns, embedded.load(table, columns, request));
  }

  /** Reads decimals and nested values as text, which preserves NaN and multidimensional arrays. */
  private ReadRequest storedRows() {
    Dialect dialect = context.engine().dialect();
    List<Column> columns =
        compared.stream()
            .map(
                column ->
                    column.type().kind() == Kind.DECIMAL || column.type().kind() == Kind.NESTED
                        ? column.withType(dialect.type(Kind.TEXT))
                        : column)
            .toList();
    String list =
        IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    columns.get(i).type().cast(dialect.quote(columns.get(i)))
                        + " AS "
                        + ReadRequest.alias(i))
            .collect(joining(", "));
    return new ReadRequest(
        context.engine(),
        "SELECT " + list + " FROM " + stored + " AS _lockstep_rows",
        columns,
        read -> {});
  }

  private Column sourceColumn(Side source, Column column) {
    return source.columns.get(rules.columns().indexOf(column));
  }

  private Column storedColumn(Side table, Column column) {
    return table.columns.get(compared.indexOf(column));
  }

  private ComparisonType comparisonType(Side source, Side table, Column column) {
    return new ComparisonType(
        embedded.dialect(),
        sourceColumn(source, column).type(),
        storedColumn(table, column).type());
  }

  /**
   * Returns the keys of the rows that one side has more often than the other. A delete marker never
   * equals a stored row.
   */
  private String differingKeys(Side source, Side table) {
    Function<Column, String> name = column -> "value" + compared.indexOf(column);
    return embedded.scratch(
        "_lockstep_differing",
        """
        SELECT %s FROM (
          SELECT %s, %s AS marked, 1 AS side FROM %s
          UNION ALL SELECT %s, false, -1 FROM %s
        ) AS both_sides
        GROUP BY %s, marked HAVING sum(side) <> 0"""
            .formatted(
                rules.key().isEmpty()
                    ? "1"
                    : Sql.list(
                        rules.key(),
                        part -> name.apply(part) + " AS key" + rules.key().indexOf(part)),
                Sql.list(
                    compared,
                    column ->
                        comparisonType(source, table, column)
                                .exact(sourceColumn(source, column).name())
                            + " AS "
                            + name.apply(column)),
                rules.hasDeleteMarkers() ? ReadRequest.alias(source.columns.size() - 1) : "false",
                source.table,
                Sql.list(
                    compared,
                    column ->
                        comparisonType(source, table, column)
                            .exact(storedColumn(table, column).name())),
                table.table,
                Sql.list(compared, name)));
  }

  private static String isAmong(String keys, List<String> parts) {
    return "EXISTS (SELECT 1 FROM %s WHERE %s)"
        .formatted(
            keys,
            Sql.all(
                IntStream.range(0, parts.size())
                    .mapToObj(i -> "key" + i + " IS NOT DISTINCT FROM " + parts.get(i))
                    .toList()));
  }

  /**
   * Copies the stored keys that meet a condition back to the destination, in their original types.
   */
  private KeySet storedKeys(Side table, String condition) {
    MergeEngine engine = context.engine();
    Dialect dialect = engine.dialect();
    List<Column> held = rules.key().stream().map(part -> storedColumn(table, part)).toList();
    List<Column> staged =
        rules.key().stream()
            .map(
                part ->
                    new Column(part.name(), dialect.stagingType(storedColumn(table, part).type())))
            .toList();
    String list =
        Sql.list(held, column -> column.name() + " AS " + ReadRequest.alias(held.indexOf(column)));
    String keys = engine.scratch("_lockstep_returned", staged);
    engine.load(
        keys,
        staged,
        new ReadRequest(
            embedded,
            "SELECT %s FROM (SELECT * FROM %s WHERE %s) AS stored"
                .formatted(list, table.table, condition),
            held,
            read -> {}));
    String typed =
        Sql.list(
            rules.key(),
            part -> part.type().cast(dialect.quote(part)) + " AS " + dialect.quote(part));
    return KeySet.of(
        engine, "_lockstep_covered", rules.key(), "(SELECT " + typed + " FROM " + keys + ")");
  }
}
