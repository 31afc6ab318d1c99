package dev.lockstep.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hides passwords in text that is about to be shown or stored. */
public final class Secrets {
  /**
   * A password may hold anything, so it runs to the last at sign before another URL. A port, as in
   * "host:5432/erp: no such address a@b", is not the start of one. A path keeps only one slash.
   */
  private static final Pattern USER_INFO =
      Pattern.compile(
          "(://?[^:/\\[\\s]*:)(?!\\d{1,5}(?:/[^@\\s]*)?:?(?:\\s|$)|password@host)(?:(?!\\s\\S*://).){1,2000}@");

  private static final Pattern PARAMETER =
      Pattern.compile("(?i)([?&;][\\w.-]*(?:password|pwd|secret|token)=)[^&;\\s]*");

  private Secrets() {}

  public static String mask(String text) {
    return replace(text, "***");
  }

  /** Puts another text in place of each password. */
  public static String replace(String text, String other) {
    String kept = "$1" + Matcher.quoteReplacement(other);
    return PARAMETER.matcher(USER_INFO.matcher(text).replaceAll(kept + "@")).replaceAll(kept);
  }
}
