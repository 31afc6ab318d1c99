package dev.lockstep.lake.files.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.lake.files.rows.Header;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.lake.files.rows.RowSizeGuard;
import dev.lockstep.lake.files.rows.TextFile;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import dev.lockstep.text.Words;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** JSON objects as rows: one after another, in an array, or in an array that an object wraps. */
public final class JsonFile implements RowFile {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          // Python writes NaN.
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNumberLength(FileLimits.ROW_BYTES).build())
          .build();

  private final TextFile text;
  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> positions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final @Nullable String wrapper;

  private interface Work<T> {
    T on(JsonParser parser, RowSizeGuard sizeGuard) throws IOException;
  }

  /** Reads the whole file, since any row may bring a new column. */
  public JsonFile(TextFile text, TypeHints hints, FileWarnings warnings) {
    this.text = text;
    this.wrapper =
        parse(
                (parser, sizeGuard) ->
                    JsonWrapperDetector.wrapper(file(), parser, sizeGuard, hints, warnings))
            .orElse(null);
    read(row -> {});
    if (names.isEmpty()) {
      warnings.add("no rows", file(), file().path() + " is empty: it has no object with a field.");
    }
  }

  @Override
  public DataFile file() {
    return text.file();
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public boolean impliesDecimalPoint() {
    return true;
  }

  @Override
  public String layout() {
    return "json";
  }

  private <T> T parse(Work<T> work) {
    RowSizeGuard sizeGuard = new RowSizeGuard(TextFile.MAX_BYTES_PER_ROW, this::location);
    try (JsonParser parser = FACTORY.createParser(text.open(sizeGuard::wrap))) {
      try {
        parser.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
        return work.on(parser, sizeGuard);
      } catch (JsonProcessingException e) {
        throw Errors.refused(
            "%s is not valid JSON: %s. Fix it, or export it again.",
            location(parser.currentLocation().getLineNr()),
            Message.sensitive(
                e.getOriginalMessage()
                    .replaceFirst(
                        "(?s)(: (enable|maybe) | \\((start marker|for \\w+ starting)).*", "")));
      }
    } catch (IOException e) {
      throw file().unreadable(e);
    }
  }

  @Override
  public void read(Consumer<FileRow> rows) {
    parse(
        (parser, sizeGuard) -> {
          if (wrapper == null) {
            while (parser.nextToken() != null) {
              readRows(parser, sizeGuard, rows);
            }
            return true;
          }
          parser.nextToken();
          for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            if (name.equals(wrapper)) {
              readRows(parser, sizeGuard, rows);
            }
            parser.skipChildren();
          }
          return true;
        });
  }

  private void readRows(JsonParser parser, RowSizeGuard sizeGuard, Consumer<FileRow> rows)
      throws IOException {
    if (!parser.isExpectedStartArrayToken()) {
      rows.accept(row(parser, sizeGuard));
      return;
    }
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      rows.accept(row(parser, sizeGuard));
    }
  }

  private FileRow row(JsonParser parser, RowSizeGuard sizeGuard) throws IOException {
    long line = parser.currentTokenLocation().getLineNr();
    sizeGuard.startRow(line);
    if (!parser.isExpectedStartObjectToken()) {
      throw Errors.refused(
          "%s has %s where a row should start. Each row must be an object that names its values.",
          location(line), Words.value(parser.getText()));
    }
    List<@Nullable Cell> cells = new ArrayList<>(names.size());
    BitSet given = new BitSet();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      int column = position(name, line);
      if (given.get(column)) {
        throw Errors.refused(
            "%s has the name \"%s\" twice, differing only in case or spaces. Rename one.",
            location(line), Words.value(name));
      }
      given.set(column);
      while (cells.size() <= column) {
        cells.add(null);
      }
      cells.set(column, cell(parser, line));
    }
    return new FileRow(line, cells, given);
  }

  private int position(String field, long line) {
    Integer known = positions.get(field);
    if (known != null) {
      return known;
    }
    String name = Header.name(new Cell(field, Cell.Type.STRING));
    if (name.isEmpty()) {
      throw Errors.refused("%s has a field without a name. Name it.", location(line));
    } else if (!positions.containsKey(name)) {
      positions.put(name, names.size());
      names.add(name);
      FileLimits.checkColumns(file(), names.size());
    }
    return requireNonNull(positions.get(name));
  }

  /** A number is taken as its digits, never through a double. */
  private @Nullable Cell cell(JsonParser parser, long line) throws IOException {
    return switch (parser.nextToken()) {
      case VALUE_NULL -> null;
      case VALUE_STRING -> new Cell(parser.getText(), Cell.Type.STRING);
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Cell(parser.getText(), Cell.Type.NUMBER);
      case VALUE_TRUE, VALUE_FALSE -> new Cell(parser.getText(), Cell.Type.BOOLEAN_OR_DATE);
      default -> new Cell(nested(parser, line), Cell.Type.NESTED);
    };
  }

  private String nested(JsonParser parser, long line) throws IOException {
    StringWriter json = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(json)) {
      int depth = 0;
      do {
        JsonToken token = depth == 0 ? parser.currentToken() : parser.nextToken();
        depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        if (depth > FileLimits.NESTING) {
          throw Errors.refused(
              "%s has a value nested over %d levels deep, the limit. Flatten it.",
              location(line), FileLimits.NESTING);
        } else if (token.isNumeric()) {
          out.writeNumber(parser.getText());
        } else {
          out.copyCurrentEvent(parser);
        }
      } while (depth > 0);
    }
    return json.toString();
  }
}
