package dev.lockstep.sql.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Rows;
import dev.lockstep.engine.Rows.JavaType;
import dev.lockstep.sql.TextValues;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Appends rows to a table, and fails if the server would alter a value. Not thread-safe. */
final class BulkLoad {
  private static final int BATCH_BYTES = 1 << 19;
  private static final byte[] NULL = {'\\', 'N'};

  /**
   * The warnings to ignore, about replication and deprecation. Any other one fails the load,
   * because LOAD DATA LOCAL turns every error into a warning.
   */
  private static final Set<Integer> IGNORED_WARNINGS = Set.of(1592, 1681);

  private final MySqlEngine engine;
  private final String table;
  private final List<Column> columns;
  private final Rows rows;
  private final JavaType[] carriers;
  private byte[] buffer = new byte[1 << 16];
  private int size;
  private long sent;
  private boolean ended;

  BulkLoad(MySqlEngine engine, String table, List<Column> columns, Rows rows) {
    this.engine = engine;
    this.table = table;
    this.columns = columns;
    this.rows = rows;
    this.carriers =
        columns.stream().map(column -> JavaType.of(column.type())).toArray(JavaType[]::new);
  }

  /** Loads the rows with LOAD DATA LOCAL. The stream is UTF-8, so binary values are sent as hex. */
  long stream() {
    StringJoiner list = new StringJoiner(", ");
    StringJoiner decoded = new StringJoiner(", ", " SET ", "").setEmptyValue("");
    for (int column = 0; column < carriers.length; column++) {
      String name = engine.dialect().quote(columns.get(column));
      String variable = "@" + ReadRequest.alias(column);
      list.add(carriers[column] == JavaType.BYTES ? variable : name);
      if (carriers[column] == JavaType.BYTES) {
        decoded.add(name + " = UNHEX(" + variable + ")");
      }
    }
    Lines lines = new Lines();
    try {
      return checkCount(
          store(
              "LOAD DATA LOCAL INFILE 'rows' INTO TABLE %s CHARACTER SET utf8mb4 (%s)%s"
                  .formatted(table, list, decoded),
              lines));
    } finally {
      lines.rethrow();
    }
  }

  /** Loads the rows with multi-row INSERTs, for a server whose {@code local_infile} is off. */
  long insert() {
    String start =
        "INSERT INTO %s (%s) VALUES ".formatted(table, Sql.list(columns, engine.dialect()::quote));
    long largest = engine.dialect().maxAllowedPacket() - start.getBytes(UTF_8).length - 16;
    long stored = 0;
    while (rows.next()) {
      int rowStart = size;
      putTuple();
      if (size - rowStart > largest) {
        throw Errors.refused(
            "Row %s is larger, as an INSERT, than the server's max_allowed_packet. Raise that setting, or turn local_infile on.",
            Words.number(sent));
      } else if (rowStart > 0 && size > Math.min(largest, BATCH_BYTES)) {
        stored += flush(start, rowStart);
      }
    }
    return checkCount(size == 0 ? stored : stored + flush(start, size));
  }

  /** Sends the buffered rows up to {@code end}, without the trailing comma. */
  private long flush(String start, int end) {
    long stored =
        store(start + new String(buffer, 0, end - 1, UTF_8), InputStream.nullInputStream());
    size -= end;
    System.arraycopy(buffer, end, buffer, 0, size);
    return stored;
  }

  private long store(String sql, InputStream data) {
    return engine.store(sql, data, warning -> !IGNORED_WARNINGS.contains(warning));
  }

  private long checkCount(long stored) {
    if (stored != sent) {
      throw Errors.failed(
          "The server stored %s of the %s that it was sent. Run again.",
          Words.number(stored), Words.count(sent, "row"));
    }
    return stored;
  }

  private void putTuple() {
    put('(');
    for (int column = 0; column < carriers.length; column++) {
      if (rows.isNull(column)) {
        putEscaped("NULL".getBytes(UTF_8));
      } else {
        if (carriers[column] == JavaType.BYTES) {
          put('X');
        }
        put('\'');
        putEscaped(text(column));
        put('\'');
      }
      put(column + 1 < carriers.length ? ',' : ')');
    }
    put(',');
    sent++;
  }

  private void putLine() {
    for (int column = 0; column < carriers.length; column++) {
      if (rows.isNull(column)) {
        put(NULL[0]);
        put(NULL[1]);
      } else {
        putEscaped(text(column));
      }
      put(column + 1 < carriers.length ? '\t' : '\n');
    }
    sent++;
  }

  private byte[] text(int column) {
    ColumnType type = columns.get(column).type();
    return switch (carriers[column]) {
      case LONG -> TextValues.of(rows.asLong(column), type).getBytes(UTF_8);
      case DOUBLE -> Double.toString(rows.asDouble(column)).getBytes(UTF_8);
      case BYTES -> HexFormat.of().formatHex(rows.asBytes(column)).getBytes(UTF_8);
      case TEXT -> TextValues.of(rows.asBytes(column), type);
    };
  }

  /** Escapes text. LOAD DATA and string literals use the same escapes. */
  private void putEscaped(byte[] text) {
    for (byte character : text) {
      switch (character) {
        case '\\', '\'', '\t', '\n' -> {
          put('\\');
          put(character);
        }
        case 0 -> {
          put('\\');
          put('0');
        }
        default -> put(character);
      }
    }
  }

  private void put(int character) {
    if (size == buffer.length) {
      buffer = Arrays.copyOf(buffer, size * 2);
    }
    buffer[size++] = (byte) character;
  }

  /**
   * The rows as an input stream for LOAD DATA. If reading the source fails, the stream ends after
   * its last complete line and {@link #rethrow} throws later. Throwing here would leave the driver
   * in the middle of a statement.
   */
  private final class Lines extends InputStream {
    private int position;
    private @Nullable Throwable failure;

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      if (position == size) {
        refill(length);
      }
      int count = Math.min(length, size - position);
      System.arraycopy(buffer, position, into, offset, count);
      position += count;
      return count == 0 && length > 0 ? -1 : count;
    }

    private void refill(int wanted) {
      position = 0;
      size = 0;
      try {
        while (size < wanted / 2 + 1 && !ended) {
          ended = !rows.next();
          if (!ended) {
            putLine();
          }
        }
      } catch (RuntimeException | Error e) {
        failure = e;
        ended = true;
        size = 0;
      }
    }

    void rethrow() {
      if (failure instanceof Error error) {
        throw error;
      } else if (failure instanceof RuntimeException exception) {
        throw exception;
      }
    }
  }
}
