package dev.lockstep.cli;

import dev.lockstep.LockstepException;
import dev.lockstep.RowReceiver;
import dev.lockstep.text.Json;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Streams rows as one JSON document, which is still valid JSON if the read fails halfway. */
final class JsonRowPrinter implements RowReceiver {
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");

  private final Output output;
  private List<String> names = List.of();
  private List<Content> contents = List.of();
  private String separator = "";

  JsonRowPrinter(Output output) {
    this.output = output;
  }

  /** Prints the rows that {@code show} supplies, and returns the exit code. */
  int print(Consumer<RowReceiver> show) {
    try {
      show.accept(this);
      output.out().println("],\"error\":null}");
      return ExitCode.DONE;
    } catch (LockstepException e) {
      if (names.isEmpty()) {
        throw e;
      }
      output.out().println("],\"error\":" + Json.write(e.getMessage()) + "}");
      output.note("error: " + e.getMessage());
      return ExitCode.of(e);
    }
  }

  @Override
  public void columns(String table, List<String> names, List<Content> contents) {
    this.names = names;
    this.contents = contents;
    output
        .out()
        .print(
            "{\"table\":"
                + Json.write(table)
                + ",\"columns\":"
                + Json.write(names)
                + ",\"rows\":[");
  }

  @Override
  public void row(List<@Nullable String> values) {
    StringJoiner object = new StringJoiner(",", separator + "{", "}");
    for (int i = 0; i < values.size(); i++) {
      String value = values.get(i);
      // Print numbers with exactly the digits that the destination returned. Values that are not
      // valid JSON become strings: NaN, or arbitrary text in a SQLite boolean column.
      boolean bare =
          value != null
              && ((contents.get(i) == Content.BOOLEAN
                      && (value.equals("true") || value.equals("false")))
                  || (contents.get(i) == Content.NUMBER && NUMBER.matcher(value).matches()));
      object.add(Json.write(names.get(i)) + ":" + (bare ? value : Json.write(value)));
    }
    output.out().print(object);
    separator = ",";
  }
}
