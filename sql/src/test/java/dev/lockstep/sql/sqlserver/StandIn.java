package dev.lockstep.sql.sqlserver;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Stands in for SQL Server on loopback: Microsoft's driver speaks its protocol to it, {@link
 * Grammar} judges each query of Lockstep's, and {@link H2Database} answers. Thread-safe.
 */
final class StandIn implements AutoCloseable {
  static final String PASSWORD = "p@ss;w/rd";

  /** The SQLSTATE of a failure that has one of SQL Server's numbers. */
  static final String OWN_STATE = "S0001";

  private static final int BATCH = 1;
  private static final int ATTENTION = 6;
  private static final int LOGIN = 16;

  /** What befalls the second row of a read. */
  interface Mishap {
    /** Says whether the row is sent all the same. */
    boolean strike(Socket client) throws IOException, SQLException;
  }

  static final Mishap MISSED_ROW = client -> false;
  static final Mishap LOST_CONNECTION =
      client -> {
        client.close();
        return true;
      };

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final H2Database database = new H2Database();
  private final List<String> statements = new CopyOnWriteArrayList<>();
  private final Queue<Mishap> mishaps = new ConcurrentLinkedQueue<>();
  private final AtomicInteger cancellations = new AtomicInteger();

  private volatile int version = 16;
  private volatile boolean readsDayFirst;

  StandIn() throws IOException, SQLException {
    start(
        () -> {
          while (true) {
            Socket client = listener.accept();
            start(() -> serve(client));
          }
        });
  }

  private static void start(Callable<Void> work) {
    Thread thread = new Thread(new FutureTask<>(work), "stand-in");
    thread.setDaemon(true);
    thread.start();
  }

  static Mishap error(int number) {
    return client -> {
      throw new SQLException("Error " + number + ".", OWN_STATE, number);
    };
  }

  String url() {
    return "sqlserver://reader:" + PASSWORD + "@" + server() + "/erp?encrypt=false";
  }

  String server() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  /** Each of the next reads of a table's rows meets one of these. */
  void expect(Mishap... next) {
    mishaps.addAll(List.of(next));
  }

  void claimVersion(int major) {
    version = major;
  }

  /** As a Spanish login does, in the one statement by which Lockstep asks. */
  void readDayFirst() {
    readsDayFirst = true;
  }

  /** What Lockstep has sent. */
  List<String> statements() {
    return statements;
  }

  int cancellations() {
    return cancellations.get();
  }

  private Void serve(Socket client) throws IOException, SQLException {
    try (client;
        Connection session = database.connect()) {
      client.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(client.getInputStream());
      boolean isLockstep = false;
      while (true) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        int type = receive(in, body);
        ByteBuffer request = ByteBuffer.wrap(body.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
        TdsMessage out = new TdsMessage(client.getOutputStream());
        switch (type) {
          case LOGIN -> {
            isLockstep = field(request, 48).equals("lockstep");
            login(request, out);
          }
          case BATCH ->
              answer(
                  request.position(request.getInt(0)).asCharBuffer().toString(),
                  isLockstep,
                  session,
                  client,
                  out);
          case ATTENTION -> {
            cancellations.incrementAndGet();
            out.done(0x20, 0);
          }
          // The pre-login: version 16, and no encryption.
          default -> out.octets(0, 0, 11, 0, 6, 1, 0, 17, 0, 1, 0xFF, 16, 0, 0, 0, 0, 0, 2).send(1);
        }
      }
    }
  }

  private static int receive(DataInputStream in, ByteArrayOutputStream body) throws IOException {
    while (true) {
      int type = in.readUnsignedByte();
      boolean last = (in.readUnsignedByte() & 1) != 0;
      int length = in.readUnsignedShort();
      in.skipNBytes(4);
      body.write(in.readNBytes(length - TdsMessage.HEADER));
      if (last) {
        return type;
      }
    }
  }

  private static String field(ByteBuffer login, int at) {
    return StandardCharsets.UTF_16LE
        .decode(login.slice(login.getShort(at), 2 * login.getShort(at + 2)))
        .toString();
  }

  private void login(ByteBuffer login, TdsMessage out) throws IOException {
    for (int i = 0; i < 2 * login.getShort(46); i++) {
      int scrambled = (login.get(login.getShort(44) + i) & 0xFF) ^ 0xA5;
      login.put(login.getShort(44) + i, (byte) (scrambled << 4 | scrambled >> 4));
    }
    if (!field(login, 44).equals(PASSWORD)) {
      out.error(18456, "Login failed for user '" + field(login, 40) + "'.");
      return;
    }
    out.octets(0xE3).number(8, 2).octets(7, 5).bytes(TdsMessage.COLLATION).octets(0);
    out.octets(0xAD).number(10, 2).octets(1, 0x74, 0, 0, 4, 0, version, 0, 0, 0);
    out.octets(0xE3)
        .number(11, 2)
        .octets(4)
        .text(Integer.toString(TdsMessage.PACKET_SIZE), 1)
        .octets(0);
    out.done(0, 0);
  }

  private void answer(
      String sql, boolean isLockstep, Connection session, Socket client, TdsMessage out)
      throws IOException {
    try (Statement statement = session.createStatement()) {
      statement.setEscapeProcessing(false);
      if (isLockstep) {
        statements.add(sql);
        if (!sql.strip().regionMatches(true, 0, "SET ", 0, 4)) {
          Grammar.check(sql);
        }
      }
      boolean asksMonth = sql.equals("SELECT MONTH(CAST('2026-03-01' AS datetime))");
      if (database.execute(statement, asksMonth ? "SELECT " + (readsDayFirst ? 1 : 3) : sql)) {
        send(
            statement.getResultSet(),
            sql.endsWith(" AS reading") ? mishaps.poll() : null,
            client,
            out);
      } else {
        out.done(0, 0);
      }
    } catch (SQLException e) {
      out.error(OWN_STATE.equals(e.getSQLState()) ? e.getErrorCode() : 50_000, e.getMessage());
    } catch (RuntimeException e) {
      out.error(50_000, e.toString());
    }
  }

  private static void send(ResultSet result, Mishap mishap, Socket client, TdsMessage out)
      throws IOException, SQLException {
    List<TdsColumn> columns = new ArrayList<>();
    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
      columns.add(TdsColumn.of(result.getMetaData(), i));
    }
    out.octets(0x81).number(columns.size(), 2);
    for (TdsColumn column : columns) {
      column.describe(out);
    }
    long rows = 0;
    while (result.next() && client.getInputStream().available() == 0) {
      if (++rows != 2 || mishap == null || mishap.strike(client)) {
        out.octets(0xD1);
        for (int i = 0; i < columns.size(); i++) {
          columns.get(i).write(result, i + 1, out);
        }
      }
    }
    out.done(0x10, rows);
  }

  @Override
  public void close() throws IOException, SQLException {
    listener.close();
    database.close();
  }
}
