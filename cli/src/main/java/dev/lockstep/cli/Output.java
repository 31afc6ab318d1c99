package dev.lockstep.cli;

import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Json;
import dev.lockstep.text.Secrets;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;

/**
 * A command's output streams. Results go to {@code out}, and everything else to {@code err}.
 *
 * @param json whether to print the result as one JSON document
 * @param debug whether to print stack traces of failures
 * @param timed whether each line on {@code err} starts with the time, as in a service's log
 */
record Output(PrintWriter out, PrintWriter err, boolean json, boolean debug, boolean timed) {
  Output(PrintWriter out, PrintWriter err, boolean json, boolean debug) {
    this(out, err, json, debug, false);
  }

  Output withTimes() {
    return new Output(out, err, json, debug, true);
  }

  /** The time in UTC, to the second. */
  static String now() {
    return IsoTime.format(Instant.now().truncatedTo(ChronoUnit.SECONDS));
  }

  /** Escapes control characters, so that text from a database cannot control the terminal. */
  static String printable(String text) {
    StringBuilder shown = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character == '\n' || character == '\t') {
        shown.append(character == '\n' ? "\\n" : "\\t");
      } else if (Character.isISOControl(character)) {
        shown.append("\\x").append(HexFormat.of().toHexDigits((byte) character));
      } else {
        shown.append(character);
      }
    }
    return shown.toString();
  }

  void note(String line) {
    err.println((timed ? now() + " " : "") + printable(Secrets.mask(line)));
    err.flush();
  }

  void trace(Throwable failure) {
    if (debug) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      err.print(Secrets.mask(trace.toString()));
      err.flush();
    }
  }

  /** Reports a failure that ended the whole command, not just one table. */
  void fail(String message, Throwable cause) {
    note("error: " + message);
    trace(cause);
    if (json) {
      out.println(
          new Json()
              .put("run_id", null)
              .put("tables", List.of())
              .put("error", Secrets.mask(message)));
    }
  }
}
