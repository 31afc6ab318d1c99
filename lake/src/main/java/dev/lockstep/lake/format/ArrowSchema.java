package dev.lockstep.lake.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds columns whose Arrow type, such as a duration, is stored in Parquet as a plain integer.
 * Arrow writers put their schema in the footer as a FlatBuffers message. The constants here are
 * field positions in Arrow's Message.fbs and Schema.fbs.
 */
final class ArrowSchema {
  static final String METADATA_KEY = "ARROW:schema";

  private static final int MESSAGE_HEADER = 2;
  private static final int SCHEMA_FIELDS = 1;
  private static final int FIELD_TYPE_TAG = 2;
  private static final int FIELD_TYPE = 3;
  private static final int FIELD_CHILDREN = 5;
  private static final int FIELD_METADATA = 6;
  private static final int METADATA_VALUE = 1;
  private static final int DURATION_TAG = 18;
  private static final int DURATION_UNIT = 0;

  private static final List<Decoding> UNITS =
      List.of(
          Decoding.Rule.SECONDS,
          Decoding.Rule.MILLISECONDS,
          Decoding.Rule.MICROSECONDS,
          Decoding.Rule.NANOSECONDS);

  private final ByteBuffer bytes;
  private final List<Decoding> leaves = new ArrayList<>();

  private ArrowSchema(byte[] message) {
    this.bytes = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * Returns the decoding of each leaf column in order, or an empty list if the schema is malformed.
   */
  static List<Decoding> decodings(String note) {
    try {
      return new ArrowSchema(Base64.getDecoder().decode(note)).read();
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      return List.of();
    }
  }

  /**
   * The message is preceded by its length. Since Arrow 0.15, a marker of -1 precedes the length.
   */
  private List<Decoding> read() {
    int message = target(bytes.getInt(0) == -1 ? 2 * Integer.BYTES : Integer.BYTES);
    tables(target(member(message, MESSAGE_HEADER)), SCHEMA_FIELDS).forEach(this::addLeaves);
    return leaves;
  }

  private void addLeaves(int field) {
    List<Integer> children = tables(field, FIELD_CHILDREN);
    if (leaves.size() > bytes.capacity()) {
      throw new IllegalArgumentException("Fields share their children");
    } else if (children.isEmpty()) {
      leaves.add(decoding(field));
    }
    children.forEach(this::addLeaves);
  }

  private Decoding decoding(int field) {
    if (bytes.get(member(field, FIELD_TYPE_TAG)) == DURATION_TAG) {
      int unit = member(target(member(field, FIELD_TYPE)), DURATION_UNIT);
      return unit < 0 ? Decoding.Rule.MILLISECONDS : UNITS.get(bytes.getShort(unit));
    }
    return tables(field, FIELD_METADATA).stream()
            .anyMatch(entry -> text(entry, METADATA_VALUE).equals("pandas.period"))
        ? Decoding.Unreadable.type("a pandas period")
        : Decoding.Rule.NONE;
  }

  /**
   * Returns the offset of a FlatBuffers table's field, or -1 if the field has its default value.
   */
  private int member(int table, int number) {
    int offsets = table - bytes.getInt(table);
    int entry = Short.BYTES * (2 + number);
    int offset = entry < bytes.getChar(offsets) ? bytes.getChar(offsets + entry) : 0;
    return offset == 0 ? -1 : table + offset;
  }

  /** Follows a reference, which always points forward. */
  private int target(int reference) {
    int offset = bytes.getInt(reference);
    if (offset <= 0) {
      throw new IllegalArgumentException("A reference points backward");
    }
    return reference + offset;
  }

  private List<Integer> tables(int table, int number) {
    if (member(table, number) < 0) {
      return List.of();
    }
    int vector = target(member(table, number));
    return IntStream.rangeClosed(1, bytes.getInt(vector))
        .mapToObj(i -> target(vector + Integer.BYTES * i))
        .collect(toList());
  }

  private String text(int table, int number) {
    if (member(table, number) < 0) {
      return "";
    }
    int string = target(member(table, number));
    return new String(bytes.array(), string + Integer.BYTES, bytes.getInt(string), UTF_8);
  }
}
