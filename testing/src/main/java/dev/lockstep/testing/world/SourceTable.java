package dev.lockstep.testing.world;

import dev.lockstep.testing.TestDatabase;
import java.util.List;

/**
 * The simulated source table, in the SQL that PostgreSQL, MariaDB and SQLite share. Not
 * thread-safe.
 */
class SourceTable implements AutoCloseable {
  static final String NAME = "items";
  static final String VIEW = "items_view";

  /** A table with the same columns and other rows. */
  static final String OTHER = "other_items";

  private static final long START_OF_EPOCH_CLOCK = 1_700_000_000;

  final Setup setup;
  private TestDatabase database;
  private Session observer;
  private long lastId;
  private long ticks;

  SourceTable(Setup setup, TestDatabase database) {
    this.setup = setup;
    this.database = database;
    this.observer = new Session("observer", database);
  }

  final TestDatabase database() {
    return database;
  }

  /** Gives up this server for one that has a copy of the table, and takes over closing that. */
  void moveTo(SourceTable copy) {
    close();
    database = copy.database;
    observer = copy.observer;
  }

  /** The endpoint that Lockstep reads. */
  String url() {
    return database().url();
  }

  Session connect(String name) {
    return new Session(name, database());
  }

  /** Creates the table without rows, and the view of it. */
  void create(Session session) {
    session.execute(
        "create table %s (%s)".formatted(NAME, definition()),
        "create index by_id on %s (id)".formatted(NAME),
        "create view %s as select * from %s".formatted(VIEW, NAME));
  }

  /** The column {@code shop} is the same in all rows, so that the table has a second key. */
  final String definition() {
    return "id bigint not null, shop integer not null, amount bigint, note varchar(9), stamp "
        + stampType()
        + (setup.keyed() ? ", primary key (id)" : "");
  }

  String stampType() {
    return "bigint";
  }

  /** The committed rows of a table, including those that row security hides. */
  List<Row> rows(String table) {
    return Row.parse(observer.rows("select " + Row.COLUMNS + " from " + table));
  }

  /** SQL for the id of a new row. */
  String nextId() {
    return Long.toString(++lastId);
  }

  /** SQL for the stamp of a row that is being written. */
  String nextStamp() {
    return Long.toString(++ticks + (setup.cursor() == CursorKind.EPOCH ? START_OF_EPOCH_CLOCK : 0));
  }

  /** SQL for stamps that are ahead of all others. */
  List<String> oddStamps() {
    return List.of(setup.cursor() == CursorKind.EPOCH ? "4102444800" : "999999", "9000000000000");
  }

  @Override
  public final void close() {
    observer.close();
    discard();
  }

  void discard() {
    database.close();
  }
}
