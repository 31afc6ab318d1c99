package dev.lockstep.sql.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Consumer;
import org.mariadb.jdbc.client.Completion;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.client.ReadableByteBuf;
import org.mariadb.jdbc.client.socket.Reader;
import org.mariadb.jdbc.client.socket.Writer;
import org.mariadb.jdbc.client.util.ClosableLock;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.message.ClientMessage;

/**
 * The command that makes a server send its binary log, from an offset up to the present end. It
 * uses a connection of its own, because the server hangs up afterwards.
 */
final class BinlogDump implements ClientMessage {
  /** Reads as many events as it wants. */
  interface Receiver {
    void receive(InputStream events) throws IOException;
  }

  /** The server cannot send from that offset, for example because the file was purged. */
  private static final int LOG_UNREADABLE = 1236;

  private static final int COM_BINLOG_DUMP = 0x12;
  private static final int STOP_AT_END = 1;
  private static final int MARIADB_SEND_ANNOTATIONS = 2;

  /** A server disconnects an earlier reader that has the same id, unless the id is 0. */
  private static final int NO_SERVER_ID = 0;

  /** Declares that checksums and MariaDB's GTID events are understood. */
  private static final String SETTINGS =
      "SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE',"
          + " @mariadb_slave_capability = 4, net_write_timeout = 28800";

  private final boolean mariadb;
  private final String file;
  private final long offset;
  private final Receiver receiver;

  private BinlogDump(boolean mariadb, String file, long offset, Receiver receiver) {
    this.mariadb = mariadb;
    this.file = file;
    this.offset = offset;
    this.receiver = receiver;
  }

  /** Returns false if the server no longer has that part of the log. */
  static boolean run(BinlogServer server, String file, long offset, Receiver receiver) {
    // The command has only 32 bits for the offset.
    long start = offset >> 32 == 0 ? offset : LogOffset.FIRST_EVENT;
    try (Connection connection = server.login().call()) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(SETTINGS);
      }
      connection
          .unwrap(org.mariadb.jdbc.Connection.class)
          .getClient()
          .execute(new BinlogDump(server.mariadb(), file, start, receiver), false);
      return true;
    } catch (SQLException e) {
      if (e.getErrorCode() == LOG_UNREADABLE) {
        return false;
      }
      throw server.engine().translate(e);
    }
  }

  @Override
  public int encode(Writer writer, Context context) throws IOException {
    writer.initPacket();
    writer.writeByte(COM_BINLOG_DUMP);
    writer.writeInt((int) offset);
    writer.writeShort((short) (STOP_AT_END | (mariadb ? MARIADB_SEND_ANNOTATIONS : 0)));
    writer.writeInt(NO_SERVER_ID);
    writer.writeBytes(file.getBytes(UTF_8));
    writer.flush();
    return 1;
  }

  @Override
  public Completion readPacket(
      org.mariadb.jdbc.Statement statement,
      int fetchSize,
      long maxRows,
      int concurrency,
      int resultType,
      boolean closeOnCompletion,
      Reader reader,
      Writer writer,
      Context context,
      ExceptionFactory exceptions,
      ClosableLock lock,
      boolean trace,
      ClientMessage message,
      Consumer<String> redirect)
      throws IOException, SQLException {
    try {
      receiver.receive(new Packets(reader));
      return new Completion() {};
    } catch (Failure e) {
      if (e.getCause() instanceof SQLException sent) {
        throw sent;
      }
      throw new IOException(e.getCause());
    }
  }

  /**
   * Carries a failure of the connection past the code that decodes events, which must not take it
   * for a damaged event.
   */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure(Exception cause) {
      super(cause);
    }
  }

  /** The events without the packets around them. An event of over 16 MB spans several packets. */
  private static final class Packets extends InputStream {
    private static final int FULL_PACKET = 0xffffff;
    private static final int END = 0xfe;
    private static final int ERROR = 0xff;

    private final Reader reader;
    private ReadableByteBuf packet = new ReadableByteBuf(new byte[0]);
    private boolean continues;
    private boolean ended;

    Packets(Reader reader) {
      this.reader = reader;
    }

    /** Returns how many bytes can be had from the current packet; 0 only at the end. */
    private int fill() {
      while (!ended && packet.readableBytes() == 0) {
        try {
          packet = reader.readReusablePacket(false);
        } catch (IOException e) {
          throw new Failure(e);
        }
        boolean startsEvent = !continues;
        continues = packet.readableBytes() == FULL_PACKET;
        int status = startsEvent ? packet.readUnsignedByte() : 0;
        if (status == ERROR) {
          int number = packet.readUnsignedShort();
          String state = packet.readAscii(6).substring(1);
          throw new Failure(new SQLException(packet.readStringEof(), state, number));
        }
        ended = status == END;
      }
      return ended ? 0 : packet.readableBytes();
    }

    @Override
    public int read() {
      return fill() == 0 ? -1 : packet.readUnsignedByte();
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      if (length == 0) {
        return 0;
      }
      int read = Math.min(length, fill());
      System.arraycopy(packet.buf(), packet.pos(), into, offset, read);
      packet.skip(read);
      return read == 0 ? -1 : read;
    }

    @Override
    public long skip(long length) {
      int skipped = (int) Math.min(length, fill());
      packet.skip(skipped);
      return skipped;
    }
  }
}
