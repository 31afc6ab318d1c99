package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * What precedes the body of an HTTP/1.1 request or reply.
 *
 * @param text as it was received, with the empty line at its end
 * @param headers by name in lower case
 */
record HttpHead(String text, Map<String, String> headers) {
  /** Throws {@link EOFException} if the connection ends first. */
  static HttpHead read(InputStream in) throws IOException {
    StringBuilder text = new StringBuilder(line(in));
    Map<String, String> headers = new TreeMap<>();
    for (String line = line(in); !line.isBlank(); line = line(in)) {
      text.append(line);
      String[] header = line.split(":", 2);
      headers.put(header[0].toLowerCase(Locale.ROOT), header[1].strip());
    }
    return new HttpHead(text + "\r\n", headers);
  }

  String method() {
    return text.split(" ", 2)[0];
  }

  String target() {
    return text.split("\\s", 3)[1];
  }

  int status() {
    return Integer.parseInt(target());
  }

  /** 0 if none is declared. */
  int length() {
    return Integer.parseInt(headers.getOrDefault("content-length", "0"));
  }

  boolean isChunked() {
    return "chunked".equalsIgnoreCase(headers.get("transfer-encoding"));
  }

  /** The body as it is on the wire, so with the sizes of its chunks. */
  byte[] readBody(InputStream in) throws IOException {
    if (!isChunked()) {
      return exactly(length(), in);
    }
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (int size = chunkSize(in, body); size > 0; size = chunkSize(in, body)) {
      body.write(exactly(size + "\r\n".length(), in));
    }
    String trailer;
    do {
      trailer = line(in);
      body.write(trailer.getBytes(ISO_8859_1));
    } while (!trailer.isBlank());
    return body.toByteArray();
  }

  void write(byte[] body, OutputStream out) throws IOException {
    out.write(text.getBytes(ISO_8859_1));
    out.write(body);
  }

  private static int chunkSize(InputStream in, OutputStream copy) throws IOException {
    String line = line(in);
    copy.write(line.getBytes(ISO_8859_1));
    return Integer.parseInt(line.split("[;\r]", 2)[0], 16);
  }

  private static byte[] exactly(int length, InputStream in) throws IOException {
    byte[] bytes = new byte[length];
    new DataInputStream(in).readFully(bytes);
    return bytes;
  }

  /** With its line break. */
  private static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next >= 0; next = in.read()) {
      line.append((char) next);
      if (next == '\n') {
        return line.toString();
      }
    }
    throw new EOFException();
  }
}
