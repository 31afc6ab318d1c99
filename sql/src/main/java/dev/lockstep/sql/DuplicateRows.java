package dev.lockstep.sql;

import dev.lockstep.engine.Dialect;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.RowChanges;
import dev.lockstep.text.Sql;

/**
 * Fully identical rows in a table that has no key or row id. SQL cannot change only some of them.
 * So they are moved to a temporary table, where they are numbered and changed, and then moved back.
 *
 * @param rows the temporary table
 * @param count how many rows were copied to it
 */
record DuplicateRows(
    JdbcEngine engine, String table, ClassifiedRows changes, String rows, long count) {
  /** The condition that joins a change {@code source} to its numbered duplicate {@code target}. */
  static final String IS_ADDRESSED =
      "target.%1$s = source.%1$s AND target._lockstep_twin = source._lockstep_twin"
          .formatted(MergeTarget.addressColumn(0));

  /** Copies the stored rows that are about to change and have duplicates to a temporary table. */
  static DuplicateRows find(JdbcEngine engine, String table, ClassifiedRows changes) {
    Dialect dialect = engine.dialect();
    String address = MergeTarget.addressColumn(0);
    String rows =
        engine.scratch(
            "_lockstep_twins",
            """
            SELECT * FROM (
              SELECT touched.*, row_number() OVER same AS _lockstep_twin, count(*) OVER same AS _lockstep_twins
              FROM (SELECT %s AS %s, %s FROM %s AS target JOIN %s AS source ON %s) AS touched
              WINDOW same AS (PARTITION BY %s)) AS numbered
            WHERE _lockstep_twins > 1"""
                .formatted(
                    changes.target().address().get(0),
                    address,
                    Sql.list(
                        ChangeStatements.writable(changes), column -> dialect.of("target", column)),
                    table,
                    addresses(dialect, changes.relation()),
                    changes.target().isAddressed(),
                    address));
    return new DuplicateRows(
        engine, table, changes, rows, engine.count("SELECT count(*) FROM " + rows));
  }

  private static String addresses(Dialect dialect, String relation) {
    return dialect.indexed("SELECT DISTINCT " + MergeTarget.addressColumn(0) + " FROM " + relation);
  }

  /** Returns a relation with the distinct row addresses (hashes) of the duplicates. */
  String addresses() {
    return addresses(engine.dialect(), rows);
  }

  /**
   * Copies the changes to stored rows into an indexed temporary table, and numbers those with the
   * same address in the same way as the duplicates.
   */
  String numberedChanges() {
    return engine.scratch(
        "_lockstep_numbered",
        "SELECT source.*, row_number() OVER (PARTITION BY %s) AS _lockstep_twin FROM %s AS source WHERE %s"
            .formatted(
                MergeTarget.addressColumn(0),
                changes.relation(),
                Action.isAny(RowChanges.CHANGE_STORED_ROW)),
        MergeTarget.addressColumn(0));
  }

  /** Returns the INSERT that moves the remaining duplicates back into the table. */
  String putBack() {
    return "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s"
        .formatted(
            table, Sql.list(ChangeStatements.writable(changes), engine.dialect()::quote), rows);
  }
}
