package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.capture.CaptureSetup;
import dev.lockstep.engine.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The server's settings and the user's rights, as far as they decide what the log shows. */
final class BinlogSettings {
  /**
   * Where the log ends, and the databases that it is limited to or leaves out.
   *
   * @param end as a {@link LogOffset}
   */
  record Status(String file, long end, String included, String excluded) {}

  private static final String VARIABLES =
      """
      SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'log_bin', 'binlog_format', 'gtid_mode',
        'log_slave_updates', 'log_replica_updates', 'gtid_slave_pos', 'wsrep_on',
        'binlog_storage_engine', 'innodb_native_foreign_keys')""";

  private final BinlogServer server;
  private final Map<String, String> variables = new HashMap<>();
  private final @Nullable Status status;

  BinlogSettings(BinlogServer server) {
    this.server = server;
    server
        .engine()
        .query(VARIABLES)
        .forEach(row -> variables.put(row.text(0), String.valueOf(row.textOrNull(1))));
    Status found = null;
    try {
      found = is("log_bin", "ON") ? currentStatus() : null;
    } catch (LockstepException e) {
      if (!BinlogServer.isDenied(e)) {
        throw e;
      }
    }
    this.status = found;
  }

  private boolean is(String variable, String value) {
    return value.equals(variables.get(variable));
  }

  /** The status when the settings were read. Empty if there is no log, or no right to see it. */
  Optional<Status> status() {
    return Optional.ofNullable(status);
  }

  Status currentStatus() {
    // MySQL renamed the statement in 8.2.
    boolean hasOldName =
        server.mariadb() || variables.getOrDefault("version", "").matches("8\\.[01]\\..*");
    Row row =
        server.engine().query(hasOldName ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS").get(0);
    return new Status(
        row.text(0), LogOffset.of(row.text(0), row.number(1)), row.text(2), row.text(3));
  }

  /** Since 9.6, MySQL logs the rows that a foreign key changes. Its own source may not have. */
  boolean logsCascades() {
    return is("innodb_native_foreign_keys", "OFF") && !isReplica();
  }

  /**
   * True if the log's end can be seen, and moves with each commit that no session hides. A Galera
   * node does not count, because the other nodes' writes pass its table locks.
   */
  boolean showsActivity() {
    return status != null
        && (status.included + status.excluded).isEmpty()
        && isInFiles()
        && !is("wsrep_on", "ON")
        && (logsReplicatedRows() || !isReplica());
  }

  private boolean isInFiles() {
    return variables.getOrDefault("binlog_storage_engine", "").matches("|null");
  }

  private boolean logsReplicatedRows() {
    return is("log_slave_updates", "ON") || is("log_replica_updates", "ON");
  }

  private boolean isReplica() {
    return server.mariadb()
        ? is("wsrep_on", "ON")
            || server.engine().query("SHOW GLOBAL STATUS LIKE 'Slaves_running'").stream()
                .anyMatch(row -> row.number(1) > 0)
        : status != null && !server.engine().query("SHOW REPLICA STATUS").isEmpty();
  }

  /**
   * Returns a text that differs if the log may have missed rows. A MariaDB replica that is stopped
   * looks like any other server, but its position shows whether it has applied anything.
   */
  String fingerprint() {
    return String.join(
        "\n",
        server.identity(),
        status().map(found -> found.included + "\n" + found.excluded).orElse(""),
        logsReplicatedRows() ? "" : variables.getOrDefault("gtid_slave_pos", ""));
  }

  /** Returns the user as GRANT wants it. */
  String account() {
    String account = server.engine().texts("SELECT CURRENT_USER()").get(0);
    int at = account.lastIndexOf('@');
    return server.engine().dialect().literal(account.substring(0, at))
        + "@"
        + server.engine().dialect().literal(account.substring(at + 1));
  }

  /**
   * Says what is missing.
   *
   * @param tables those whose rows must be in the log
   * @param mayDump false if the server has refused to send its log
   */
  CaptureSetup inspect(List<TableName> tables, boolean mayDump) {
    CaptureSetup setup = new CaptureSetup(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    if (!is("log_bin", "ON")) {
      setup
          .problems()
          .add("The server keeps no binary log. Add log_bin to its configuration, and restart it.");
    } else if (status == null || !mayDump) {
      lacks(
          setup,
          "The user needs the rights REPLICATION SLAVE and REPLICATION CLIENT to read the binary log.",
          List.of("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + account()));
    }
    if (!isInFiles()) {
      setup
          .problems()
          .add(
              "Lockstep cannot read a binary log that InnoDB stores. Remove binlog_storage_engine from the server's configuration, or use cursor.");
    }
    inspectFormat(setup);
    if (!logsReplicatedRows() && isReplica()) {
      setup
          .problems()
          .add(
              "The server is a replica that does not log the changes it receives. Add %s to its configuration and restart it, or read from its source."
                  .formatted(server.mariadb() ? "log_slave_updates" : "log_replica_updates"));
    }
    status().ifPresent(found -> inspectFilters(setup, found, tables));
    return setup;
  }

  private void inspectFormat(CaptureSetup setup) {
    String format = variables.getOrDefault("binlog_format", "ROW");
    if (!format.equals("ROW")) {
      lacks(
          setup,
          "The server's binlog_format is %s, and must be ROW%s."
              .formatted(format, server.mariadb() ? ", in its configuration too" : ""),
          List.of("SET " + (server.mariadb() ? "GLOBAL" : "PERSIST") + " binlog_format = 'ROW'"));
    }
    if (!server.mariadb() && !is("gtid_mode", "ON")) {
      // The mode can only be raised one step at a time.
      List<String> modes = List.of("OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON");
      List<String> steps = new ArrayList<>(List.of("SET PERSIST enforce_gtid_consistency = ON"));
      modes
          .subList(modes.indexOf(variables.get("gtid_mode")) + 1, modes.size())
          .forEach(mode -> steps.add("SET PERSIST gtid_mode = " + mode));
      lacks(
          setup,
          "The server's gtid_mode is %s, and must be ON. Any replicas must take each step with it."
              .formatted(variables.get("gtid_mode")),
          steps);
    }
  }

  private static void lacks(CaptureSetup setup, String problem, List<String> statements) {
    setup
        .problems()
        .add(problem + " An administrator can run: " + String.join("; ", statements) + ";");
    setup.statements().addAll(statements);
  }

  private void inspectFilters(CaptureSetup setup, Status found, List<TableName> tables) {
    // The server ignores the second filter if it has the first.
    boolean includes = !found.included.isEmpty();
    String filter = includes ? "binlog_do_db" : "binlog_ignore_db";
    String listed = includes ? found.included : found.excluded;
    if (listed.isEmpty()) {
      return;
    }
    List<String> schemas =
        Arrays.asList(
            (server.foldsTableNames() ? listed.toLowerCase(Locale.ROOT) : listed).split(",", -1));
    tables.stream()
        .filter(table -> schemas.contains(table.schema()) != includes)
        .findFirst()
        .ifPresentOrElse(
            hidden ->
                setup
                    .problems()
                    .add(
                        "The server's %s keeps %s out of the binary log. Change it in the server's configuration, and restart it."
                            .formatted(filter, hidden)),
            () ->
                setup
                    .warnings()
                    .add(
                        "The server's %s hides a TRUNCATE by a session whose default database it leaves out. Remove the filter, or run \"lockstep check\" regularly."
                            .formatted(filter)));
  }
}
