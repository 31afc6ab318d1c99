package dev.lockstep.testing.world;

import static dev.lockstep.testing.Unchecked.unchecked;

import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.TestDatabase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The source table in PostgreSQL: two partitions in the schema {@code shop}. On a server of its own
 * it is read by a role that may only select. Not thread-safe.
 */
final class PostgresTable extends ServerTable {
  private static final String ZONE = "America/Los_Angeles";
  private static final String READER = "reader";

  private static @Nullable PostgresServer sharedSource;

  private PostgresServer server;

  private PostgresTable(Setup setup, PostgresServer server, PostgresDatabase database) {
    super(setup, database);
    this.server = server;
  }

  static PostgresTable onAnotherServer(Setup setup) {
    return new PostgresTable(setup, sourceServer(), TestDatabase.postgres(sourceServer()));
  }

  static PostgresTable beside(PostgresDatabase destination, Setup setup) {
    return new PostgresTable(setup, PostgresServer.shared(), destination);
  }

  /** Its time zone is not that of its log, nor UTC. */
  private static synchronized PostgresServer sourceServer() {
    if (sharedSource == null) {
      sharedSource =
          PostgresServer.startAnother("timezone = '" + ZONE + "'", "log_timezone = 'UTC'");
      sharedSource.createRole(READER);
    }
    return sharedSource;
  }

  private boolean hasOwnServer() {
    return setup.source() == Setup.Source.POSTGRESQL;
  }

  private PostgresDatabase postgres() {
    return (PostgresDatabase) database();
  }

  @Override
  String url() {
    return (hasOwnServer() ? postgres().urlAs(READER, server.password()) : postgres().url())
        + "?schema=shop";
  }

  @Override
  Session connect(String name) {
    Session session = super.connect(name);
    session.execute("set search_path = shop");
    if (hasOwnServer()) {
      session.execute("set time zone '" + ZONE + "'");
    }
    return session;
  }

  @Override
  void create(Session session) {
    int cache = Event.CACHED_SEQUENCE.isPossible(setup, setup.options()) ? 20 : 1;
    String partition =
        "create table %s%s partition of %1$s for values with (modulus 2, remainder %2$s)";
    session.execute(
        "create schema shop",
        "create sequence ids cache " + cache,
        "create sequence stamps cache " + cache,
        "create table %s (%s) partition by hash (id)".formatted(NAME, definition()),
        partition.formatted(NAME, 0),
        partition.formatted(NAME, 1),
        "create view %s as select * from %s".formatted(VIEW, NAME));
    if (hasOwnServer()) {
      // Row security applies to a view's owner, and never to a superuser.
      session.execute(
          "alter view %s owner to %s".formatted(VIEW, READER),
          "grant usage on schema shop to " + READER,
          "grant select on all tables in schema shop to " + READER,
          "alter default privileges grant select on tables to " + READER,
          "create policy some_rows on %s using (id %% 3 <> 0)".formatted(NAME));
    }
  }

  @Override
  String stampType() {
    return switch (setup.cursor()) {
      case TIME -> "timestamptz";
      case LOCAL_TIME -> "timestamp";
      default -> super.stampType();
    };
  }

  @Override
  List<Row> rows(String table) {
    return super.rows("shop." + table);
  }

  @Override
  String nextId() {
    return "nextval('ids')";
  }

  /** {@code now()} is the time when the transaction began. */
  @Override
  String nextStamp() {
    return switch (setup.cursor()) {
      case ID, COUNTER -> "nextval('stamps')";
      case EPOCH -> super.nextStamp();
      case TIME, LOCAL_TIME -> "now()";
    };
  }

  @Override
  List<String> oddStamps() {
    return setup.cursor().isTime()
        ? List.of("now() + interval '2 minutes'", "now() + interval '5 hours'", "'2100-01-01'")
        : super.oddStamps();
  }

  @Override
  List<String> reload() {
    return List.of(
        "create temporary table kept on commit drop as select * from " + NAME + "0",
        "truncate " + NAME + "0",
        "insert into " + NAME + " select * from kept");
  }

  /** A volatile default rewrites the table, as a new type does, but a view does not forbid it. */
  @Override
  List<String> rewrite() {
    return List.of(
        "alter table " + NAME + " add column passing float default random()",
        "alter table " + NAME + " drop column passing");
  }

  @Override
  String lockWaits() {
    return "select 1 from pg_locks where not granted";
  }

  /** Lets row security hide a third of the rows from Lockstep, or none. */
  void hideRows(boolean hide) {
    database()
        .execute(
            "alter table shop.%s %s row level security"
                .formatted(NAME, hide ? "enable" : "disable"));
  }

  /** The table on a paused standby, which the caller closes. */
  PostgresTable startStandby() {
    return on(unchecked(server::startPausedStandby));
  }

  /** The table on a server that starts from a backup, for {@link #moveTo}. */
  PostgresTable startBackup() {
    return on(unchecked(server::startBackup));
  }

  private PostgresTable on(PostgresServer copy) {
    return new PostgresTable(setup, copy, postgres().on(copy));
  }

  /** Makes a standby accept writes, on a new timeline. */
  void promote() {
    database().execute("select pg_promote()");
  }

  @Override
  void moveTo(SourceTable copy) {
    super.moveTo(copy);
    server = ((PostgresTable) copy).server;
  }

  @Override
  void discard() {
    if (hasOwnServer() && !server.equals(sourceServer())) {
      server.stopAndRemove();
    } else {
      super.discard();
    }
  }
}
