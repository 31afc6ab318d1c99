package dev.lockstep.sql.postgres;

import static java.nio.ByteBuffer.allocate;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.BadValueException;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/**
 * Reads and writes one-dimensional arrays in PostgreSQL's binary format. An array consists of the
 * number of dimensions, a has-NULL flag, the element type, each dimension's length and lower bound,
 * and then each element with a length prefix.
 */
final class BinaryArrays {
  private static final int HEADER_BYTES = 20;

  private BinaryArrays() {}

  /** Reads a text array. Rejects one with several dimensions or a lower bound other than 1. */
  static List<@Nullable String> read(ByteBuffer row, int start) {
    List<@Nullable String> items = new ArrayList<>();
    int dimensions = row.getInt(start);
    if (dimensions == 0) {
      return items;
    }
    if (dimensions > 1 || row.getInt(start + 16) != 1) {
      throw new BadValueException(
          "an array",
          "with several dimensions or a first index other than 1, which cannot be stored as a list");
    }
    int at = start + HEADER_BYTES;
    for (int left = row.getInt(start + 12); left > 0; left--) {
      int length = row.getInt(at);
      at += Integer.BYTES;
      items.add(length < 0 ? null : UTF_8.decode(row.slice(at, length)).toString());
      at += Math.max(0, length);
    }
    return items;
  }

  static byte[] write(List<@Nullable String> items, Column column) {
    Element element = element(requireNonNull(column.type().element()));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteBuffer header = allocate(HEADER_BYTES);
    header.putInt(1).putInt(items.contains(null) ? 1 : 0).putInt(element.oid());
    out.writeBytes(header.putInt(items.size()).putInt(1).array());
    for (String item : items) {
      byte[] value = item == null ? new byte[0] : element.encode().apply(item);
      out.writeBytes(allocate(4).putInt(item == null ? -1 : value.length).array());
      out.writeBytes(value);
    }
    return out.toByteArray();
  }

  /** An element type: its OID, and how its text becomes its binary form. */
  private record Element(int oid, Function<String, byte[]> encode) {}

  private static Element element(Kind kind) {
    return switch (kind) {
      case BOOLEAN ->
          new Element(Oid.BOOL, text -> new byte[] {(byte) (text.equals("true") ? 1 : 0)});
      case SMALLINT ->
          new Element(Oid.INT2, text -> allocate(2).putShort(Short.parseShort(text)).array());
      case INTEGER ->
          new Element(Oid.INT4, text -> allocate(4).putInt(Integer.parseInt(text)).array());
      case BIGINT ->
          new Element(Oid.INT8, text -> allocate(8).putLong(Long.parseLong(text)).array());
      case REAL ->
          new Element(
              Oid.FLOAT4, text -> allocate(4).putFloat(Float.parseFloat(inJava(text))).array());
      case DOUBLE ->
          new Element(
              Oid.FLOAT8, text -> allocate(8).putDouble(Double.parseDouble(inJava(text))).array());
      case UUID -> new Element(Oid.UUID, BinaryValues::writeUuid);
      default -> new Element(Oid.TEXT, text -> text.getBytes(UTF_8));
    };
  }

  private static String inJava(String number) {
    return number.replace("inf", "Infinity").replace("nan", "NaN");
  }
}
