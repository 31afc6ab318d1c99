package dev.lockstep.warehouse.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.FailurePoints;
import dev.lockstep.engine.Both;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.engine.TableChange;
import dev.lockstep.sql.JdbcSession;
import dev.lockstep.sql.base.ScratchNames;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.warehouse.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Runs statements on a ClickHouse server. Only those that name a scratch table go to a session of
 * the server, which holds these as temporary tables and runs one statement at a time.
 */
final class ClickHouseSession implements Session {
  static final String NEEDED_VERSION = "Lockstep needs ClickHouse 26.7 or later.";

  private static final int OLDEST_VERSION = 2607;
  private static final String SCRATCH = ScratchNames.PREFIX;
  private static final String TEMPORARY_ENGINE = " ENGINE = MergeTree ORDER BY tuple()";
  private static final byte[] NO_ROWS = {};

  /** These run in the server's zone, in which a table's partitions and defaults are computed. */
  private static final Pattern CHANGES_USERS_TABLE =
      Pattern.compile(
          "ALTER |ATTACH |DELETE |(CREATE TABLE|INSERT INTO) \"(?:[^\"\\\\]|\\\\.)*+\"\\.\""
              + CommitTables.Role.COPY.prefix());

  /** By default, a server refuses to drop more than 50 GB, such as a table that was swapped out. */
  private static final Pattern DROPS_OWN_DATA =
      Pattern.compile("DROP TABLE .*\"\\.\"_lockstep_|ALTER TABLE .*\" DROP PART '");

  private final ClickHouseAddress address;
  private final HttpTransport http;
  private final Transport transport;
  private final Map<String, String> parameters = new TreeMap<>();
  private final String id = UUID.randomUUID().toString();
  private boolean hasSession;

  private ClickHouseSession(ClickHouseAddress address) {
    this.address = address;
    this.http = new HttpTransport(address);
    this.transport = FailurePoints.<Transport>watched(http, getClass());
  }

  static ClickHouseSession open(ClickHouseAddress address) {
    ClickHouseSession session = new ClickHouseSession(address);
    Row server =
        session
            .query(
                "SELECT version(), count() FROM system.databases WHERE name = "
                    + session.dialect().literal(address.database()))
            .get(0);
    String[] version = server.text(0).split("\\.", -1);
    if (Integer.parseInt(version[0]) * 100 + Integer.parseInt(version[1]) < OLDEST_VERSION) {
      throw Errors.refused("%s has version %s. %s", address, server.text(0), NEEDED_VERSION);
    }
    if (server.number(1) > 0) {
      session.found(address.database());
    }
    return session;
  }

  /** Returns the quoted names of the scratch tables that some SQL reads. */
  static List<String> scratchTablesIn(String sql) {
    return Pattern.compile('"' + SCRATCH + "\\w+\"")
        .matcher(sql)
        .results()
        .map(MatchResult::group)
        .distinct()
        .toList();
  }

  ClickHouseAddress address() {
    return address;
  }

  /** Says that a database exists. A request may name the URL's own only from then on. */
  void found(String database) {
    if (database.equals(address.database())) {
      parameters.put("database", database);
    }
  }

  @Override
  public ClickHouseDialect dialect() {
    return ClickHouseDialect.INSTANCE;
  }

  private Transport.Reply send(String sql, byte[] rows, String format) throws IOException {
    Map<String, String> all = new TreeMap<>(parameters);
    all.put("default_format", format);
    all.put("session_timezone", CHANGES_USERS_TABLE.matcher(sql).lookingAt() ? "" : "UTC");
    if (DROPS_OWN_DATA.matcher(sql).lookingAt()) {
      all.put("max_table_size_to_drop", "0");
      all.put("max_partition_size_to_drop", "0");
    }
    if (sql.contains(SCRATCH)) {
      all.put("session_id", id);
      // An hour is the most that a server allows by default.
      all.put("session_timeout", "3600");
      all.put("session_check", hasSession ? "1" : "0");
      hasSession = true;
    }
    return transport.send(sql, rows, all);
  }

  LockstepException translate(IOException failure) {
    return ServerError.translate(address, failure);
  }

  @Override
  public List<Row> query(String sql) {
    try {
      Transport.Reply reply = send(sql, NO_ROWS, "TabSeparated");
      try (InputStream body = reply.body()) {
        List<Row> rows = TabSeparated.rows(new String(body.readAllBytes(), UTF_8));
        reply.requireComplete(rows.size());
        return rows;
      }
    } catch (IOException e) {
      throw translate(e);
    }
  }

  List<String> texts(String sql) {
    return Sql.each(query(sql), row -> row.text(0));
  }

  @Override
  public long execute(String sql) {
    return execute(sql, NO_ROWS);
  }

  private long execute(String sql, byte[] rows) {
    try {
      Transport.Reply reply = send(sql, rows, "TabSeparated");
      try (InputStream body = reply.body()) {
        body.transferTo(OutputStream.nullOutputStream());
      }
      return reply.writtenRows();
    } catch (IOException e) {
      throw translate(e);
    }
  }

  @Override
  public Rows read(ReadRequest request, List<ColumnType> as) {
    String sql = RowBinaryRows.query(request);
    try {
      Transport.Reply reply = send(sql, NO_ROWS, "RowBinary");
      return new RowBinaryRows(
          sql.contains(SCRATCH)
              ? new Transport.Reply(spooled(reply.body()), 0, reply.resultRows())
              : reply,
          request,
          as,
          this::translate);
    } catch (IOException e) {
      throw translate(e);
    }
  }

  /** The reader may upload these rows again, for which the server's session must be free. */
  private static InputStream spooled(InputStream body) throws IOException {
    try (body) {
      FileChannel file =
          FileChannel.open(
              Files.createTempFile("lockstep-", ".rows"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              DELETE_ON_CLOSE);
      try {
        body.transferTo(Channels.newOutputStream(file));
        return Channels.newInputStream(file.position(0));
      } catch (IOException e) {
        file.close();
        throw e;
      }
    }
  }

  @Override
  public long upload(String relation, List<Column> into, Rows rows) {
    List<ColumnType> types = JdbcSession.types(into);
    if (types.stream().allMatch(RowBinaryWriter::canWrite)) {
      return insert(relation, types, rows);
    }
    // A type such as an array, from another ClickHouse, travels in a plainer one.
    List<Column> plain =
        into.stream()
            .map(column -> column.withType(RowBinaryWriter.carrier(column.type())))
            .toList();
    String detour = SCRATCH + "upload";
    createTemporary(detour, plain);
    insert(detour, JdbcSession.types(plain), rows);
    return execute(
        "INSERT INTO %s SELECT %s FROM %s"
            .formatted(
                relation,
                Sql.list(
                    into, column -> dialect().fromCarrier(dialect().quote(column), column.type())),
                detour));
  }

  /**
   * Each request has its rows at hand, because the server does not wait long for a slow source. The
   * next one's are read meanwhile.
   */
  private long insert(String relation, List<ColumnType> types, Rows rows) {
    String sql = "INSERT INTO " + relation + " FORMAT RowBinary";
    RowBinaryWriter writer = new RowBinaryWriter(rows, types);
    long stored = 0;
    byte[] batch = writer.nextBatch();
    while (!writer.hasEnded()) {
      byte[] full = batch;
      Both<Long, byte[]> step =
          Both.run("lockstep-upload", () -> execute(sql, full), writer::nextBatch);
      stored += step.first();
      batch = step.second();
    }
    return batch.length == 0 ? stored : stored + execute(sql, batch);
  }

  /** Returns the columns of a query in parentheses. */
  List<Column> describe(String query) {
    return query("DESCRIBE " + query).stream()
        .map(row -> new Column(row.text(0), ClickHouseTypes.parse(row.text(1))))
        .toList();
  }

  void createTemporary(String relation, List<Column> columns) {
    execute(
        "CREATE OR REPLACE TEMPORARY TABLE %s (%s)%s"
            .formatted(relation, Sql.list(columns, dialect()::definition), TEMPORARY_ENGINE));
  }

  /** Builds the table anew for an update or a delete, since a mutation sees no temporary table. */
  @Override
  public void change(TableChange change) {
    String replace =
        "CREATE OR REPLACE TEMPORARY TABLE " + change.table() + TEMPORARY_ENGINE + " AS SELECT * ";
    if (change instanceof TableChange.Update update) {
      execute(
          replace
              + "REPLACE (if(%1$s, %2$s, %3$s) AS %3$s) FROM %4$s AS target"
                  .formatted(update.condition(), update.value(), update.column(), update.table()));
    } else if (change instanceof TableChange.Delete delete) {
      execute(
          replace
              + "FROM %s AS source WHERE NOT ifNull(%s, 0)"
                  .formatted(delete.table(), delete.condition()));
    } else {
      execute(change.statement(dialect()));
    }
  }

  @Override
  public void cancel() {
    http.cancel();
  }

  @Override
  public void close() {
    if (hasSession) {
      hasSession = false;
      try {
        transport
            .send("SELECT 1", NO_ROWS, Map.of("session_id", id, "close_session", "1"))
            .body()
            .close();
      } catch (IOException ignored) {
        // The server ends the session after its timeout.
      }
    }
  }
}
