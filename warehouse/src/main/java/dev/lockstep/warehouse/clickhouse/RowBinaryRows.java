package dev.lockstep.warehouse.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.BadValueException;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.sql.jdbc.ObjectRows;
import dev.lockstep.text.IsoTime;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/**
 * Streams a result in the format RowBinary. Its {@link #query} turns each of ClickHouse's many
 * types into a 64-bit integer, a double or a string. Not thread-safe.
 */
final class RowBinaryRows extends ObjectRows {
  private final Transport.Reply reply;
  private final DataInputStream in;
  private final Function<IOException, LockstepException> translate;
  private final CharsetDecoder utf8 = UTF_8.newDecoder();

  RowBinaryRows(
      Transport.Reply reply,
      ReadRequest request,
      List<ColumnType> as,
      Function<IOException, LockstepException> translate) {
    super(request, as);
    this.reply = reply;
    this.in = new DataInputStream(new BufferedInputStream(reply.body(), 1 << 16));
    this.translate = translate;
  }

  static String query(ReadRequest request) {
    return request.project(i -> sent(ReadRequest.alias(i), request.columns().get(i).type()));
  }

  private static String sent(String value, ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT -> "CAST(" + value + " AS Nullable(Int64))";
      case DATE -> "CAST(toDate32(" + value + ") AS Nullable(Int64))";
      case REAL, DOUBLE -> "CAST(" + value + " AS Nullable(Float64))";
      case TEXT, BYTES -> "CAST(" + value + " AS Nullable(String))";
      default -> "CAST(" + ClickHouseDialect.INSTANCE.asText(value, type) + " AS Nullable(String))";
    };
  }

  @Override
  protected boolean fetch() {
    try {
      in.mark(1);
      if (in.read() < 0) {
        reply.requireComplete(count());
        return false;
      }
      in.reset();
      for (int column = 0; column < values.length; column++) {
        values[column] = in.readBoolean() ? null : read(declared[column].kind());
      }
      return true;
    } catch (IOException e) {
      throw translate.apply(e);
    }
  }

  private Object read(Kind kind) throws IOException {
    return switch (kind) {
      case BOOLEAN -> Boolean.valueOf(readLong() != 0);
      case SMALLINT, INTEGER, BIGINT -> Long.valueOf(readLong());
      case DATE -> LocalDate.ofEpochDay(readLong());
      case REAL -> Float.valueOf((float) Double.longBitsToDouble(readLong()));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(readLong()));
      case BYTES -> readBytes();
      case DECIMAL -> new BigDecimal(new String(readBytes(), UTF_8));
      case TIMESTAMP, TIMESTAMPTZ -> time(new String(readBytes(), UTF_8), kind);
      default -> text(readBytes());
    };
  }

  private long readLong() throws IOException {
    return Long.reverseBytes(in.readLong());
  }

  private byte[] readBytes() throws IOException {
    int length = 0;
    for (int shift = 0, part = 0x80; part >= 0x80; shift += 7) {
      part = in.readUnsignedByte();
      length |= (part & 0x7f) << shift;
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  private static Object time(String text, Kind kind) {
    return IsoTime.parse(text)
        .<Object>map(
            time -> kind == Kind.TIMESTAMP ? time.utc() : time.utc().atOffset(ZoneOffset.UTC))
        .orElseGet(() -> new BadValueException(text, "which is not a time"));
  }

  private Object text(byte[] bytes) {
    try {
      return utf8.decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return new BadValueException(
          "\\x" + HexFormat.of().formatHex(bytes), "which is not valid UTF-8");
    }
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException ignored) {
      // Only the connection is lost.
    }
  }
}
