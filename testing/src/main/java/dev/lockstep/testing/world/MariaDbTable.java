package dev.lockstep.testing.world;

import dev.lockstep.testing.MariaDbDatabase;
import java.util.List;

/** The source table in MariaDB. It is read by a user who may only select. */
final class MariaDbTable extends ServerTable {
  private final MariaDbDatabase database;
  private final String reader;

  MariaDbTable(Setup setup, MariaDbDatabase database) {
    super(setup, database);
    this.database = database;
    this.reader = database.name() + "_reader";
    database.executeOwn(
        "create user %s identified by '%1$s'".formatted(reader),
        "grant select on %s.* to %s".formatted(database.name(), reader));
  }

  @Override
  String url() {
    return database.url(reader, reader, database.port());
  }

  @Override
  Session connect(String name) {
    Session session = super.connect(name);
    session.execute("set time_zone = default");
    return session;
  }

  @Override
  String stampType() {
    return switch (setup.cursor()) {
      case TIME -> "timestamp(6) null";
      case LOCAL_TIME -> "datetime(6)";
      default -> super.stampType();
    };
  }

  @Override
  String nextStamp() {
    return setup.cursor().isTime() ? "now(6)" : super.nextStamp();
  }

  @Override
  List<String> oddStamps() {
    return setup.cursor().isTime()
        ? List.of("now(6) + interval 2 minute", "now(6) + interval 2 hour", "'2037-01-01'")
        : super.oddStamps();
  }

  /** TRUNCATE commits by itself here, so a reload that readers never see half done is a swap. */
  @Override
  List<String> reload() {
    return List.of(
        "create table reloaded like " + NAME,
        "insert into reloaded select * from " + NAME,
        "rename table %s to replaced, reloaded to %1$s".formatted(NAME),
        "drop table replaced");
  }

  @Override
  List<String> rewrite() {
    return List.of("alter table " + NAME + " force, algorithm = copy");
  }

  @Override
  String lockWaits() {
    return "select 1 from information_schema.processlist where state like 'Waiting for table%'";
  }
}
