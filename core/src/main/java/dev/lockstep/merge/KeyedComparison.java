package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;

/** Classifies incoming rows against stored ones by a unique key. */
public record KeyedComparison(Dialect dialect, MergeRules rules, Batch batch, MergeTarget target) {
  private static final String IS_NEW = "target." + MergeTarget.addressColumn(0) + " IS NULL";
  private static final long MANY_LOOKUPS = 50_000;
  private static final long FAR_LARGER = 20;

  /**
   * Returns a query for the incoming rows of a key range that are not unchanged, each with its
   * action and the address of its stored row.
   */
  String changedRows(String slice) {
    return classified(
        slice, new Equality(dialect).differ("source", "target", rules.updated()), "1 = 1");
  }

  /**
   * Like {@link #changedRows}, but only for the incoming rows that are new or differ in one of
   * these columns. They are known to have changed, so the other stored columns need not be
   * compared.
   */
  String rowsDifferingIn(List<Column> indicatorColumns) {
    return classified("1 = 1", "(1 = 1)", isNewOrDiffersIn(indicatorColumns));
  }

  /** Returns a query for the keys of the stored rows that {@link #rowsDifferingIn} leaves out. */
  String keysAgreeingIn(List<Column> indicatorColumns) {
    return "SELECT %s FROM %s WHERE NOT (%s)"
        .formatted(
            Sql.list(rules.key(), column -> dialect.of("source", column)),
            joined("1 = 1"),
            isNewOrDiffersIn(indicatorColumns));
  }

  private String isNewOrDiffersIn(List<Column> columns) {
    return IS_NEW + " OR " + new Equality(dialect).differ("source", "target", columns);
  }

  private String classified(String slice, String differs, String wanted) {
    return """
        SELECT * FROM (
          SELECT %s AS %s, %s, %s
          FROM %s
          WHERE %s) AS classified
        WHERE %s IS NOT NULL"""
        .formatted(
            action(differs),
            Action.COLUMN,
            Sql.list(target.addressColumns(), column -> "target." + column),
            // In a join of three, ClickHouse would name a column with its table's alias.
            Sql.list(
                rules.columns(),
                column -> dialect.of("source", column) + " AS " + dialect.quote(column)),
            joined(slice),
            wanted,
            Action.COLUMN);
  }

  /**
   * Returns a condition that is true for a {@link #joined} row unless a stored version, a tombstone
   * or a condition keeps it from being applied.
   */
  public String applies() {
    return "%s IN (%s)"
        .formatted(
            action("(1 = 1)"),
            Sql.list(
                List.of(Action.INSERT, Action.UPDATE, Action.DELETE, Action.TOMBSTONE),
                Action::code));
  }

  /**
   * Returns a FROM clause that joins the incoming rows of a key range to their stored rows and
   * tombstones.
   */
  public String joined(String slice) {
    Column version = rules.version();
    String tombstones = target.tombstones();
    String tombstone = "";
    if (version != null && tombstones != null) {
      KeyedRelation lookup =
          new KeyedRelation(
              dialect,
              Tombstones.typed(tombstones, dialect, rules.key(), version),
              "_lockstep_buried",
              rules.key());
      tombstone =
          "LEFT JOIN %s AS _lockstep_buried ON %s"
              .formatted(
                  lookup.relation(List.of(rules.key().get(0), version)),
                  lookup.matchesKeyOf("source"));
    }
    return "(SELECT * FROM %s AS source WHERE %s%s) AS source\n  LEFT JOIN %s\n  %s"
        .formatted(batch.relation(), slice, lookupOrder(), storedRowsByKey(slice), tombstone);
  }

  /**
   * Sorts a large batch that will be looked up row by row in a far larger table. In any other
   * order, the same pages would be read, written and logged several times.
   */
  private String lookupOrder() {
    boolean sorts =
        dialect.has(Feature.HEAP_PAGES)
            && batch.rows() >= MANY_LOOKUPS
            && batch.rows() * FAR_LARGER < target.schema().estimatedRows()
            && target.provesUnique(rules.key());
    return sorts ? " ORDER BY " + Sql.list(rules.key(), dialect::quote) : "";
  }

  /**
   * Returns the right side of the join, with its ON condition. If the engine needs an index to join
   * and the table may have none, the matching stored rows are copied and indexed first.
   */
  private String storedRowsByKey(String slice) {
    boolean indexed =
        !target.duplicatesShareAddress()
            && Columns.names(rules.key()).stream().anyMatch(target.schema().indexed()::contains);
    if (dialect.has(Feature.HASH_JOIN) || indexed) {
      return "%s AS target ON %s"
          .formatted(
              target.searched(dialect, rules, List.of(slice)),
              new Equality(dialect).sameKey("target", "source", rules.key()));
    }
    String sought =
        new KeyedRelation(dialect, batch.relation(), "source", rules.key()).exists("target");
    KeyedRelation stored =
        new KeyedRelation(
            dialect,
            target.searched(dialect, rules, List.of(slice, sought)),
            "target",
            rules.key());
    return stored.whole() + " AS target ON " + stored.matchesKeyOf("source");
  }

  /**
   * Returns a query for the addresses and keys of the stored rows that meet the conditions and are
   * not in the batch.
   */
  String absentRows(List<String> conditions) {
    return """
        SELECT %s, %s, %s FROM %s AS target
        WHERE NOT %s"""
        .formatted(
            Action.ABSENT.code(),
            String.join(", ", target.addressColumns()),
            Sql.list(rules.key(), column -> dialect.of("target", column)),
            target.rows(dialect, rules, conditions),
            new KeyedRelation(dialect, batch.relation(), "source", rules.key()).exists("target"));
  }

  /**
   * Returns a CASE expression that applies the rules in order of precedence. It is NULL for an
   * unchanged row.
   */
  private String action(String differs) {
    String marker = "source." + MergeRules.DELETE_MARKER;
    Column version = rules.version();
    String tie = version != null && rules.changesOnly() ? sameVersion("target", version) : null;

    StringBuilder cases = new StringBuilder("CASE");
    if (version != null && target.tombstones() != null) {
      String tombstone = dialect.of("_lockstep_buried", rules.key().get(0)) + " IS NOT NULL";
      String loses =
          older("_lockstep_buried", version)
              + (rules.changesOnly() ? " OR " + sameVersion("_lockstep_buried", version) : "");
      when(cases, IS_NEW + " AND " + tombstone + " AND (" + loses + ")", Action.SKIP.code());
    }
    if (rules.hasDeleteMarkers()) {
      when(cases, IS_NEW + " AND " + marker, Action.TOMBSTONE.code());
    }
    when(cases, IS_NEW, Action.INSERT.code());
    if (version != null) {
      when(cases, older("target", version), Action.SKIP.code());
    }
    if (rules.hasDeleteMarkers()) {
      if (tie != null) {
        when(cases, marker + " AND " + tie, Action.SAME_VERSION.code());
      }
      when(cases, marker, Action.DELETE.code());
    }
    String kept = new Equality(dialect).differ("source", "target", rules.comparedOnly());
    when(
        cases,
        "NOT " + differs,
        unlessBackfillNeeded(
            rules.comparedOnly().isEmpty()
                ? "NULL"
                : "CASE WHEN %s THEN %s END".formatted(kept, Action.KEEP.code())));
    if (rules.strategy() == Strategy.APPEND) {
      return cases + " ELSE " + unlessBackfillNeeded(Action.KEEP.code()) + " END";
    }
    if (tie != null) {
      when(cases, tie, unlessBackfillNeeded(Action.SAME_VERSION.code()));
    }
    rules
        .options()
        .sql(Option.UPDATE_WHEN)
        .ifPresent(
            condition ->
                when(
                    cases,
                    "NOT " + dialect.asBoolean(condition),
                    unlessBackfillNeeded(Action.SKIP.code())));
    return cases + " ELSE " + Action.UPDATE.code() + " END";
  }

  private static void when(StringBuilder cases, String condition, String result) {
    cases.append("\n    WHEN ").append(condition).append(" THEN ").append(result);
  }

  /**
   * Replaces an action with FILL if the row needs a backfill. A row that may not be updated still
   * gets values for its new columns.
   */
  private String unlessBackfillNeeded(String action) {
    List<String> lacks =
        Sql.each(
            rules.toBackfill(),
            column ->
                "(target.%1$s IS NULL AND source.%1$s IS NOT NULL)"
                    .formatted(dialect.quote(column)));
    return "CASE WHEN %s THEN %s ELSE %s END"
        .formatted(Sql.any(lacks), Action.BACKFILL.code(), action);
  }

  /** A NULL version is older than any other. */
  private String older(String stored, Column version) {
    Equality equality = new Equality(dialect);
    String incoming = equality.ordered("source", version);
    String known = equality.ordered(stored, version);
    return "(%1$s < %2$s OR (%1$s IS NULL AND %2$s IS NOT NULL))".formatted(incoming, known);
  }

  private String sameVersion(String stored, Column version) {
    return "NOT " + new Equality(dialect).differ("source", stored, List.of(version));
  }
}
