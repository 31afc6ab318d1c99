package dev.lockstep.testing.world;

import static dev.lockstep.testing.world.SourceTable.NAME;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The program that writes the source table, by a seed and in three sessions. Not thread-safe. */
final class Application implements AutoCloseable {
  static final List<String> NOTES = List.of("a", "b", "c");

  private static final int FIRST_ROWS = 9;
  private static final int FEWEST_ROWS = 7;

  private final SourceTable table;
  private final Random random;
  private final Consumer<String> story;
  private final List<Session> sessions = new ArrayList<>();
  private long writes;
  private boolean edits = true;

  Application(SourceTable table, Random random, Consumer<String> story) {
    this.table = table;
    this.random = random;
    this.story = story;
    connect();
  }

  /** Connects to the server that has the table now. */
  void connect() {
    Stream.of("A", "B", "C").map(table::connect).forEach(sessions::add);
  }

  void createTables() {
    Session session = sessions.get(0);
    table.create(session);
    for (int row = 0; row < FIRST_ROWS; row++) {
      session.execute(insertion(table.nextId(), table.nextStamp()));
    }
    session.execute(
        "create table %s (%s)".formatted(SourceTable.OTHER, table.definition()),
        "insert into %s select id, shop, 0, note, stamp from %s where id > 3"
            .formatted(SourceTable.OTHER, NAME));
  }

  /** Whether it updates rows from now on, besides inserting and deleting them. */
  void allowEdits(boolean allow) {
    edits = allow;
  }

  /** Commits a few changes, of which the last is an insert. */
  void write() {
    Session session = idleSession();
    for (int change = random.nextInt(4); change > 0; change--) {
      commit(session, () -> change(session));
    }
    commit(session, () -> insert(session));
  }

  /** Commits an update that moves the cursor, unless that is the id. */
  void edit() {
    Session session = idleSession();
    commit(session, () -> update(session));
  }

  /** Commits a row whose cursor is far ahead of the others, or NULL. */
  void writeOddCursor() {
    Session session = idleSession();
    String stamp = random.nextInt(6) == 0 ? "null" : Dice.pickFrom(random, table.oddStamps());
    commit(
        session,
        () -> {
          if (table.setup.cursor() == CursorKind.ID) {
            run(session, insertion(Long.toString(999_999 + writes), table.nextStamp()));
          } else if (edits && random.nextBoolean()) {
            update(session, stamp, "note");
          } else {
            run(session, insertion(table.nextId(), stamp));
          }
        });
  }

  /** Begins a transaction and leaves it open, if that leaves a session for other writes. */
  void openTransaction() {
    if (idleSessions().size() > 1) {
      Session session = idleSession();
      session.begin();
      story.accept(session + ": begin");
      // One that has not written yet has no transaction id, although its now() is fixed.
      for (int change = random.nextInt(3); change > 0; change--) {
        change(session);
      }
    }
  }

  /** Ends each open transaction with a chance of one in so many, perhaps after one more write. */
  void endTransactions(int oneIn) {
    for (Session session : sessions) {
      if (session.inTransaction() && random.nextInt(oneIn) == 0) {
        if (random.nextBoolean()) {
          insert(session);
        }
        String how = random.nextInt(8) == 0 ? "rollback" : "commit";
        session.end(how);
        story.accept(session + ": " + how);
      }
    }
  }

  private void commit(Session session, Runnable change) {
    session.begin();
    change.run();
    session.end("commit");
  }

  private void change(Session session) {
    int choice = random.nextInt(8);
    if (choice < 2 && unlockedRows().size() > FEWEST_ROWS) {
      run(session, "delete from %s where id = %s".formatted(NAME, lockRow(session)));
    } else if (choice == 2 && edits) {
      run(
          session,
          "update %s set amount = %s where id = %s".formatted(NAME, ++writes, lockRow(session)));
    } else if (choice < 6 && edits) {
      update(session);
    } else {
      insert(session);
    }
  }

  private void insert(Session session) {
    run(session, insertion(table.nextId(), table.nextStamp()));
  }

  private String insertion(String id, String stamp) {
    return "insert into %s values (%s, 1, %s, '%s', %s)"
        .formatted(NAME, id, ++writes, Dice.pickFrom(random, NOTES), stamp);
  }

  /** A new note can move the row into or out of {@code where}, so it needs a new cursor. */
  private void update(Session session) {
    boolean movesCursor = table.setup.cursor() != CursorKind.ID;
    update(
        session,
        table.nextStamp(),
        movesCursor ? "'" + Dice.pickFrom(random, NOTES) + "'" : "note");
  }

  private void update(Session session, String stamp, String note) {
    run(
        session,
        "update %s set amount = %s, note = %s, stamp = %s where id = %s"
            .formatted(NAME, ++writes, note, stamp, lockRow(session)));
  }

  private long lockRow(Session session) {
    long id = Dice.pickFrom(random, unlockedRows()).id();
    session.lock(id);
    return id;
  }

  private List<Row> unlockedRows() {
    return table.rows(NAME).stream()
        .filter(row -> sessions.stream().noneMatch(session -> session.hasLocked(row.id())))
        .toList();
  }

  private void run(Session session, String sql) {
    story.accept(session + ": " + sql);
    session.execute(sql);
  }

  private Session idleSession() {
    return Dice.pickFrom(random, idleSessions());
  }

  private List<Session> idleSessions() {
    return sessions.stream().filter(session -> !session.inTransaction()).toList();
  }

  @Override
  public void close() {
    sessions.forEach(Session::close);
    sessions.clear();
  }
}
