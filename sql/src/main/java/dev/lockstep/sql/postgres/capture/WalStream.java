package dev.lockstep.sql.postgres.capture;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.capture.ChangeLog;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;

/**
 * A replication connection, which streams one slot. It speaks the protocol over the driver's COPY
 * interface, because the driver's own stream hides the keepalive messages. Only those tell a reader
 * that waits that it has reached the end of the log. Not thread-safe.
 */
final class WalStream implements AutoCloseable {
  /** Keys arrive as text, which the source's ordinary session must read as the same values. */
  private static final String SETTINGS =
      "SET IntervalStyle = postgres; SET extra_float_digits = 3; SET bytea_output = hex; SET statement_timeout = 0; SET idle_session_timeout = 0";

  /** The server can be silent for long while it sorts a huge transaction. */
  private static final Duration SILENCE = Duration.ofMinutes(10);

  private static final Duration LONGEST_PAUSE = Duration.ofMillis(20);
  private static final String SLOT_IS_BUSY = "55006";
  private static final int PROGRESS_MESSAGES = 1 << 12;

  private final Connection connection;
  private String slot;
  private @Nullable CopyDual copy;
  private long received;
  private long confirmed;
  private boolean awaitsReply;

  WalStream(Server server, String slot) throws SQLException {
    this.connection = server.connectForReplication();
    this.slot = slot;
  }

  String slot() {
    return slot;
  }

  /** Switches to a temporary copy of the slot, which can be read while the slot itself is busy. */
  void copySlot() throws SQLException {
    String copied = "lockstep_copy_" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    execute("SELECT pg_copy_logical_replication_slot('%s', '%s', true)".formatted(slot, copied));
    slot = copied;
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  boolean isStarted() {
    return copy != null;
  }

  /** Starts at the slot's confirmed position. Returns false if another session has the slot. */
  boolean start(String publication) throws SQLException {
    execute(SETTINGS);
    if (connection.getNetworkTimeout() == 0) {
      connection.setNetworkTimeout(Runnable::run, (int) SILENCE.toMillis());
    }
    try {
      copy =
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyDual(
                  "START_REPLICATION SLOT \"%s\" LOGICAL 0/0 (proto_version '1', publication_names '%s')"
                      .formatted(slot, publication));
      return true;
    } catch (SQLException e) {
      if (!SLOT_IS_BUSY.equals(e.getSQLState())) {
        throw e;
      }
      return false;
    }
  }

  /** Tells the stream where the server has started it. */
  void startedAt(long lsn) {
    received = lsn;
    confirmed = lsn;
  }

  /** Every commit whose record starts before this LSN has been read. */
  long received() {
    return received;
  }

  /**
   * Reads until it has passed an LSN.
   *
   * @param isAtEnd asked when the server has sent nothing for a while. The flushed log can end
   *     within a record, and the server then never reaches that LSN.
   */
  void readTo(long lsn, KeyDecoder decoder, BooleanSupplier isAtEnd, ChangeLog.Listener listener)
      throws SQLException {
    CopyDual stream = requireNonNull(copy);
    long messages = 0;
    Duration pause = Duration.ZERO;
    while (received < lsn || decoder.isInTransaction()) {
      byte[] message = stream.readFromCopy(awaitsReply);
      if (message != null) {
        pause = accept(ByteBuffer.wrap(message), decoder) ? Duration.ZERO : pause;
        if (++messages % PROGRESS_MESSAGES == 0) {
          listener.progress(messages);
          // The server drops a reader that sends nothing for wal_sender_timeout.
          sendStatus(false);
        }
      } else if (!stream.isActive()) {
        throw new SQLException("The server ended the replication stream.", "08006");
      } else if (pause.compareTo(LONGEST_PAUSE) > 0
          && !decoder.isInTransaction()
          && isAtEnd.getAsBoolean()) {
        return;
      } else {
        listener.progress(messages);
        LockSupport.parkNanos(Math.min(pause.toNanos(), LONGEST_PAUSE.toNanos()));
        pause = pause.plusMillis(1);
        sendStatus(true);
      }
    }
  }

  /** Returns whether the message took the stream any further. */
  private boolean accept(ByteBuffer message, KeyDecoder decoder) {
    if (message.get() == 'w') {
      message.position(message.position() + 3 * Long.BYTES);
      received = Math.max(received, decoder.decode(message));
      return true;
    }
    awaitsReply = false;
    long sent = message.getLong();
    boolean isFurther = sent > received && !decoder.isInTransaction();
    received = isFurther ? sent : received;
    return isFurther;
  }

  /** Lets the server discard the log before an LSN that has been received. */
  void confirm(long lsn) throws SQLException {
    confirmed = Math.max(confirmed, lsn);
    sendStatus(false);
  }

  void sendStatus(boolean wantsReply) throws SQLException {
    ByteBuffer status = ByteBuffer.allocate(2 + 4 * Long.BYTES);
    status
        .put((byte) 'r')
        .putLong(received)
        .putLong(confirmed)
        .putLong(confirmed)
        .putLong(0)
        .put((byte) (wantsReply ? 1 : 0));
    CopyDual stream = requireNonNull(copy);
    stream.writeToCopy(status.array(), 0, status.position());
    stream.flushCopy();
    awaitsReply |= wantsReply;
  }

  int processId() throws SQLException {
    return connection.unwrap(PGConnection.class).getBackendPID();
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException ignored) {
      // The server frees the slot when the socket closes.
    }
  }
}
