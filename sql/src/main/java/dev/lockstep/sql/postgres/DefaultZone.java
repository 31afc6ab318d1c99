package dev.lockstep.sql.postgres;

import dev.lockstep.engine.Row;

/**
 * Finds the time zone that a psql session would have. SHOW TimeZone cannot tell, because the JDBC
 * driver sets a zone when it connects, which overrides the server's default.
 */
final class DefaultZone {
  /** Selects the most specific zone set by ALTER ROLE or ALTER DATABASE, and the fallbacks. */
  private static final String CHOICES =
      """
      SELECT (
          SELECT split_part(setting, '=', 2) FROM pg_db_role_setting, unnest(setconfig) AS setting
          WHERE setting ILIKE 'timezone=%'
            AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
            AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
          ORDER BY setrole DESC, setdatabase DESC LIMIT 1),
        has_function_privilege('pg_show_all_file_settings()', 'EXECUTE'),
        current_setting('log_timezone')""";

  private static final String CONFIGURED =
      "SELECT setting FROM pg_show_all_file_settings()"
          + " WHERE name ILIKE 'timezone' AND error IS NULL ORDER BY seqno DESC LIMIT 1";

  private DefaultZone() {}

  /**
   * Only an administrator may read the configuration files. Other roles fall back on {@code
   * log_timezone}, because {@code initdb} gives both settings the same value.
   */
  static String of(PostgresEngine engine) {
    Row row = engine.query(CHOICES).get(0);
    String chosen = row.textOrNull(0);
    if (chosen != null) {
      return chosen;
    }
    return row.flag(1)
        ? engine.texts(CONFIGURED).stream().findFirst().orElse(row.text(2))
        : row.text(2);
  }
}
