package dev.lockstep.report;

import dev.lockstep.text.Words;

/** Makes users' text inert in a chat message, whichever markup the tool reads. */
final class ChatText {
  private static final int LONGEST = 200;
  private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

  private ChatText() {}

  /**
   * One short line in a code span. Some tools find mentions and addresses even there, so their
   * signs become look-alikes, and an invisible space follows a dot or a colon inside a word.
   */
  static String quote(String text) {
    String line = text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Z}]+", " ").strip();
    String inert =
        Words.shorten(line, LONGEST)
            .replace('`', '\'')
            .replace('<', '‹')
            .replace('>', '›')
            .replace('@', '＠')
            .replace('[', '［')
            .replace(']', '］')
            .replaceAll("[.:#&](?=\\S)", "$0" + ZERO_WIDTH_SPACE);
    return "`" + (inert.isEmpty() ? " " : inert) + "`";
  }
}
