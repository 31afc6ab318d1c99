package dev.lockstep.text;

import java.util.regex.Pattern;

/** Hides passwords in text that is about to be shown or stored. */
public final class Secrets {
  private static final Pattern USER_INFO = Pattern.compile("(://?[^:/\\s]*:)(?:(?!://).)*@");
  private static final Pattern PARAMETER =
      Pattern.compile("(?i)([?&;][\\w.-]*(?:password|pwd|secret|token)=)[^&;\\s]*");

  private Secrets() {}

  public static String mask(String text) {
    String masked = USER_INFO.matcher(text).replaceAll("$1***@");
    return PARAMETER.matcher(masked).replaceAll("$1***");
  }
}
