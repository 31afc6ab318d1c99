package dev.lockstep.sql.duckdb;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Reading;
import dev.lockstep.connector.Row;
import dev.lockstep.connector.Rows;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.Message;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One DuckDB session. Not thread-safe. */
public final class DuckDbEngine extends JdbcEngine {
  /** The type TIME, alone or inside a list, a struct or a map. */
  private static final Pattern HAS_TIME = Pattern.compile("\\bTIME(?=$|[\\[,)])");

  private static final AtomicLong SESSIONS = new AtomicLong();

  private final DuckDbDatabase database;
  private final List<Runnable> releases = new ArrayList<>();
  private final List<Consumer<DuckDbEngine>> diagnoses = new CopyOnWriteArrayList<>();
  private Dialect dialect = DuckDbDialect.INSTANCE;
  private @Nullable String sharedScratch;
  private @Nullable String catalog;
  private boolean bypassesLog;

  DuckDbEngine(DuckDbDatabase database, Connection connection) {
    super(connection);
    this.database = database;
  }

  /** Loads the native library, and the classes that every session needs. */
  public static void loadDriver() {
    DuckDbDatabase.loadDriver();
  }

  /** A session of the run's own empty database, for reading files. */
  public static DuckDbEngine inMemory(Connectors run) {
    return run.shared("duckdb", DuckDbDatabase.class, () -> DuckDbDatabase.inMemory(run.memory()))
        .connect();
  }

  /**
   * The same, for rows that are bound for files which lack some of DuckDB's types. Its scratch
   * tables can be read by its {@link #sibling}s.
   *
   * @param storable gives the spelling of the type that stands in for another
   */
  public static DuckDbEngine inMemory(Connectors run, UnaryOperator<String> storable) {
    DuckDbEngine engine = inMemory(run);
    engine.dialect = new DuckDbDialect(type -> engine.type(storable.apply(type.spelling())));
    engine.sharedScratch = "_lockstep_scratch_" + SESSIONS.incrementAndGet();
    engine.handOver(() -> engine.execute("CREATE SCHEMA " + engine.sharedScratch));
    return engine;
  }

  /** Another session of the same database. Unlike the rest, this may be called from any thread. */
  public DuckDbEngine sibling() {
    DuckDbEngine sibling = database.connect();
    sibling.diagnoses.addAll(diagnoses);
    return sibling;
  }

  /** How many threads the memory budget allows. */
  public long threads() {
    return database.memory().threads();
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

  /** Makes room for building and committing an index of this size. */
  void prepareForIndex(long bytes) {
    database.memory().reserve(this, bytes);

    // DuckDB leaves a new index out of a commit's size, and copies it in memory to log it.
    if (bytes >= WriteAheadLog.LARGE) {
      bypassesLog = true;
      WriteAheadLog.bypassForAllCommits(this);
    }
  }

  void onClose(Runnable release) {
    releases.add(release);
  }

  /** Has every session of the database bring these files when a statement names them. */
  public void fetchWith(FetchedFiles files) {
    database.fetchWith(files);
  }

  /** Brings the fetched files that a statement names, and keeps them until the hold is closed. */
  public FetchedFiles.Hold holdFor(String statement) {
    return database.files().holdFor(statement);
  }

  /** Later statements read a view's files without naming them. */
  @Override
  public long execute(String sql) {
    if (sql.startsWith("CREATE OR REPLACE TEMPORARY VIEW ")) {
      onClose(holdFor(sql)::close);
    }
    database.protectLog();
    FetchedFiles.Hold files = holdFor(sql);
    try (files) {
      return super.execute(sql);
    }
  }

  @Override
  public List<Row> query(String sql) {
    FetchedFiles.Hold files = holdFor(sql);
    try (files) {
      return super.query(sql);
    }
  }

  /** The columns of anything that can follow FROM. */
  public List<Column> describe(String relation) {
    return query("DESCRIBE SELECT * FROM " + relation + " AS source").stream()
        .map(row -> new Column(row.text(0), DuckDbDialect.INSTANCE.parse(row.text(1))))
        .toList();
  }

  /** The type of a spelling. DuckDB has its own way of quoting the names in a struct. */
  public ColumnType type(String spelling) {
    return spelling.contains("STRUCT(")
        ? describe("(SELECT CAST(NULL AS " + spelling + "))").get(0).type()
        : DuckDbDialect.INSTANCE.parse(spelling);
  }

  /**
   * Makes a thread-safe Java function callable from SQL, and returns its name there.
   *
   * @param meaning the same for all functions that give the same results
   */
  public String function(String meaning, Function<String, String> function) {
    return call(() -> database.functions().name(meaning, function));
  }

  @Override
  public Dialect dialect() {
    return dialect;
  }

  /**
   * SQL that stops its statement with a refusal.
   *
   * @param message SQL for the whole message, which must hold no value of a row
   */
  public static String refusal(String message) {
    return "error('" + DuckDbFailures.REFUSAL_MARK + "' || " + message + ")";
  }

  /** Whether a failure may come from decoding a file. DuckDB seldom says which file. */
  public static boolean mayBeOfFile(SQLException failure) {
    return DuckDbFailures.mayBeOfFile(failure);
  }

  /** After such a failure, gives a fresh session to a search that throws a better one if it can. */
  public void diagnoseWith(Consumer<DuckDbEngine> search) {
    diagnoses.add(search);
  }

  @Override
  public LockstepException translate(SQLException failure) {
    if (!diagnoses.isEmpty() && mayBeOfFile(failure)) {
      try (DuckDbEngine session = database.connect()) {
        diagnoses.forEach(search -> search.accept(session));
      } catch (LockstepException found) {
        // Any other kind is the search's own failure.
        if (found.kind() == LockstepException.Kind.REFUSED) {
          return found;
        }
      }
    }
    if (DuckDbFailures.isOutOfMemory(failure) && database.makesRoomToRetry()) {
      return Failures.of(
          LockstepException.Kind.TRANSIENT,
          database,
          Failures.harmless("DuckDB needs more memory for work that it cannot spill"),
          "The default budget doubles with each attempt; --memory sets a fixed one.",
          failure);
    }
    LockstepException worded = DuckDbFailures.translate(database, failure);
    return new LockstepException(
        worded.kind(), Message.of(worded).map(database.files()::withOrigins).toString(), failure);
  }

  @Override
  protected String scratchSchema() {
    return requireNonNullElse(sharedScratch, "temp.main");
  }

  @Override
  protected String createScratch(String name) {
    return sharedScratch == null
        ? super.createScratch(name)
        : "CREATE TABLE " + sharedScratch + "." + name;
  }

  @Override
  public String holdsOrFails(UnaryOperator<String> condition, String value, ColumnType type) {
    return "coalesce(TRY((" + condition.apply(value) + ") IS TRUE), true)";
  }

  /**
   * A time of Parquet or Iceberg lies within a day. Arrow reads 24:00:00 as midnight, in silence.
   */
  @Override
  public Optional<String> isUnstorable(String value, ColumnType type) {
    if (sharedScratch == null || !HAS_TIME.matcher(type.spelling()).find()) {
      return Optional.empty();
    }
    return Optional.of(
        type.kind() == Kind.TIME
            ? "(" + value + " = TIME '24:00:00')"
            : "contains(" + dialect.asText(value) + ", '24:00:00')");
  }

  @Override
  public Rows read(Reading reading, List<ColumnType> as) {
    return call(() -> new ChunkRows(this, connection, reading, as));
  }

  @Override
  protected long loadForeign(String table, List<Column> into, Reading reading) {
    return consume(into, reading, rows -> "INSERT INTO " + table + " " + rows);
  }

  /**
   * Runs a statement over a reading of any engine, and returns how many rows it wrote.
   *
   * @param statement is given a query with the names and types of {@code into}
   */
  public long consume(List<Column> into, Reading reading, UnaryOperator<String> statement) {

    if (equals(reading.engine())) {
      return execute(statement.apply(reading.as(into, dialect)));
    }
    List<ColumnType> fed =
        reading.columns().stream()
            .map(column -> DuckDbDialect.INSTANCE.landing(column.type()))
            .toList();
    try (Rows rows = reading.rows(fed, dialect)) {
      return new RowFeed(rows, fed)
          .run(
              this,
              query ->
                  statement.apply(
                      new Reading(this, query, into, reading.progress()).as(into, dialect)));
    }
  }

  @Override
  public void close() {
    try {
      if (sharedScratch != null) {
        execute("DROP SCHEMA " + sharedScratch + " CASCADE");
      }
      if (bypassesLog) {
        WriteAheadLog.bypassForLargeCommits(this);
      }
    } catch (LockstepException ignored) {
      // Both go with the database, when the run ends.
    }
    super.close();
    releases.forEach(Runnable::run);
  }
}
