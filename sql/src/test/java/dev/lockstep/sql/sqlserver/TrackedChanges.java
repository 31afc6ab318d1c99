package dev.lockstep.sql.sqlserver;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.h2.api.Trigger;

/**
 * Change Tracking for the {@link H2Database}, as Microsoft documents it. A trigger notes each
 * changed key, and a commit gives its notes the next version. Public, as H2 calls it.
 */
public final class TrackedChanges implements Trigger {
  static final String CATALOG =
      """
      CREATE TABLE sys.tracking AS SELECT CAST(NULL AS bigint) AS version;
      CREATE TABLE sys.change_tracking_databases (database_id int, is_auto_cleanup_on bit);
      CREATE TABLE sys.change_tracking_tables (object_id bigint, begin_version bigint, min_valid_version bigint);
      CREATE TABLE sys.database_recovery_status AS SELECT 5 AS database_id, RANDOM_UUID() AS recovery_fork_guid;
      CREATE TABLE sys.alterations (object_id bigint, altered timestamp(7));
      CREATE TABLE sys.denials (name varchar)""";

  /** Patterns and their replacements, as in {@link H2Database}. */
  static final List<String> SPELLINGS =
      List.of(
          "CHANGE_TRACKING_CURRENT_VERSION\\(\\)", "(SELECT version FROM sys.tracking)",
          "CHANGE_TRACKING_MIN_VALID_VERSION\\((\\d+)\\)",
              "(SELECT min_valid_version FROM sys.change_tracking_tables WHERE object_id = $1)",
          "OBJECT_ID\\(N'\\[(\\w+)]\\.\\[(\\w+)]'\\)", "ORA_HASH('$1.$2')",
          "HAS_PERMS_BY_NAME\\(N'[^']*', 'OBJECT', ('[A-Z ]+')\\)",
              "(SELECT CAST(1 - count(*) AS int) FROM sys.denials WHERE name = $1)",
          "DATABASEPROPERTYEX\\(DB_NAME\\(\\), 'Updateability'\\)",
              "(SELECT updateability FROM sys.databases)",
          "o\\.modify_date",
              "(SELECT max(altered) FROM sys.alterations AS a WHERE a.object_id = o.object_id)",
          "USER_NAME\\(\\)", "'reader'",
          "DB_ID\\(\\)", "5",
          "@@LOCK_TIMEOUT", "300000");

  /** The version must be a plain value, and the alias is required. */
  static final Pattern CHANGETABLE =
      Pattern.compile("CHANGETABLE\\(CHANGES \\[dbo]\\.\\[(\\w+)], (\\d+)\\)(?= AS \\w)");

  private static final Pattern DATABASE_ON =
      Pattern.compile(
          "ALTER DATABASE (?:CURRENT|\\[erp]) SET CHANGE_TRACKING = ON(?: \\(CHANGE_RETENTION = \\d+ DAYS, AUTO_CLEANUP = (ON|OFF)\\))?");
  private static final Pattern TABLE_SWITCH =
      Pattern.compile("ALTER TABLE (?:\\[dbo]\\.)?\\[?(\\w+)]? (ENABLE|DISABLE) CHANGE_TRACKING");
  private static final Pattern RIGHT =
      Pattern.compile("(GRANT|DENY) ([A-Z ]+) ON \\S+ TO \\[?reader]?");
  private static final Pattern TRUNCATE = Pattern.compile("(?i)truncate table (\\w+)");

  private String table;
  private List<Integer> keyPositions;

  /** Runs the statement if it is one that administers tracking, and says whether it was. */
  static boolean administer(Statement statement, String sql) throws SQLException {
    Matcher database = DATABASE_ON.matcher(sql);
    Matcher right = RIGHT.matcher(sql);
    Matcher table = TABLE_SWITCH.matcher(sql);
    Matcher truncate = TRUNCATE.matcher(sql);
    if (database.matches()) {
      statement.execute(
          "UPDATE sys.tracking SET version = 0; INSERT INTO sys.change_tracking_databases VALUES (5, %s)"
              .formatted("OFF".equals(database.group(1)) ? 0 : 1));
    } else if (right.matches()) {
      statement.execute(
          (right.group(1).equals("DENY")
                  ? "INSERT INTO sys.denials VALUES ('%s')"
                  : "DELETE FROM sys.denials WHERE name = '%s'")
              .formatted(right.group(2)));
    } else if (table.matches()) {
      if (table.group(2).equals("ENABLE")) {
        enable(statement, table.group(1));
      } else {
        disable(statement, table.group(1));
      }
      statement.execute(
          "INSERT INTO sys.alterations VALUES (%s, CURRENT_TIMESTAMP(7))"
              .formatted(id(table.group(1))));
    } else if (truncate.matches() && isTracked(statement, truncate.group(1))) {
      disable(statement, truncate.group(1));
      statement.execute(sql);
      enable(statement, truncate.group(1));
    } else {
      return false;
    }
    return true;
  }

  static boolean isAdministration(String sql) {
    return TABLE_SWITCH.matcher(sql).matches();
  }

  private static void enable(Statement statement, String table) throws SQLException {
    List<String> key = primaryKey(statement, table, "c.name");
    refuseIf(
        texts(statement, "SELECT version FROM sys.tracking WHERE version IS NOT NULL").isEmpty(),
        1718,
        "Change tracking must be enabled on the database first.");
    refuseIf(key.isEmpty(), 4997, "Change tracking requires a primary key on the table.");
    refuseIf(
        isTracked(statement, table), 4996, "Change tracking is already enabled for the table.");
    statement.execute(
        """
        CREATE TABLE sys.changes_%1$s AS SELECT %2$s, 'I' AS operation, CAST(NULL AS bigint) AS version FROM %1$s WHERE 1 = 0;
        CREATE TRIGGER track_%1$s AFTER INSERT, UPDATE, DELETE ON %1$s FOR EACH ROW CALL '%3$s';
        INSERT INTO sys.change_tracking_tables SELECT %4$s, version, version FROM sys.tracking"""
            .formatted(table, String.join(", ", key), TrackedChanges.class.getName(), id(table)));
  }

  private static void disable(Statement statement, String table) throws SQLException {
    statement.execute(
        "DROP TRIGGER track_%1$s; DROP TABLE sys.changes_%1$s; DELETE FROM sys.change_tracking_tables WHERE object_id = %2$s"
            .formatted(table, id(table)));
  }

  /** Gives the session's notes the next version. Call it as the session commits. */
  static void commit(Connection session) throws SQLException {
    try (Statement statement = session.createStatement()) {
      long stamped = 0;
      for (String notes :
          texts(
              statement,
              "SELECT table_name FROM INFORMATION_SCHEMA.TABLES WHERE table_schema = 'sys' AND table_name LIKE 'changes%'")) {
        stamped +=
            statement.executeUpdate(
                "UPDATE sys."
                    + notes
                    + " SET version = (SELECT version + 1 FROM sys.tracking) WHERE version IS NULL");
      }
      if (stamped > 0) {
        statement.execute("UPDATE sys.tracking SET version = version + 1");
      }
    }
  }

  /**
   * Replaces each CHANGETABLE by a query. Of the keys that the collation finds equal it gives only
   * the last spelling. Like the server, it gives no error for a version that is too old.
   */
  static String expand(Statement statement, String sql) throws SQLException {
    Matcher call = CHANGETABLE.matcher(sql);
    StringBuilder expanded = new StringBuilder();
    while (call.find()) {
      refuseIf(
          !isTracked(statement, call.group(1)),
          22105,
          "Change tracking is not enabled on the table.");
      refuseIf(
          !texts(statement, "SELECT name FROM sys.denials WHERE name = 'VIEW CHANGE TRACKING'")
              .isEmpty(),
          229,
          "The VIEW CHANGE TRACKING permission was denied on the object.");
      call.appendReplacement(
          expanded,
          """
          (SELECT %1$s, CASE WHEN operation = 'D' THEN 'D' WHEN earliest = 'I' THEN 'I' ELSE 'U' END AS SYS_CHANGE_OPERATION FROM (
            SELECT %1$s, operation, first_value(operation) OVER (PARTITION BY %1$s ORDER BY _ROWID_) AS earliest,
              row_number() OVER (PARTITION BY %1$s ORDER BY _ROWID_ DESC) AS age
            FROM sys.changes_%2$s WHERE version > %3$s) AS notes WHERE age = 1)"""
              .formatted(
                  String.join(", ", primaryKey(statement, call.group(1), "c.name")),
                  call.group(1),
                  call.group(2)));
    }
    return call.appendTail(expanded).toString();
  }

  private static String id(String table) {
    return "ORA_HASH('dbo." + table + "')";
  }

  private static boolean isTracked(Statement statement, String table) throws SQLException {
    return !texts(
            statement, "SELECT 1 FROM sys.change_tracking_tables WHERE object_id = " + id(table))
        .isEmpty();
  }

  private static List<String> primaryKey(Statement statement, String table, String value)
      throws SQLException {
    return texts(
        statement,
        """
        SELECT %s FROM sys.indexes AS i JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
        JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
        WHERE i.is_primary_key = 1 AND i.object_id = %s ORDER BY k.key_ordinal"""
            .formatted(value, id(table)));
  }

  private static List<String> texts(Statement statement, String sql) throws SQLException {
    List<String> texts = new ArrayList<>();
    try (ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        texts.add(result.getString(1));
      }
    }
    return texts;
  }

  private static void refuseIf(boolean condition, int number, String message) throws SQLException {
    if (condition) {
      throw new SQLException(message, StandIn.OWN_STATE, number);
    }
  }

  @Override
  public void init(
      Connection connection, String schema, String trigger, String name, boolean before, int type)
      throws SQLException {
    // H2 alters a table by way of a copy with another name, but the trigger's name ends alike.
    table = trigger.substring(trigger.lastIndexOf("track_") + "track_".length());
    try (Statement statement = connection.createStatement()) {
      keyPositions =
          primaryKey(statement, table, "c.column_id - 1").stream().map(Integer::valueOf).toList();
    }
  }

  /** A change of the key counts as a delete and an insert. */
  @Override
  public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
    if (before != null && after != null && key(before).equals(key(after))) {
      note(connection, after, "U");
      return;
    }
    if (before != null) {
      note(connection, before, "D");
    }
    if (after != null) {
      note(connection, after, "I");
    }
  }

  private List<Object> key(Object[] row) {
    return keyPositions.stream().map(position -> row[position]).toList();
  }

  private void note(Connection connection, Object[] row, String operation) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO sys.changes_%s VALUES (%s'%s', NULL)"
                .formatted(table, "?, ".repeat(keyPositions.size()), operation))) {
      List<Object> key = key(row);
      for (int part = 0; part < key.size(); part++) {
        insert.setObject(part + 1, key.get(part));
      }
      insert.execute();
    }
  }
}
