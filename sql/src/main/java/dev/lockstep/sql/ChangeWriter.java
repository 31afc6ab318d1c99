package dev.lockstep.sql;

import static dev.lockstep.merge.Action.ABSENT;
import static dev.lockstep.merge.Action.DELETE;
import static dev.lockstep.merge.Action.FILL;
import static dev.lockstep.merge.Action.INSERT;
import static dev.lockstep.merge.Action.UPDATE;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Dialect;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.Target;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.List;

/** Applies classified rows to a database table, and checks that exactly those rows changed. */
final class ChangeWriter {
  private final WritableCatalog catalog;
  private final Dialect dialect;
  private final String name;
  private final String table;
  private final Changes changes;
  private final MergeRules rules;
  private final List<String> statements = new ArrayList<>();
  private final List<Long> expected = new ArrayList<>();

  ChangeWriter(WritableCatalog catalog, String name, Changes changes) {
    this.catalog = catalog;
    this.dialect = catalog.engine().dialect();
    this.name = name;
    this.table = catalog.relation(name);
    this.changes = changes;
    this.rules = changes.rules();
    compose();
  }

  List<String> statements() {
    return List.copyOf(statements);
  }

  /** Rows leave before others arrive, so that a unique value can pass from one to another. */
  private void compose() {
    if (rules.keepsHistory()) {
      update(historyColumn(MergeRules.VALID_TO) + " = now()", UPDATE, DELETE, ABSENT);
      insert(INSERT, UPDATE);
    } else if (rewritesRows()) {
      delete(UPDATE, DELETE, ABSENT);
      insert(INSERT, UPDATE);
    } else {
      delete(DELETE, ABSENT);
      takeDetours();
      update(assignments(rules.updated()), UPDATE);
      insert(INSERT);
    }
    update(assignments(List.of()), FILL);
  }

  void write() {
    if (statements.isEmpty()) {
      return;
    }
    List<Long> written = run();
    if (!written.equals(expected)) {
      throw Errors.refused(
          "The destination changed %s rows where %s were due, so all was rolled back. Look for a"
              + " trigger, rule or row security policy on the table that skips rows.",
          written, expected);
    }
  }

  private List<Long> run() {
    try {
      return catalog.engine().write(statements);
    } catch (LockstepException e) {
      if (e.kind() == LockstepException.Kind.REFUSED
          && rules.options().has(Option.INCREMENTAL_PREDICATES)) {
        throw Errors.explain(e, Target.OUTSIDE_PREDICATES);
      }
      throw e;
    }
  }

  private boolean rewritesRows() {
    return changes.count(UPDATE) > 0
        && changes.updatesWholeRows()
        && catalog.prefersRewriting(name);
  }

  private void takeDetours() {
    for (Column column : rules.updated()) {
      catalog
          .detour(dialect.of("source", column), column.type())
          .ifPresent(value -> update(dialect.quote(column) + " = " + value, UPDATE));
    }
  }

  /** Sets these columns, and fills the other owed ones where they are empty. */
  private String assignments(List<Column> columns) {
    List<String> all =
        Sql.each(columns, column -> "%1$s = source.%1$s".formatted(dialect.quote(column)));
    for (Column column : Columns.without(rules.owed(), Columns.names(columns))) {
      all.add("%1$s = coalesce(target.%1$s, source.%1$s)".formatted(dialect.quote(column)));
    }
    return String.join(", ", all);
  }

  private String historyColumn(String column) {
    return dialect.quote(Columns.get(changes.target().schema().columns(), column));
  }

  private void delete(Action... actions) {
    add(
        "DELETE FROM %s AS target USING %s AS source WHERE %s"
            .formatted(table, changes.relation(), storedRows(actions)),
        actions);
  }

  private void update(String assignments, Action... actions) {
    add(
        "UPDATE %s AS target SET %s FROM %s AS source WHERE %s"
            .formatted(table, assignments, changes.relation(), storedRows(actions)),
        actions);
  }

  private void insert(Action... actions) {
    List<String> columns = Sql.each(rules.columns(), dialect::quote);
    List<String> values = new ArrayList<>(columns);
    if (rules.keepsHistory()) {
      columns.addAll(
          List.of(historyColumn(MergeRules.VALID_FROM), historyColumn(MergeRules.VALID_TO)));
      values.addAll(List.of("now()", "NULL"));
    }
    add(
        "INSERT INTO %s (%s) %s SELECT %s FROM %s WHERE %s"
            .formatted(
                table,
                String.join(", ", columns),
                catalog.insertClause(),
                String.join(", ", values),
                changes.relation(),
                Action.isAny(actions)),
        actions);
  }

  private String storedRows(Action... actions) {
    return Action.isAny(actions) + " AND " + changes.target().isAddressed();
  }

  private void add(String statement, Action... actions) {
    long rows = changes.count(actions);
    if (rows > 0) {
      statements.add(statement);
      expected.add(rows);
    }
  }
}
