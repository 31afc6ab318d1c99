package dev.lockstep.sql.sqlserver;

import java.io.IOException;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/**
 * A result's column on the wire. {@link H2Database} gives each SQL Server type an H2 type and size
 * of its own, by which it is recognised here.
 */
record TdsColumn(String label, String type, int precision, int scale) {
  /** Types whose values Lockstep has the server convert; a CLOB's length tells which. */
  static final List<String> CONVERTED =
      List.of("text", "ntext", "xml", "hierarchyid", "geography", "geometry", "sql_variant");

  static final int FIRST_CONVERTED = 1_000_000;

  private static final long DAYS_TO_1900 = LocalDate.of(1900, 1, 1).toEpochDay();
  private static final long DAYS_TO_YEAR_ONE = LocalDate.of(1, 1, 1).toEpochDay();

  static TdsColumn of(ResultSetMetaData metadata, int column) throws SQLException {
    int precision = metadata.getPrecision(column);
    int scale = metadata.getScale(column);
    String type = metadata.getColumnTypeName(column);
    type =
        switch (type) {
          case "NUMERIC", "DECIMAL" ->
              Map.of("19,4", "money", "10,4", "smallmoney", "3,0", "tinyint")
                  .getOrDefault(precision + "," + scale, "decimal");
          case "TIMESTAMP" -> scale == 9 ? "datetime" : scale == 8 ? "smalldatetime" : "datetime2";
          case "BINARY" -> precision == 8 ? "rowversion" : "varbinary";
          case "CHARACTER LARGE OBJECT" -> CONVERTED.get(precision - FIRST_CONVERTED);
          case "BINARY VARYING" -> "varbinary";
          case "BINARY LARGE OBJECT" -> "image";
          case "VARCHAR_IGNORECASE" -> "varchar";
          case "CHARACTER VARYING", "CHARACTER" -> "nvarchar";
          case "TIMESTAMP WITH TIME ZONE" -> "datetimeoffset";
          default -> type.toLowerCase(Locale.ROOT);
        };
    String label = metadata.getColumnLabel(column);
    return new TdsColumn(
        label.length() > 128 ? "" : label,
        type,
        precision,
        type.equals("decimal") ? scale : Math.min(scale, 7));
  }

  private boolean isMax() {
    return precision > 4000 || precision == 0;
  }

  private int width() {
    return switch (type) {
      case "boolean", "tinyint" -> 1;
      case "smallint" -> 2;
      case "integer", "real", "smallmoney", "smalldatetime" -> 4;
      default -> 8;
    };
  }

  void describe(TdsMessage out) throws IOException {
    out.number(type.equals("rowversion") ? 80 : 0, 4).number(1, 2);
    switch (type) {
      case "boolean" -> out.octets(0x68, width());
      case "tinyint", "smallint", "integer", "bigint" -> out.octets(0x26, width());
      case "real", "double precision" -> out.octets(0x6D, width());
      case "money", "smallmoney" -> out.octets(0x6E, width());
      case "datetime", "smalldatetime" -> out.octets(0x6F, width());
      case "decimal" -> out.octets(0x6A, 17, Math.min(precision, 38), scale);
      case "uuid" -> out.octets(0x24, 16);
      case "date" -> out.octets(0x28);
      case "time" -> out.octets(0x29, scale);
      case "datetime2" -> out.octets(0x2A, scale);
      case "datetimeoffset" -> out.octets(0x2B, scale);
      case "rowversion" -> out.octets(0xAD).number(8, 2);
      case "varbinary" -> out.octets(0xA5).number(isMax() ? -1 : precision, 2);
      case "varchar" ->
          out.octets(0xA7).number(isMax() ? -1 : precision, 2).bytes(TdsMessage.COLLATION);
      case "nvarchar" ->
          out.octets(0xE7).number(isMax() ? -1 : 2L * precision, 2).bytes(TdsMessage.COLLATION);
      case "image" -> out.octets(0x22).number(Integer.MAX_VALUE, 4).octets(1).text("t", 2);
      case "text", "ntext" ->
          out.octets(type.equals("text") ? 0x23 : 0x63)
              .number(Integer.MAX_VALUE - 1, 4)
              .bytes(TdsMessage.COLLATION)
              .octets(1)
              .text("t", 2);
      case "xml" -> out.octets(0xF1, 0);
      case "sql_variant" -> out.octets(0x62).number(8009, 4);
      case "hierarchyid", "geography", "geometry" ->
          out.octets(0xF0).number(-1, 2).text("erp", 1).text("sys", 1).text(type, 1).text("", 2);
      default -> throw new IllegalStateException("SQL Server has no " + type);
    }
    out.text(label, 1);
  }

  void write(ResultSet row, int column, TdsMessage out) throws IOException, SQLException {
    if (type.equals("nvarchar") || type.equals("varchar")) {
      String text = row.getString(column);
      sized(
          text == null
              ? null
              : type.equals("varchar")
                  ? text.getBytes(Charset.forName("windows-1252"))
                  : TdsMessage.utf16(text),
          out);
    } else if (type.equals("varbinary") || type.equals("rowversion")) {
      sized(row.getBytes(column), out);
    } else if (row.getObject(column) == null) {
      out.octets(0);
    } else {
      present(row, column, out);
    }
  }

  private void sized(byte[] value, TdsMessage out) throws IOException {
    if (value == null) {
      out.number(-1, isMax() ? 8 : 2);
    } else if (!isMax()) {
      out.number(value.length, 2).bytes(value);
    } else {
      out.number(value.length, 8)
          .number(value.length, 4)
          .bytes(value)
          .number(0, value.length > 0 ? 4 : 0);
    }
  }

  private void present(ResultSet row, int column, TdsMessage out) throws IOException, SQLException {
    switch (type) {
      case "boolean", "tinyint", "smallint", "integer", "bigint" ->
          out.octets(width()).number(row.getLong(column), width());
      case "real" -> out.octets(4).number(Float.floatToIntBits(row.getFloat(column)), 4);
      case "double precision" ->
          out.octets(8).number(Double.doubleToLongBits(row.getDouble(column)), 8);
      case "money", "smallmoney" -> {
        long units = row.getBigDecimal(column).movePointRight(4).longValueExact();
        out.octets(width()).number(units >> 32, width() - 4).number(units, 4);
      }
      case "decimal" -> {
        BigInteger units =
            row.getBigDecimal(column).setScale(scale, RoundingMode.UNNECESSARY).unscaledValue();
        out.octets(17, units.signum() < 0 ? 0 : 1)
            .number(units.abs().longValue(), 8)
            .number(units.abs().shiftRight(64).longValue(), 8);
      }
      case "uuid" -> {
        UUID id = row.getObject(column, UUID.class);
        long high = id.getMostSignificantBits();
        out.octets(16)
            .number(high >> 32, 4)
            .number(high >> 16, 2)
            .number(high, 2)
            .number(Long.reverseBytes(id.getLeastSignificantBits()), 8);
      }
      case "image" ->
          out.octets(16)
              .bytes(new byte[24])
              .number(row.getBytes(column).length, 4)
              .bytes(row.getBytes(column));
      case "date" -> day(row.getObject(column, LocalDate.class), out.octets(3));
      case "time" -> time(row.getObject(column, LocalTime.class), 0, out);
      case "datetime2" -> {
        LocalDateTime time = row.getObject(column, LocalDateTime.class);
        day(time.toLocalDate(), time(time.toLocalTime(), 3, out));
      }
      case "datetimeoffset" -> {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        OffsetDateTime utc = time.withOffsetSameInstant(ZoneOffset.UTC);
        day(utc.toLocalDate(), time(utc.toLocalTime(), 5, out))
            .number(time.getOffset().getTotalSeconds() / 60, 2);
      }
      case "datetime", "smalldatetime" -> {
        LocalDateTime time = row.getObject(column, LocalDateTime.class);
        long ticks = Math.round(time.toLocalTime().toNanoOfDay() * 3e-7);
        out.octets(width())
            .number(time.toLocalDate().toEpochDay() - DAYS_TO_1900, width() / 2)
            .number(width() == 8 ? ticks : ticks / 18_000, width() / 2);
      }
      default -> throw new SQLException("A value of " + type + " was not converted by the server");
    }
  }

  private TdsMessage time(LocalTime time, int moreBytes, TdsMessage out) throws IOException {
    int bytes = scale <= 2 ? 3 : scale <= 4 ? 4 : 5;
    return out.octets(bytes + moreBytes)
        .number(time.toNanoOfDay() / Math.round(Math.pow(10, 9 - scale)), bytes);
  }

  private static TdsMessage day(LocalDate date, TdsMessage out) throws IOException {
    return out.number(date.toEpochDay() - DAYS_TO_YEAR_ONE, 3);
  }
}
