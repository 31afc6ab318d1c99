package dev.lockstep.sql;

import dev.lockstep.connector.Dialect;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.Target;
import dev.lockstep.text.Sql;

/**
 * Identical rows of a table that has no row address. No statement can change only some of them, so
 * they leave the table, change in a scratch table where they are numbered, and come back.
 *
 * @param rows the scratch table
 * @param count how many rows it had at first
 */
record Twins(JdbcEngine engine, String table, Changes changes, String rows, long count) {
  /** True where the classified row {@code source} names the twin {@code target}. */
  static final String IS_ADDRESSED =
      "target.%1$s = source.%1$s AND target._lockstep_twin = source._lockstep_twin"
          .formatted(Target.addressColumn(0));

  /** Copies the rows that the changes address, if others are identical to them. */
  static Twins find(JdbcEngine engine, String table, Changes changes) {
    Dialect dialect = engine.dialect();
    String address = Target.addressColumn(0);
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
                        ChangeWriter.writable(changes), column -> dialect.of("target", column)),
                    table,
                    addresses(dialect, changes.relation()),
                    changes.target().isAddressed(),
                    address));
    return new Twins(engine, table, changes, rows, engine.count("SELECT count(*) FROM " + rows));
  }

  private static String addresses(Dialect dialect, String relation) {
    return dialect.indexed("SELECT DISTINCT " + Target.addressColumn(0) + " FROM " + relation);
  }

  /** The twins' addresses, each once. */
  String addresses() {
    return addresses(engine.dialect(), rows);
  }

  /** The classified rows that address a stored one, indexed, and numbered as the twins are. */
  String numberedChanges() {
    return engine.scratch(
        "_lockstep_numbered",
        "SELECT source.*, row_number() OVER (PARTITION BY %s) AS _lockstep_twin FROM %s AS source WHERE %s"
            .formatted(
                Target.addressColumn(0),
                changes.relation(),
                Action.isAny(Action.UPDATE, Action.FILL, Action.DELETE, Action.ABSENT)),
        Target.addressColumn(0));
  }

  /** The statement that puts those back that are left. */
  String putBack() {
    return "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s"
        .formatted(table, Sql.list(ChangeWriter.writable(changes), engine.dialect()::quote), rows);
  }
}
