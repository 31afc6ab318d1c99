package dev.lockstep.sql.postgres.capture;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.capture.CaptureSetup;
import dev.lockstep.connector.capture.CapturedTable;
import dev.lockstep.connector.capture.ChangeLog;
import dev.lockstep.engine.Row;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds out what the source lacks for reading a table's changes from its log, and creates it. */
record WalSetup(JdbcEngine engine, Publication publication, ReplicationSlot slot) {
  private static final int LEAST_VERSION = 14;
  private static final String ASK =
      " \"lockstep capture setup --sql\" prints what an administrator must run.";

  /** Amazon RDS grants the right to replicate through a role. */
  private static final String SERVER =
      """
      SELECT CAST(current_setting('server_version_num') AS integer) / 10000, pg_is_in_recovery(),
        current_setting('wal_level'), quote_ident(current_user),
        rolsuper OR rolreplication OR pg_has_role(to_regrole('rds_replication'), 'USAGE') IS TRUE,
        CAST(current_setting('max_replication_slots') AS integer), (SELECT count(*) FROM pg_replication_slots),
        current_setting('max_wal_senders'), current_setting('max_slot_wal_keep_size', true) IS NOT DISTINCT FROM '-1',
        has_database_privilege(current_database(), 'CREATE'), current_setting('server_encoding')
      FROM pg_roles WHERE rolname = current_user""";

  private record Settings(
      long version,
      boolean isStandby,
      String walLevel,
      String role,
      boolean mayReplicate,
      long maxSlots,
      long slots,
      long maxSenders,
      boolean keepsAnyAmount,
      boolean mayCreate,
      String encoding) {}

  /** What is missing. The changes are the statements that Lockstep runs itself if it may. */
  private static final class Needs {
    final List<String> problems = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    final List<String> grants = new ArrayList<>();
    final List<String> changes = new ArrayList<>();
    @Nullable String obstacle;
    boolean dropsSlot;
    boolean createsSlot;

    void lacks(String problem, String grant) {
      problems.add(problem);
      grants.add(grant);
    }
  }

  private Settings settings() {
    Row row = engine.query(SERVER).get(0);
    Settings server =
        new Settings(
            row.number(0),
            row.flag(1),
            row.text(2),
            row.text(3),
            row.flag(4),
            row.number(5),
            row.number(6),
            row.number(7),
            row.flag(8),
            row.flag(9),
            row.text(10));
    if (server.version < LEAST_VERSION) {
      throw Errors.refused(
          "capture: log needs PostgreSQL %d or later, and this is %d. Use capture: xmin, or cursor.",
          LEAST_VERSION, server.version);
    } else if (server.isStandby) {
      throw Errors.refused(
          "capture: log needs the primary server, and this is a standby. Name the primary, or use capture: xmin.");
    } else if (server.encoding.equals("SQL_ASCII")) {
      throw Errors.refused(
          "capture: log cannot read a SQL_ASCII database, since one invalid text would stop its log for good. Use capture: xmin, or cursor.");
    }
    return server;
  }

  /** Says why a table is not read from the log, if it is not. */
  static Optional<String> obstacle(
      CapturedTable table, TableFacts facts, Optional<Publication.Entry> entry) {
    return facts
        .obstacleToLogging(table)
        .or(
            () ->
                entry
                    .filter(Publication.Entry::listsAncestor)
                    .map(
                        found ->
                            "it is a partition of a table that is captured too, and the log names only that one."));
  }

  CaptureSetup inspect(CapturedTable table) {
    Needs needs = needs(table);
    List<String> statements = new ArrayList<>(needs.grants);
    if (needs.dropsSlot) {
      statements.add(slot.dropSql());
    }
    statements.addAll(needs.changes);
    // A changed setting needs a restart first. The first sync then creates the slot.
    if (needs.createsSlot
        && needs.grants.stream().noneMatch(sql -> sql.startsWith("ALTER SYSTEM"))) {
      statements.add(slot.createSql());
    }
    return new CaptureSetup(needs.problems, needs.warnings, statements, needs.obstacle);
  }

  private Needs needs(CapturedTable table) {
    Settings server = settings();
    TableFacts facts = TableFacts.of(engine, table.relation());
    Optional<Publication.Entry> entry = publication.entry(facts.oid());
    Needs needs = new Needs();
    Optional<String> obstacle = obstacle(table, facts, entry);
    if (obstacle.isPresent()) {
      needs.warnings.add("Every sync reads the whole table, because " + obstacle.get());
      needs.obstacle = obstacle.get();
      return needs;
    }
    Optional<ReplicationSlot.State> state = slot.state();
    // A slot that is older than its publication fails for good.
    needs.dropsSlot = state.isPresent() && (state.get().isLost() || entry.isEmpty());
    needs.createsSlot = state.isEmpty() || needs.dropsSlot;
    addServerNeeds(needs, server, state.isEmpty());
    addPublicationNeeds(needs, server, table, facts, entry);
    return needs;
  }

  private static void addServerNeeds(Needs needs, Settings server, boolean needsFreeSlot) {
    if (!server.walLevel.equals("logical")) {
      needs.lacks(
          "wal_level is %s; set it to logical, and restart the server.".formatted(server.walLevel),
          "ALTER SYSTEM SET wal_level = logical");
    }
    if (server.maxSenders == 0) {
      needs.lacks(
          "max_wal_senders is 0; raise it, and restart the server.",
          "ALTER SYSTEM SET max_wal_senders = 10");
    }
    if (needsFreeSlot && server.slots >= server.maxSlots) {
      needs.lacks(
          "No replication slot is free; drop one, or raise max_replication_slots and restart the server.",
          "ALTER SYSTEM SET max_replication_slots = " + (server.maxSlots + 10));
    }
    if (!server.mayReplicate) {
      needs.lacks(
          "The role %s lacks the REPLICATION attribute.".formatted(server.role),
          "ALTER ROLE " + server.role + " REPLICATION");
    }
    if (server.keepsAnyAmount) {
      needs.warnings.add(
          "max_slot_wal_keep_size is unlimited, so the log can fill the source's disk while Lockstep is stopped. Set it to what that disk can spare.");
    }
  }

  private void addPublicationNeeds(
      Needs needs,
      Settings server,
      CapturedTable table,
      TableFacts facts,
      Optional<Publication.Entry> found) {
    Publication.Entry entry =
        found.orElse(new Publication.Entry(true, true, false, "", false, false));
    if (found.isEmpty()) {
      needs.changes.add(publication.createSql());
      if (!server.mayCreate) {
        needs.problems.add(
            "The role %s needs CREATE on the database to create the publication \"%s\"."
                .formatted(server.role, publication.name()));
      }
    }
    if (!entry.isComplete()) {
      needs.changes.add(publication.completeSql());
    }
    if (entry.isFiltered()) {
      needs.changes.add(publication.removeSql(table.relation()));
    }
    if (entry.isFiltered() || !entry.isListed()) {
      needs.changes.add(publication.addSql(table.relation()));
      if (!engine.exists(
          "pg_class", "oid = " + facts.oid() + " AND pg_has_role(relowner, 'USAGE')")) {
        needs.problems.add(
            "Only the owner of %s can add it to the publication.".formatted(table.relation()));
      }
    }
    if (!entry.sendsAllChanges() && !entry.isOwned()) {
      needs.problems.add(
          "The publication \"%s\" does not send all of the table's changes, and only its owner can alter it."
              .formatted(publication.name()));
    }
  }

  /**
   * Creates what is missing, and returns the warnings of {@link #inspect}.
   *
   * @param beforeSlotChanges must end this run's own use of the slot
   */
  List<String> apply(CapturedTable table, Runnable beforeSlotChanges) {
    Needs needs = needs(table);
    if (!needs.problems.isEmpty()) {
      throw Errors.refused(
          "The source is not set up for capture: log. %s", String.join(" ", needs.problems) + ASK);
    }
    if (needs.createsSlot) {
      beforeSlotChanges.run();
      slot.drop();
    }
    needs.changes.forEach(publication::change);
    if (needs.createsSlot) {
      createSlot();
    }
    return needs.warnings;
  }

  /** The server first waits for every transaction that has written anything, in any database. */
  private void createSlot() {
    try {
      engine.execute(slot.createSql());
    } catch (LockstepException e) {
      throw e.kind() == LockstepException.Kind.LOCKED ? new OpenWriters(engine).blockSlot(e) : e;
    }
  }

  /** Takes a table out of the publication, or says how to. */
  void unpublish(String relation, ChangeLog.Listener listener) {
    try {
      publication.change(publication.removeSql(relation));
      listener.warn(
          "%s was taken out of the publication, because the log can no longer name its rows."
              .formatted(relation));
    } catch (LockstepException e) {
      if (e.kind() == LockstepException.Kind.TRANSIENT) {
        throw e;
      }
      listener.warn(
          "The log can no longer name the rows of %s, and its updates and deletes fail if it has no replica identity. Have the publication's owner run: %s"
              .formatted(relation, publication.removeSql(relation)));
    }
  }
}
