package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;

/** Classifies incoming rows against stored ones by a unique key. */
record KeyedComparison(Dialect dialect, MergeRules rules, Batch batch, Target target) {
  private static final String IS_NEW = "target." + Target.addressColumn(0) + " IS NULL";

  /**
   * Every incoming row of a slice of the key that is not simply unchanged, with its action and its
   * stored row.
   */
  String changedRows(String slice) {
    return classified(
        slice, new Equality(dialect).differ("source", "target", rules.updated()), "1 = 1");
  }

  /**
   * The same for the incoming rows that are new or differ in some of these columns, which spares
   * reading the stored rows' others. None of them is unchanged, so each gets an action.
   */
  String rowsChangedIn(List<Column> telling) {
    return classified(
        "1 = 1",
        "(1 = 1)",
        IS_NEW + " OR " + new Equality(dialect).differ("source", "target", telling));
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
            Sql.list(rules.columns(), column -> dialect.of("source", column)),
            joined(slice),
            wanted,
            Action.COLUMN);
  }

  /** True for a {@link #joined} row that no stored version, tombstone or condition keeps out. */
  String applies() {
    return "%s IN (%s)"
        .formatted(
            action("(1 = 1)"),
            Sql.list(
                List.of(Action.INSERT, Action.UPDATE, Action.DELETE, Action.BURY), Action::code));
  }

  /** What follows FROM: the incoming rows of a slice, each with its stored row and tombstone. */
  String joined(String slice) {
    Column version = rules.version();
    String tombstones = target.tombstones();
    String buried = "";
    if (version != null && tombstones != null) {
      Lookup lookup =
          new Lookup(
              dialect,
              Tombstones.typed(tombstones, dialect, rules.key(), version),
              "buried",
              rules.key());
      buried =
          "LEFT JOIN %s AS buried ON %s"
              .formatted(
                  lookup.relation(List.of(rules.key().get(0), version)), lookup.finds("source"));
    }
    return "(SELECT * FROM %s AS source WHERE %s) AS source\n  LEFT JOIN %s\n  %s"
        .formatted(batch.relation(), slice, storedRowsByKey(slice), buried);
  }

  /**
   * What follows JOIN. Where an index is needed and the table may lack it, the rows sought are
   * copied.
   */
  private String storedRowsByKey(String slice) {
    boolean indexed =
        !target.twinsShareAddress()
            && Columns.names(rules.key()).stream().anyMatch(target.schema().indexed()::contains);
    if (dialect.joinsByHash() || indexed) {
      return "%s AS target ON %s"
          .formatted(
              target.searched(dialect, rules, List.of(slice)),
              new Equality(dialect).sameKey("target", "source", rules.key()));
    }
    String sought = new Lookup(dialect, batch.relation(), "source", rules.key()).exists("target");
    Lookup stored =
        new Lookup(
            dialect,
            target.searched(dialect, rules, List.of(slice, sought)),
            "target",
            rules.key());
    return stored.whole() + " AS target ON " + stored.finds("source");
  }

  /**
   * The addresses and keys of the stored rows that meet the conditions, and that the batch lacks.
   */
  String absentRows(List<String> conditions) {
    return """
        SELECT %s, %s, %s FROM %s AS target
        WHERE NOT %s"""
        .formatted(
            Action.ABSENT.code(),
            String.join(", ", target.addressColumns()),
            Sql.list(rules.key(), dialect::quote),
            target.rows(dialect, rules, conditions),
            new Lookup(dialect, batch.relation(), "source", rules.key()).exists("target"));
  }

  /** The rules in order of precedence; NULL for a row that is unchanged. */
  private String action(String differs) {
    String marker = "source." + MergeRules.MARKER;
    Column version = rules.version();
    String tie = version != null && rules.changesOnly() ? sameVersion("target", version) : null;

    StringBuilder cases = new StringBuilder("CASE");
    if (version != null && target.tombstones() != null) {
      String buried = dialect.of("buried", rules.key().get(0)) + " IS NOT NULL";
      String loses =
          older("buried", version)
              + (rules.changesOnly() ? " OR " + sameVersion("buried", version) : "");
      when(cases, IS_NEW + " AND " + buried + " AND (" + loses + ")", Action.SKIP.code());
    }
    if (rules.hasMarkers()) {
      when(cases, IS_NEW + " AND " + marker, Action.BURY.code());
    }
    when(cases, IS_NEW, Action.INSERT.code());
    if (version != null) {
      when(cases, older("target", version), Action.SKIP.code());
    }
    if (rules.hasMarkers()) {
      if (tie != null) {
        when(cases, marker + " AND " + tie, Action.TIE.code());
      }
      when(cases, marker, Action.DELETE.code());
    }
    String kept = new Equality(dialect).differ("source", "target", rules.comparedOnly());
    when(
        cases,
        "NOT " + differs,
        unlessOwed(
            rules.comparedOnly().isEmpty()
                ? "NULL"
                : "CASE WHEN %s THEN %s END".formatted(kept, Action.KEEP.code())));
    if (rules.strategy() == Strategy.APPEND) {
      return cases + " ELSE " + unlessOwed(Action.KEEP.code()) + " END";
    }
    if (tie != null) {
      when(cases, tie, unlessOwed(Action.TIE.code()));
    }
    rules
        .options()
        .sql(Option.UPDATE_WHEN)
        .ifPresent(
            condition -> when(cases, condition + " IS NOT TRUE", unlessOwed(Action.SKIP.code())));
    return cases + " ELSE " + Action.UPDATE.code() + " END";
  }

  private static void when(StringBuilder cases, String condition, String result) {
    cases.append("\n    WHEN ").append(condition).append(" THEN ").append(result);
  }

  /** A row that may not be updated still receives the columns that it is owed. */
  private String unlessOwed(String action) {
    List<String> lacks =
        Sql.each(
            rules.owed(),
            column ->
                "(target.%1$s IS NULL AND source.%1$s IS NOT NULL)"
                    .formatted(dialect.quote(column)));
    return "CASE WHEN %s THEN %s ELSE %s END".formatted(Sql.any(lacks), Action.FILL.code(), action);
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
