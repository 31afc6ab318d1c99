package dev.lockstep.sql.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.BadValueException;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Rows;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.IsoTime;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Streams rows from SQLite. Each value is checked against its column's type again, because the file
 * may have changed since {@link SqliteTypes} inferred the types. Not thread-safe.
 */
final class SqliteRows implements Rows {
  private final SqliteEngine engine;
  private final Statement statement;
  private final ResultSet result;
  private final ReadRequest request;
  private final ColumnType[] types;
  private final boolean storesUtf8;
  private final CharsetDecoder strictUtf8 = UTF_8.newDecoder();
  private final @Nullable Object[] values;
  private long rows;

  SqliteRows(
      SqliteEngine engine,
      Statement statement,
      ReadRequest request,
      List<ColumnType> as,
      boolean storesUtf8)
      throws SQLException {
    this.engine = engine;
    this.statement = statement;
    this.request = request;
    this.types = as.toArray(new ColumnType[0]);
    this.storesUtf8 = storesUtf8;
    this.values = new Object[types.length];
    this.result = statement.executeQuery(SqliteEngine.strict(request.query()));
  }

  @Override
  public boolean next() {
    if (++rows % JdbcEngine.PROGRESS_ROWS == 0) {
      request.progress().accept(rows);
    }
    return engine.call(
        () -> {
          boolean more = result.next();
          for (int column = 0; more && column < values.length; column++) {
            values[column] = result.getObject(column + 1);
          }
          return more;
        });
  }

  @Override
  public boolean isNull(int column) {
    return values[column] == null;
  }

  @Override
  public long asLong(int column) {
    Object value = values[column];
    Kind kind = types[column].kind();
    if (kind == Kind.DECIMAL) {
      return decimal(column).unscaledValue().longValueExact();
    }
    if (kind == Kind.TIME) {
      return StorageFormat.microsOfDay(String.valueOf(value)).orElseThrow(() -> badValue(column));
    }
    if (kind.isDateOrTimestamp() && value instanceof String text) {
      return moment(column, IsoTime.parse(text).orElseThrow(() -> badValue(column)));
    }
    if (!kind.isDateOrTimestamp() && (value instanceof Integer || value instanceof Long)) {
      long number = ((Number) value).longValue();
      if (kind != Kind.BOOLEAN || number == 0 || number == 1) {
        return number;
      }
    }
    throw badValue(column);
  }

  private long moment(int column, IsoTime time) {
    Kind kind = types[column].kind();
    if ((kind == Kind.DATE && time.form() != IsoTime.Form.DATE)
        || (kind == Kind.TIMESTAMPTZ) != (time.form() == IsoTime.Form.ZONED)
        || !time.fitsMicroseconds()) {
      throw badValue(column);
    }
    return kind == Kind.DATE
        ? time.local().toLocalDate().toEpochDay()
        : ChronoUnit.MICROS.between(LocalDate.EPOCH.atStartOfDay(), time.utc());
  }

  /**
   * Reads a decimal exactly. SQLite stores 1.98 as the nearest double, which prints as 1.98 again.
   */
  private BigDecimal decimal(int column) {
    ColumnType type =
        types[column].precision() > 0 ? types[column] : request.columns().get(column).type();
    if (values[column] instanceof String text
        && new StorageFormat(Kind.DECIMAL, type.precision(), type.scale(), false).cast(text)
            instanceof String exact) {
      return new BigDecimal(exact);
    }
    if (values[column] instanceof Number number && Double.isFinite(number.doubleValue())) {
      BigDecimal exact =
          new BigDecimal(number.toString()).setScale(type.scale(), RoundingMode.HALF_EVEN);
      if (exact.doubleValue() == number.doubleValue() && exact.precision() <= type.precision()) {
        return exact;
      }
    }
    throw badValue(column);
  }

  @Override
  public double asDouble(int column) {
    if (values[column] instanceof Number number
        && (number instanceof Double
            || new BigDecimal(number.doubleValue())
                    .compareTo(BigDecimal.valueOf(number.longValue()))
                == 0)) {
      return number.doubleValue();
    }
    throw badValue(column);
  }

  @Override
  public byte[] asBytes(int column) {
    Object value = values[column];
    Kind kind = types[column].kind();
    if (kind == Kind.DECIMAL) {
      return decimal(column).toPlainString().getBytes(UTF_8);
    } else if ((kind == Kind.BYTES) != (value instanceof byte[])) {
      throw badValue(column);
    } else if (value instanceof byte[] bytes) {
      return bytes;
    }
    String text = String.valueOf(value);
    if (storesUtf8 && text.indexOf('\uFFFD') >= 0) {
      refuseInvalidText(column);
    }
    return text.getBytes(UTF_8);
  }

  /** The driver puts U+FFFD in place of bytes that are not UTF-8. */
  private void refuseInvalidText(int column) {
    try {
      strictUtf8.decode(ByteBuffer.wrap(engine.call(() -> result.getBytes(column + 1))));
    } catch (CharacterCodingException e) {
      throw new BadValueException(String.valueOf(values[column]), "which is not valid UTF-8");
    }
  }

  private BadValueException badValue(int column) {
    Column source = request.columns().get(column);
    String value = values[column] instanceof byte[] ? "a blob" : String.valueOf(values[column]);
    return new BadValueException(value, "among values of the type " + source.type());
  }

  @Override
  public void close() {
    engine.call(
        () -> {
          statement.close();
          return this;
        });
  }
}
