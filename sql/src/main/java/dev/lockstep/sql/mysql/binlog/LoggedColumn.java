package dev.lockstep.sql.mysql.binlog;

/**
 * A column as a table map event describes it. That is enough to find where a value ends, but it
 * tells neither the name, nor the sign, nor the character set.
 *
 * @param type the type's number in the protocol
 * @param size the most bytes of a string, the bits of a BIT, the digits of a decimal or of a
 *     fraction of a second, or the bytes of an ENUM, a SET or a BLOB's length
 */
record LoggedColumn(int type, int size, int scale) {
  static final int TINY = 1;
  static final int SHORT = 2;
  static final int LONG = 3;
  static final int FLOAT = 4;
  static final int DOUBLE = 5;
  static final int LONGLONG = 8;
  static final int INT24 = 9;
  static final int DATE = 10;
  static final int YEAR = 13;
  static final int VARCHAR = 15;
  static final int BIT = 16;
  static final int TIMESTAMP = 17;
  static final int DATETIME = 18;
  static final int TIME = 19;
  static final int COMPRESSED_BLOB = 140;
  static final int COMPRESSED_VARCHAR = 141;
  static final int VECTOR = 242;
  static final int JSON = 245;
  static final int DECIMAL = 246;
  static final int ENUM = 247;
  static final int SET = 248;
  static final int BLOB = 252;
  static final int STRING = 254;
  static final int GEOMETRY = 255;

  /** Reads a column's share of a table map's metadata. Throws if the type is unknown. */
  static LoggedColumn read(int type, Bytes metadata) {
    return switch (type) {
      case TINY, SHORT, INT24, LONG, LONGLONG, DATE, YEAR -> new LoggedColumn(type, 0, 0);
      case FLOAT,
          DOUBLE,
          TIMESTAMP,
          DATETIME,
          TIME,
          BLOB,
          COMPRESSED_BLOB,
          VECTOR,
          JSON,
          GEOMETRY ->
          new LoggedColumn(type, metadata.oneByte(), 0);
      case VARCHAR, COMPRESSED_VARCHAR -> new LoggedColumn(type, (int) metadata.littleEndian(2), 0);
      case BIT -> new LoggedColumn(type, metadata.oneByte() + 8 * metadata.oneByte(), 0);
      case DECIMAL -> new LoggedColumn(type, metadata.oneByte(), metadata.oneByte());
      case STRING -> {
        // The first byte is the real type, but two of its bits hold the top of the size, inverted.
        int real = metadata.oneByte();
        yield new LoggedColumn(real | 0x30, (~real & 0x30) << 4 | metadata.oneByte(), 0);
      }
      default -> throw new IllegalArgumentException("a column has the type " + type);
    };
  }

  /** Returns the length of the row's next value. If a length precedes the value, that is read. */
  long readLength(Bytes row) {
    return switch (type) {
      case TINY, YEAR -> 1;
      case SHORT -> 2;
      case INT24, DATE -> 3;
      case LONG -> 4;
      case LONGLONG -> 8;
      case FLOAT, DOUBLE, ENUM, SET -> size;
      case TIME -> 3 + fractionBytes();
      case TIMESTAMP -> 4 + fractionBytes();
      case DATETIME -> 5 + fractionBytes();
      case BIT -> (size + 7) / 8;
      case DECIMAL -> decimalBytes(size - scale) + decimalBytes(scale);
      case VARCHAR, COMPRESSED_VARCHAR, STRING -> row.littleEndian(size > 255 ? 2 : 1);
      case BLOB, COMPRESSED_BLOB, VECTOR, JSON, GEOMETRY -> row.littleEndian(size);
      default -> throw new IllegalArgumentException("a column has the type " + type);
    };
  }

  int fractionBytes() {
    return (size + 1) / 2;
  }

  /** Nine digits take four bytes, and the rest one byte for every two. */
  static int decimalBytes(int digits) {
    return digits / 9 * 4 + (digits % 9 + 1) / 2;
  }
}
