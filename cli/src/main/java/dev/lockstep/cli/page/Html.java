package dev.lockstep.cli.page;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Writes HTML and inline SVG. This is the only place that escapes text and attribute values. Tag
 * and attribute names are not escaped, so they must be constants. Not thread-safe.
 */
final class Html {
  private static final int MAX_TEXT_LENGTH = 4000;

  private final StringBuilder out = new StringBuilder("<!DOCTYPE html>\n");
  private final Deque<String> open = new ArrayDeque<>();

  /** Attributes are given as name, value, name, value. */
  Html open(String tag, Object... attributes) {
    open.push(tag);
    return start(tag, attributes, ">");
  }

  Html close() {
    out.append("</").append(open.pop()).append('>');
    return this;
  }

  /** Writes an element without content: an HTML void element, or any SVG element. */
  Html empty(String tag, Object... attributes) {
    return start(tag, attributes, "/>");
  }

  Html element(String tag, String text, Object... attributes) {
    return open(tag, attributes).text(text).close();
  }

  /** Writes the page's own style sheet, without escaping it. */
  Html style(String css) {
    out.append("<style>").append(css).append("</style>");
    return this;
  }

  /**
   * Writes escaped text. Truncates very long text, and shows as escape codes the characters that
   * could hide or reorder what is displayed.
   */
  Html text(String text) {
    text.codePoints().limit(MAX_TEXT_LENGTH).forEach(this::escape);
    if (text.codePointCount(0, text.length()) > MAX_TEXT_LENGTH) {
      out.append('…');
    }
    return this;
  }

  private Html start(String tag, Object[] attributes, String end) {
    out.append('<').append(tag);
    for (int at = 0; at < attributes.length; at += 2) {
      out.append(' ').append(attributes[at]).append("=\"");
      text(attributes[at + 1].toString());
      out.append('"');
    }
    out.append(end);
    return this;
  }

  private void escape(int character) {
    switch (character) {
      case '&' -> out.append("&amp;");
      case '<' -> out.append("&lt;");
      case '>' -> out.append("&gt;");
      case '"' -> out.append("&quot;");
      case '\n', '\t' -> out.append((char) character);
      default -> {
        if (isUnprintable(character)) {
          out.append("\\u%04X".formatted(character));
        } else {
          out.appendCodePoint(character);
        }
      }
    }
  }

  /**
   * True for control characters, unpaired surrogates, and characters that set the text direction.
   */
  private static boolean isUnprintable(int character) {
    return Character.isISOControl(character)
        || Character.getType(character) == Character.SURROGATE
        || (character >= 0x202A && character <= 0x202E)
        || (character >= 0x2066 && character <= 0x2069);
  }

  @Override
  public String toString() {
    return out + "\n";
  }
}
