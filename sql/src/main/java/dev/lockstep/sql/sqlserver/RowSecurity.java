package dev.lockstep.sql.sqlserver;

import dev.lockstep.text.Errors;
import java.util.Locale;
import java.util.Set;

/**
 * Refuses to read a table that a security policy filters, since the hidden rows would look deleted.
 * SQL Server shows a policy only to a login that has VIEW DEFINITION on it.
 */
final class RowSecurity {
  private static final String FILTERED_TABLES =
      """
      SELECT o.name FROM sys.security_predicates AS f
      JOIN sys.security_policies AS p ON p.object_id = f.object_id
      JOIN sys.objects AS o ON o.object_id = f.target_object_id
      WHERE p.is_enabled = 1 AND f.predicate_type = 0""";

  private RowSecurity() {}

  /**
   * Looks for the filtered tables' names in the SQL text. Servers before 2016 have no row security.
   */
  static void refuseFilteredTables(SqlServerEngine engine, String sql) {
    if (engine.count("SELECT OBJECT_ID('sys.security_predicates')") == 0) {
      return;
    }
    Set<String> words = TransactSql.words(sql);
    for (String table : engine.texts(FILTERED_TABLES)) {
      if (words.contains(table.toLowerCase(Locale.ROOT))) {
        throw Errors.refused(
            "Row security filters the table \"%s\", and rows that it hides would look deleted. If the rows that this login sees are all that you want, add %s=true to the URL.",
            table, SqlServerAddress.ALLOW_ROW_SECURITY);
      }
    }
  }
}
