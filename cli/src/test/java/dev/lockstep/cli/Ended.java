package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a finished command left behind. */
record Ended(int code, String out, String err) {
  private static final JsonFactory STRICT =
      JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  /** Runs a command line in this JVM. */
  static Ended inProcess(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code = new Cli(new PrintWriter(out), new PrintWriter(err)).run(arguments);
    return new Ended(code, out.toString(), err.toString());
  }

  Ended exited(int expected) {
    assertThat(code).as("exit code, after%n%s%s", out, err).isEqualTo(expected);
    return this;
  }

  /** Stderr is one short error with all these words, and so no stack trace. */
  Ended complained(String... words) {
    assertThat(err)
        .startsWith("error: ")
        .contains(words)
        .hasLineCount(1)
        .hasSizeLessThan(500)
        .doesNotContain("Exception");
    return this;
  }

  /** Stdout, which must be exactly one JSON object. Numbers are given as their text. */
  Map<String, Object> json() {
    try (JsonParser parser = STRICT.createParser(out)) {
      assertThat(parser.nextToken()).as(out).isEqualTo(JsonToken.START_OBJECT);
      Map<String, Object> document = object(parser);
      assertThat(parser.nextToken()).as("what follows the document").isNull();
      return document;
    } catch (IOException e) {
      throw new AssertionError("Not JSON: " + out, e);
    }
  }

  /** The objects in one of the document's lists. */
  @SuppressWarnings("unchecked")
  List<Map<String, Object>> list(String field) {
    return (List<Map<String, Object>>) json().get(field);
  }

  Map<String, Object> onlyTable() {
    assertThat(list("tables")).hasSize(1);
    return list("tables").get(0);
  }

  private static Map<String, Object> object(JsonParser parser) throws IOException {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      fields.put(name, value(parser));
    }
    return fields;
  }

  private static Object value(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser);
      case START_ARRAY -> {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(value(parser));
        }
        yield items;
      }
      case VALUE_NULL -> null;
      default -> parser.getText();
    };
  }
}
