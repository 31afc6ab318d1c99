package dev.lockstep.warehouse.snowflake;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Gives a stored column a wider type.
 *
 * <p>ALTER can only raise a length or a precision. Any other change drops the column for a copy,
 * and is left to the user: each step commits, so another program's write between two of them is
 * lost, and a masking policy that Lockstep cannot see would make the copy one of masked values.
 *
 * @param described the stored column's row in DESCRIBE TABLE
 */
record ColumnChange(
    SnowflakeCatalog catalog, String table, Column stored, Map<String, String> described) {

  void widenTo(Column column) {
    ColumnType from = stored.type();
    ColumnType to = column.type();
    boolean canAlter =
        from.kind() == Kind.TEXT
            ? to.kind() == Kind.TEXT
            : from.kind().isExactNumber()
                && to.kind().isExactNumber()
                && from.scale() == to.scale();
    if (!canAlter) {
      throw refusal(column);
    }
    // Snowflake refuses the change unless it repeats the column's collation.
    String collation = described.getOrDefault("type", "").replaceFirst("^\\S+", "");
    catalog.engine().execute(alterColumn("SET DATA TYPE " + to + collation));
  }

  private String alter(String change) {
    return "ALTER TABLE " + catalog.relation(table) + " " + change;
  }

  private String alterColumn(String change) {
    return alter("ALTER COLUMN " + catalog.engine().dialect().quote(stored) + " " + change);
  }

  /** One block stops at its first error, whereas a script may go on to drop the column. */
  private LockstepException refusal(Column column) {
    return Errors.refused(
        "The column \"%s\" must be widened from %s to %s, which Snowflake cannot do in place. The statement below replaces it by a copy, which comes last and has no default, tag, policy, or constraint besides the primary key. Run it while nothing else writes to the table, with a role that sees every row unmasked, and then sync again: EXECUTE IMMEDIATE %s",
        column.name(),
        stored.type(),
        column.type(),
        catalog.engine().dialect().literal("BEGIN " + String.join("; ", steps(column)) + "; END;"));
  }

  private List<String> steps(Column column) {
    Dialect dialect = catalog.engine().dialect();
    String name = dialect.quote(stored);
    String text =
        stored.type().kind() == Kind.TEXT
            ? "NULLIF(" + name + ", '')"
            : dialect.asText(name, stored.type());
    // The type's own cast would give NULL for a value that does not fit.
    List<String> steps =
        new ArrayList<>(
            catalog.replacement(table, column, "CAST(" + text + " AS " + column.type() + ")"));
    if (stored.is(Column.Trait.NOT_NULL)) {
      steps.add(alterColumn("SET NOT NULL"));
    }
    if (described.containsKey("comment")) {
      steps.add(alterColumn("COMMENT " + dialect.literal(described.get("comment"))));
    }
    List<String> key = catalog.primaryKey(table);
    if (key.contains(stored.name())) {
      steps.add(0, alter("DROP PRIMARY KEY"));
      steps.add(alter("ADD PRIMARY KEY (" + Sql.list(key, dialect::quote) + ")"));
    }
    return steps;
  }
}
