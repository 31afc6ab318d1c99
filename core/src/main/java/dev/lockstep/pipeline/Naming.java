package dev.lockstep.pipeline;

import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * How source names are converted to destination names. Existing tables depend on these rules, so
 * they must not change.
 */
public enum Naming {
  KEEP,
  SNAKE_CASE;

  /** Between "order" and "Id", and between "HTTP" and "Status". */
  private static final Pattern BETWEEN_WORDS =
      Pattern.compile("(?<=[\\p{Ll}\\p{Nd}])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");

  /** A name with no letter or digit stays as it is. */
  public String apply(String name) {
    if (this == KEEP) {
      return name;
    }
    String words =
        splitCamelCase(Normalizer.normalize(name, Normalizer.Form.NFC))
            .replaceAll("[^\\p{L}\\p{M}\\p{N}]+", " ")
            .strip();
    return words.isEmpty() ? name : (name.startsWith("_") ? "_" : "") + words.replace(' ', '_');
  }

  /**
   * Returns the name in lower case, with an underscore wherever a capital letter started a word.
   */
  public static String splitCamelCase(String name) {
    return BETWEEN_WORDS.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
  }
}
