package dev.lockstep.pipeline.yaml;

import dev.lockstep.text.Errors;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Replaces {@code ${NAME}} and {@code ${NAME:-default}} with environment variables. Doubling the
 * dollar sign escapes a reference.
 */
final class Variables {
  static final String NAME = "[A-Za-z_]\\w*";

  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:(" + NAME + ")(?::-([^}]*))?})?");

  private Variables() {}

  static String expand(String text, Map<String, String> environment) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            reference ->
                Matcher.quoteReplacement(
                    reference.group().equals("$${")
                        ? "${"
                        : value(reference.group(1), reference.group(2), environment)));
  }

  private static String value(
      @Nullable String name, @Nullable String fallback, Map<String, String> environment) {
    if (name == null) {
      throw Errors.usage(
          "A variable is written ${NAME} or ${NAME:-default}; $${ gives a plain ${.");
    }
    String value = environment.get(name);
    if (fallback != null && (value == null || value.isEmpty())) {
      return fallback;
    }
    if (value == null) {
      throw Errors.usage(
          "The variable %s is not set. Export it, or give a default as ${%s:-value}.", name, name);
    }
    return value;
  }
}
