package dev.lockstep.command.alert;

import dev.lockstep.text.Words;

/**
 * Escapes users' text for a chat message, so that no chat tool reads it as markup, a mention or a
 * link.
 */
final class ChatText {
  private static final int MAX_LENGTH = 200;
  private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

  private ChatText() {}

  /**
   * Returns the text as one short line in a code span. Some tools find mentions and links even
   * there, so their special characters are replaced by look-alikes, and a zero-width space follows
   * a dot or a colon inside a word.
   */
  static String quote(String text) {
    String line = text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Z}]+", " ").strip();
    String escaped =
        Words.shorten(line, MAX_LENGTH)
            .replace('`', '\'')
            .replace('<', '‹')
            .replace('>', '›')
            .replace('@', '＠')
            .replace('[', '［')
            .replace(']', '］')
            .replaceAll("[.:#&](?=\\S)", "$0" + ZERO_WIDTH_SPACE);
    return "`" + (escaped.isEmpty() ? " " : escaped) + "`";
  }
}
