package dev.lockstep.lake.files.values;

import java.text.Normalizer;
import java.time.Month;
import java.time.format.TextStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The names of the months in every language that the JDK knows. */
final class MonthNames {
  private MonthNames() {}

  /**
   * From 1 to 12; 0 for any other word, and for a name that means different months in different
   * languages, as listopad does in Polish and Croatian.
   */
  static int number(String name) {
    String folded = folded(name);
    for (Month month : Month.values()) {
      if (folded(month.name()).startsWith(folded)) {
        return month.getValue();
      }
    }
    return OtherLanguages.NUMBERS.getOrDefault(folded, 0);
  }

  private static String folded(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC)
        .toLowerCase(Locale.ROOT)
        .replace(".", "");
  }

  /**
   * A lazy holder, because loading these names takes a second and English files do not need them.
   */
  private static final class OtherLanguages {
    /** Windows abbreviates the German März in its own way. */
    private static final Map<String, Integer> NUMBERS = new HashMap<>(Map.of("mrz", 3));

    static {
      for (String language : Locale.getISOLanguages()) {
        Locale locale = Locale.forLanguageTag(language);
        for (Month month : Month.values()) {
          for (TextStyle style :
              List.of(
                  TextStyle.FULL,
                  TextStyle.SHORT,
                  TextStyle.FULL_STANDALONE,
                  TextStyle.SHORT_STANDALONE)) {
            NUMBERS.merge(
                folded(month.getDisplayName(style, locale)),
                month.getValue(),
                (one, other) -> one.equals(other) ? one : 0);
          }
        }
      }
    }
  }
}
