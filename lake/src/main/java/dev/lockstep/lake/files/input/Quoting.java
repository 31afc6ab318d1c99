package dev.lockstep.lake.files.input;

import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.text.Errors;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/**
 * How delimited text quotes a field that contains a delimiter, a quote or a line end.
 *
 * @param quote null if fields are never quoted
 * @param escape null if a quote within a field is doubled
 * @param configured whether the option {@code quote} is set
 */
public record Quoting(@Nullable Character quote, @Nullable Character escape, boolean configured) {
  private static final char STANDARD = '"';

  public static Quoting of(Options options) {
    String named = options.text(Option.QUOTE).orElse(String.valueOf(STANDARD));
    Character quote = character(Option.QUOTE, named);
    Character escape = character(Option.ESCAPE, options.text(Option.ESCAPE).orElse("none"));
    return new Quoting(
        quote, escape == null || escape.equals(quote) ? null : escape, options.has(Option.QUOTE));
  }

  private static @Nullable Character character(Option option, String value) {
    if (value.equalsIgnoreCase("none")) {
      return null;
    } else if (value.length() != 1 || value.matches("[\\s\\x00\\p{L}\\p{N}]")) {
      throw Errors.usage(
          "%s is one character other than a letter, a digit or a space, or the word none; not \"%s\".",
          option, value);
    }
    return value.charAt(0);
  }

  /** Whether it is the quoting of RFC 4180. */
  public boolean isStandard() {
    return quote != null && quote == STANDARD && escape == null;
  }

  /**
   * Whether a quote may be a plain character in this file. Many programs that write tabs or bars
   * between fields never quote.
   */
  public boolean isAmbiguous(char delimiter) {
    return !configured && delimiter != ',' && delimiter != ';';
  }

  public CSVFormat.Builder format(char delimiter) {
    if ((quote != null && quote == delimiter) || (escape != null && escape == delimiter)) {
      throw Errors.usage(
          "\"%s\" cannot be both the delimiter and the quote or escape. Change one.", delimiter);
    }
    return CSVFormat.RFC4180.builder().setDelimiter(delimiter).setQuote(quote).setEscape(escape);
  }

  /**
   * Prepares the text for the parser, which reads an escaped n as a line end. That is right for
   * unquoted database dumps. A file with quotes has no such escapes, so C:\new must stay as
   * written.
   */
  public Reader prepared(Reader text) {
    return quote == null || escape == null ? text : new LiteralLetters(text, escape);
  }

  /** Doubles each escape character that stands before a letter. */
  private static final class LiteralLetters extends FilterReader {
    private final char escape;
    private boolean escaped;
    private int held = -1;

    LiteralLetters(Reader in, char escape) {
      super(in);
      this.escape = escape;
    }

    @Override
    public int read() throws IOException {
      int next = held >= 0 ? held : in.read();
      held = escaped && Character.isLetter(next) ? next : -1;
      escaped = !escaped && next == escape;
      return held >= 0 ? escape : next;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
      for (int count = 0; count < length; count++) {
        int next = read();
        if (next < 0) {
          return count == 0 ? -1 : count;
        }
        into[offset + count] = (char) next;
      }
      return length;
    }
  }
}
