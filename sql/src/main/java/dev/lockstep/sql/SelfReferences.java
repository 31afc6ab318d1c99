package dev.lockstep.sql;

import static dev.lockstep.merge.Action.ABSENT;
import static dev.lockstep.merge.Action.DELETE;
import static dev.lockstep.merge.Action.INSERT;
import static dev.lockstep.merge.Action.UPDATE;

import dev.lockstep.engine.Dialect;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Applies changes to a table with a self-referencing foreign key, such as employees and their
 * managers, in a database that checks foreign keys after every row. If the ordinary statements
 * fail, the rows are written with NULL references, and a second UPDATE sets the references once all
 * rows exist.
 */
record SelfReferences(WritableCatalog catalog, String table, ClassifiedRows changes) {
  void write() {
    List<Column> references = references();
    Runnable plain = new UniqueSwaps(catalog, table, changes)::write;
    if (references.isEmpty()) {
      plain.run();
    } else if (Savepoint.set(catalog.engine(), "_lockstep_references").attempt(plain).isPresent()) {
      writeDetached(references);
    }
  }

  /** Returns the self-referencing columns that are nullable and that an update sets. */
  private List<Column> references() {
    MergeRules rules = changes.rules();
    if (changes.count(INSERT, UPDATE, DELETE, ABSENT) < 2
        || !rules.hasUniqueKey()
        || rules.keepsHistory()
        || changes.target().duplicatesShareAddress()) {
      return List.of();
    }
    List<String> referring = catalog.constraints(table).selfReferencesCheckedByRow();
    return rules.updated().stream()
        .filter(column -> referring.contains(column.name()) && !column.is(Column.Trait.NOT_NULL))
        .toList();
  }

  private void writeDetached(List<Column> references) {
    JdbcEngine engine = catalog.engine();
    Dialect dialect = engine.dialect();
    update(
        references,
        column -> "NULL",
        changes.relation(),
        Action.isAny(UPDATE, DELETE, ABSENT) + " AND " + changes.target().isAddressed());

    String detached = engine.scratch("_lockstep_detached", "SELECT * FROM " + changes.relation());
    engine.execute(
        "UPDATE %s SET %s"
            .formatted(
                detached, Sql.list(references, column -> dialect.quote(column) + " = NULL")));
    new UniqueSwaps(
            catalog,
            table,
            new ClassifiedRows(
                detached,
                changes.rules(),
                changes.target(),
                changes.actions(),
                changes.counts(),
                changes.keyIsUnique()))
        .write();

    update(
        references,
        column -> dialect.of("source", column),
        dialect.indexed(
            "SELECT * FROM " + changes.relation() + " WHERE " + Action.isAny(INSERT, UPDATE)),
        new Equality(dialect).sameKey("target", "source", changes.rules().key()));
  }

  private void update(
      List<Column> columns, Function<Column, String> value, String source, String condition) {
    Map<String, String> assignments = new LinkedHashMap<>();
    columns.forEach(
        column -> assignments.put(catalog.engine().dialect().quote(column), value.apply(column)));
    ChangeStatements.updateNow(catalog, table, changes, assignments, source, condition);
  }
}
