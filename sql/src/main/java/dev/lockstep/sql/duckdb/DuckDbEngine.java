package dev.lockstep.sql.duckdb;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Reading;
import dev.lockstep.connector.Rows;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One DuckDB session. Not thread-safe. */
public final class DuckDbEngine extends JdbcEngine {
  private final DuckDbDatabase database;
  private final List<Runnable> releases = new ArrayList<>();
  private @Nullable String catalog;

  DuckDbEngine(DuckDbDatabase database, Connection connection) {
    super(connection);
    this.database = database;
  }

  /** A session of the run's own empty database, for reading files. */
  public static DuckDbEngine inMemory(Connectors run) {
    return run.shared("duckdb", DuckDbDatabase.class, () -> DuckDbDatabase.inMemory(run.memory()))
        .connect();
  }

  /** The zone and the calendar would otherwise follow the machine's. */
  DuckDbEngine inUtc() {
    execute("SET TimeZone = 'UTC'");
    execute("SET Calendar = 'gregorian'");
    return this;
  }

  DuckDbDatabase database() {
    return database;
  }

  /** The name by which SQL knows the database. */
  String catalog() {
    if (catalog == null) {
      catalog = texts("SELECT current_database()").get(0);
    }
    return catalog;
  }

  void onClose(Runnable release) {
    releases.add(release);
  }

  /** The columns of anything that can follow FROM. */
  public List<Column> describe(String relation) {
    return query("DESCRIBE SELECT * FROM " + relation + " AS source").stream()
        .map(row -> new Column(row.text(0), DuckDbDialect.INSTANCE.parse(row.text(1))))
        .toList();
  }

  @Override
  public Dialect dialect() {
    return DuckDbDialect.INSTANCE;
  }

  @Override
  public LockstepException translate(SQLException failure) {
    if (DuckDbFailures.isOutOfMemory(failure) && database.memory().grow()) {
      return Failures.of(
          LockstepException.Kind.TRANSIENT,
          database,
          "DuckDB needs more memory for work that it cannot spill",
          "The default budget doubles with each attempt; --memory sets a fixed one.",
          failure);
    }
    return DuckDbFailures.translate(database, failure);
  }

  @Override
  protected String scratchSchema() {
    return "temp.main";
  }

  @Override
  public Rows read(Reading reading, List<ColumnType> as) {
    return call(() -> new ChunkRows(this, connection, reading, as));
  }

  @Override
  protected long loadForeign(String table, List<Column> into, Reading reading) {
    try (Rows rows = reading.engine().read(reading, types(into))) {
      return new RowFeed(rows, types(into)).insert(this, table);
    }
  }

  @Override
  public void close() {
    super.close();
    releases.forEach(Runnable::run);
  }
}
