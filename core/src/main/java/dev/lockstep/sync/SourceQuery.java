package dev.lockstep.sync;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Reading;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that reads a table's rows from its source.
 *
 * @param relation what to put after FROM
 * @param lower where the cursor filter starts; null for no filter
 */
record SourceQuery(Engine engine, Plan plan, String relation, @Nullable CursorValue lower) {
  static final String PLACEHOLDER = ":cursor";

  /** Reads from a lower bound on, or from the beginning. */
  static SourceQuery of(Engine engine, Plan plan, @Nullable CursorValue lower) {
    Options options = plan.rules().options();
    if (!boundsItself(options)) {
      return new SourceQuery(engine, plan, plan.source().relation(), lower);
    }
    String bound = lower == null ? "NULL" : engine.dialect().cursorLiteral(lower);
    return new SourceQuery(engine, plan, bind(options, bound), null);
  }

  static boolean boundsItself(Options options) {
    return options.text(Option.QUERY).filter(sql -> UserSql.uses(sql, PLACEHOLDER)).isPresent();
  }

  /** The table's query with a value in place of the placeholder. */
  static String bind(Options options, String value) {
    return UserSql.replace(options.sql(Option.QUERY).orElseThrow(), PLACEHOLDER, value);
  }

  boolean isUnbounded() {
    return lower == null;
  }

  /** Runs a user's query once, so that looking at its cursor does not run it again. */
  SourceQuery materialized() {
    return new SourceQuery(engine, plan, engine.scratch("_lockstep_query", select("*")), lower);
  }

  /** A query over the rows to read that also meet these conditions. */
  String select(String list, String... conditions) {
    Options options = plan.rules().options();
    List<String> table = options.sql(Option.WHERE).stream().toList();
    List<String> narrowing = new ArrayList<>();
    options.sql(Option.SCOPE).ifPresent(narrowing::add);
    if (lower != null) {
      narrowing.add(requireNonNull(plan.cursor()).fromOrNull(lower));
    }
    List<String> all = new ArrayList<>(table);
    if (options.isOn(Option.REPLACE_GROUPS)
        && !plan.rules().changesOnly()
        && !narrowing.isEmpty()) {
      all.add(wholeGroups(Sql.all(narrowing)));
    } else {
      all.addAll(narrowing);
    }
    all.addAll(List.of(conditions));
    return "SELECT " + list + " FROM " + relation + " AS source WHERE " + Sql.all(all);
  }

  /** A group is replaced by what is read of it, so one changed row brings all the others. */
  private String wholeGroups(String changed) {
    List<String> key = Sql.each(plan.key(), engine.dialect()::quote);
    return "((%1$s) IN (SELECT %1$s FROM %2$s AS source WHERE %3$s) OR %4$s)"
        .formatted(
            String.join(", ", key), relation, changed, Sql.any(Sql.each(key, k -> k + " IS NULL")));
  }

  /** The rows as the stage takes them. */
  Reading reading(LongConsumer progress, String... conditions) {
    Dialect dialect = engine.dialect();
    List<Column> columns = new ArrayList<>(plan.columns());
    List<String> list = Sql.each(columns, dialect::quote);
    Optional<String> marks = plan.rules().options().sql(Option.DELETE_WHEN);
    if (marks.isPresent()) {
      columns.add(new Column(MergeRules.MARKER, dialect.type(Kind.BOOLEAN)));
      list.add("(" + marks.get() + " IS TRUE)");
    }
    for (int i = 0; i < list.size(); i++) {
      list.set(i, list.get(i) + " AS " + Reading.alias(i));
    }
    return new Reading(engine, select(String.join(", ", list), conditions), columns, progress);
  }
}
