package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the body of a push as strictly as a Loki with its default limits, or more so. */
final class LokiProtocol {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private LokiProtocol() {}

  /** Throws {@link IllegalArgumentException} or {@link IOException} at the first breach. */
  static List<Receiver.Line> read(byte[] body) throws IOException {
    require(body.length <= 4_000_000, "the push is too large");
    List<Receiver.Line> lines = new ArrayList<>();
    try (JsonParser in = JSON.createParser(body)) {
      expect(in, JsonToken.START_OBJECT);
      expect(in, "streams", JsonToken.START_ARRAY);
      while (in.nextToken() == JsonToken.START_OBJECT) {
        Map<String, String> labels = labels(in);
        expect(in, "values", JsonToken.START_ARRAY);
        while (in.nextToken() == JsonToken.START_ARRAY) {
          lines.add(line(in, labels));
        }
        expect(in, JsonToken.END_OBJECT);
      }
      expect(in, JsonToken.END_OBJECT);
      require(in.nextToken() == null, "text follows the push");
    }
    require(!lines.isEmpty(), "the push has no line");
    return lines;
  }

  private static Map<String, String> labels(JsonParser in) throws IOException {
    expect(in, "stream", JsonToken.START_OBJECT);
    Map<String, String> labels = new LinkedHashMap<>();
    while (in.nextToken() == JsonToken.FIELD_NAME) {
      String name = in.currentName();
      String value = text(in);
      require(name.matches("(?!__)[a-zA-Z_][a-zA-Z0-9_]{0,1023}"), "bad label name " + name);
      require(value.getBytes(UTF_8).length <= 2048, "the value of " + name + " is too long");
      labels.put(name, value);
    }
    require(!labels.isEmpty() && labels.size() <= 15, "a stream has 1 to 15 labels");
    return labels;
  }

  private static Receiver.Line line(JsonParser in, Map<String, String> labels) throws IOException {
    Instant time = Instant.EPOCH.plusNanos(Long.parseLong(text(in)));
    String text = text(in);
    expect(in, JsonToken.END_ARRAY);
    require(time.isAfter(Instant.now().minus(Duration.ofHours(1))), "the line is too old");
    require(time.isBefore(Instant.now().plus(Duration.ofMinutes(10))), "the line is too new");
    require(text.getBytes(UTF_8).length <= 256_000, "the line is too long");
    return new Receiver.Line(labels, time, text);
  }

  private static String text(JsonParser in) throws IOException {
    expect(in, JsonToken.VALUE_STRING);
    return in.getText();
  }

  private static void expect(JsonParser in, String field, JsonToken start) throws IOException {
    require(field.equals(in.nextFieldName()), "expected the field " + field);
    expect(in, start);
  }

  private static void expect(JsonParser in, JsonToken token) throws IOException {
    require(in.nextToken() == token, "expected " + token + " but found " + in.currentToken());
  }

  static void require(boolean condition, String breach) {
    if (!condition) {
      throw new IllegalArgumentException(breach);
    }
  }
}
