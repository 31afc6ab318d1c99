package dev.lockstep.sql.duckdb;

import dev.lockstep.sql.Constraints;
import dev.lockstep.text.UserSql;
import java.util.List;
import java.util.Set;

/**
 * The constraints of a DuckDB table. DuckDB has no triggers.
 *
 * @param isOwn an SQL condition that selects the catalog's rows about this table
 * @param refersToIt an SQL condition that selects the foreign keys that refer to this table
 */
record DuckDbConstraints(DuckDbEngine engine, String isOwn, String refersToIt)
    implements Constraints {
  @Override
  public List<List<String>> uniqueIndexes() {
    return engine
        .texts(
            """
            SELECT substr(constraint_text, instr(constraint_text, '(')) FROM duckdb_constraints()
            WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE') AND %1$s
            UNION ALL
            SELECT substr(sql, instr(sql, '(')) FROM duckdb_indexes() WHERE is_unique AND %1$s"""
                .formatted(isOwn))
        .stream()
        .map(UserSql::names)
        .toList();
  }

  @Override
  public Set<String> referencedColumns() {
    return Set.copyOf(
        engine.texts(
            "SELECT unnest(referenced_column_names) FROM duckdb_constraints() WHERE "
                + refersToIt));
  }

  @Override
  public boolean allowReinserting(List<String> updated) {
    return referencedColumns().isEmpty();
  }
}
