package dev.lockstep.sql.sqlserver;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes one response of the Tabular Data Stream protocol, in packets. Not thread-safe. */
final class TdsMessage {
  static final int PACKET_SIZE = 8000;
  static final int HEADER = 8;

  /** Latin1_General_CI_AS. */
  static final byte[] COLLATION = {0x09, 0x04, (byte) 0xD0, 0x00, 0x34};

  private final OutputStream out;
  private final ByteBuffer packet = ByteBuffer.allocate(PACKET_SIZE).position(HEADER);

  TdsMessage(OutputStream out) {
    this.out = out;
  }

  /** A little-endian number of so many bytes. */
  TdsMessage number(long value, int bytes) throws IOException {
    for (int i = 0; i < bytes; i++) {
      if (!packet.hasRemaining()) {
        send(0);
      }
      packet.put((byte) (value >> (8 * i)));
    }
    return this;
  }

  TdsMessage octets(int... values) throws IOException {
    for (int value : values) {
      number(value, 1);
    }
    return this;
  }

  TdsMessage bytes(byte[] values) throws IOException {
    for (byte value : values) {
      number(value, 1);
    }
    return this;
  }

  /** Text after its length, which takes so many bytes. */
  TdsMessage text(String text, int lengthBytes) throws IOException {
    return number(text.length(), lengthBytes).bytes(utf16(text));
  }

  /** Half a surrogate pair stays as it is. */
  static byte[] utf16(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * text.length()).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asCharBuffer().put(text);
    return bytes.array();
  }

  void error(int number, String message) throws IOException {
    String words = message.substring(0, Math.min(message.length(), 2000));
    octets(0xAA).number(14 + 2L * words.length(), 2).number(number, 4).octets(1, 16);
    text(words, 2).octets(0, 0).number(1, 4);
    done(0x02, 0);
  }

  /** Ends the response. */
  void done(int status, long rows) throws IOException {
    octets(0xFD).number(status, 2).number(0xC1, 2).number(rows, 8);
    send(1);
  }

  void send(int status) throws IOException {
    int length = packet.position();
    packet.put(0, (byte) 4).put(1, (byte) status).putShort(2, (short) length);
    out.write(packet.array(), 0, length);
    packet.position(HEADER);
  }
}
