package dev.lockstep.lake.files.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.rows.RowSizeGuard;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the rows in a JSON file that consists of a single object. Not thread-safe. */
final class JsonWrapperDetector {
  /** The usual names of the array in an object that wraps the rows. */
  private static final Set<String> WRAPPERS = Set.of("data", "rows", "records", "results", "value");

  private final DataFile file;
  private final List<String> fields = new ArrayList<>();

  /** The fields that are arrays of objects. */
  private final List<String> lists = new ArrayList<>();

  private boolean hasScalar;

  /** Whether each field is an object that starts with "0", as pandas writes a column. */
  private boolean allNumbered = true;

  private JsonWrapperDetector(DataFile file) {
    this.file = file;
  }

  /** The field that holds the rows, if an object wraps them. Refuses an ambiguous file. */
  static Optional<String> wrapper(
      DataFile file,
      JsonParser parser,
      RowSizeGuard sizeGuard,
      TypeHints hints,
      FileWarnings warnings)
      throws IOException {
    JsonToken first = parser.nextToken();
    if (first == null && !file.isJsonLines()) {
      throw Errors.refused("%s is empty, which is not JSON. Export it again.", file.path());
    } else if (first != JsonToken.START_OBJECT) {
      return Optional.empty();
    }
    JsonWrapperDetector shape = new JsonWrapperDetector(file);
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      if (!shape.readField(name, parser, sizeGuard)) {
        return Optional.empty();
      }
    }
    return parser.nextToken() != null || shape.fields.isEmpty()
        ? Optional.empty()
        : shape.wrapper(hints, warnings);
  }

  /** Returns false as soon as it is plain that the object is a row of JSON Lines. */
  private boolean readField(String name, JsonParser parser, RowSizeGuard sizeGuard)
      throws IOException {
    fields.add(name);
    FileLimits.checkColumns(file, fields.size());
    JsonToken start = parser.nextToken();
    hasScalar |= start.isScalarValue();
    String member = start == JsonToken.START_OBJECT ? parser.nextFieldName() : null;
    allNumbered &= "0".equals(member);
    if (file.isJsonLines() && !allNumbered) {
      return false;
    }
    for (; member != null; member = parser.nextFieldName()) {
      sizeGuard.startRow(parser.currentTokenLocation().getLineNr());
      parser.nextToken();
      parser.skipChildren();
    }
    boolean objects = start == JsonToken.START_ARRAY;
    while (start == JsonToken.START_ARRAY && parser.nextToken() != JsonToken.END_ARRAY) {
      sizeGuard.startRow(parser.currentTokenLocation().getLineNr());
      objects &= parser.isExpectedStartObjectToken();
      parser.skipChildren();
    }
    if (objects) {
      lists.add(name);
    }
    return true;
  }

  private Optional<String> wrapper(TypeHints hints, FileWarnings warnings) {
    String table = file.table().substring(file.table().lastIndexOf('/') + 1);
    List<String> likely =
        lists.stream()
            .filter(
                name ->
                    fields.size() == 1 || WRAPPERS.contains(name) || name.equalsIgnoreCase(table))
            .toList();
    if (likely.size() == 1) {
      fields.remove(likely.get(0));
      if (!fields.isEmpty()) {
        warnings.add(
            "wrapper",
            file,
            "%s: the rows are taken from \"%s\", and the fields beside it are skipped: %s. As a .jsonl file it would be one row."
                .formatted(file.path(), likely.get(0), Words.value(String.join(", ", fields))));
      }
      return Optional.of(likely.get(0));
    } else if (!hasScalar) {
      throw Errors.refused(
          "%s is one object whose fields may be whole columns or rows. Export an array with an object for each row, as pandas does with orient=\"records\".%s",
          file.path(), allNumbered ? "" : " If it is one row, give it the extension .jsonl.");
    } else if (!lists.isEmpty() && fields.stream().noneMatch(hints::knows)) {
      throw Errors.refused(
          "%s is one object, which may be one row or may hold its rows in \"%s\". If it is one row, set key or give it the extension .jsonl; otherwise export that array alone.",
          file.path(), Words.value(lists.get(0)));
    }
    return Optional.empty();
  }
}
