package dev.lockstep.sql.postgres;

import dev.lockstep.sql.Constraints;
import dev.lockstep.text.UserSql;
import java.util.List;
import java.util.Set;

/** The constraints of a PostgreSQL table and of its partitions. */
record PostgresConstraints(PostgresEngine engine, String relation) implements Constraints {
  /** Runs a query in which {@code family} holds the ids of the table and its partitions. */
  private List<String> texts(String query) {
    return engine.texts(
        """
        WITH RECURSIVE family (id) AS (
          SELECT CAST(CAST(%s AS regclass) AS oid)
          UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)
        %s"""
            .formatted(engine.dialect().literal(relation), query));
  }

  /** Exclusion constraints are checked row by row too. */
  @Override
  public List<List<String>> uniqueIndexes() {
    return texts(
            """
            SELECT DISTINCT concat_ws(' ',
              (SELECT string_agg(pg_get_indexdef(indexrelid, part, true), ' ' ORDER BY part)
               FROM generate_series(1, indnkeyatts) AS part),
              pg_get_expr(indpred, indrelid))
            FROM pg_index JOIN family ON indrelid = id
            WHERE (indisunique OR indisexclusion) AND indimmediate""")
        .stream()
        .map(UserSql::names)
        .toList();
  }

  @Override
  public Set<String> referencedColumns() {
    return Set.copyOf(
        texts(
            """
            SELECT attname FROM pg_constraint JOIN family ON confrelid = id
            JOIN pg_attribute ON attrelid = confrelid AND attnum = ANY (confkey)"""));
  }

  /**
   * A NO ACTION foreign key does not prevent this. It is checked at the end of the statement, and
   * the delete and the insert run as one statement.
   */
  @Override
  public boolean allowReinserting(List<String> updated) {
    return texts(
            """
            SELECT relname FROM pg_class JOIN family ON oid = id
            WHERE relhasrules OR relrowsecurity
              OR id IN (SELECT tgrelid FROM pg_trigger WHERE NOT tgisinternal)
              OR id IN (SELECT confrelid FROM pg_constraint WHERE confdeltype <> 'a' OR confupdtype <> 'a')""")
        .isEmpty();
  }
}
