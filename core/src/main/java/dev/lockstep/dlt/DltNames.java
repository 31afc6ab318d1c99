package dev.lockstep.dlt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.pipeline.Naming;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The names that dlt's default convention, {@code snake_case}, gives to tables and columns.
 *
 * @param cut shortens a name as the destination would, which reveals its length limit
 */
public record DltNames(UnaryOperator<String> cut) {
  static final String SNAKE_CASE = "snake_case";

  private static final String SEPARATOR = "__";
  private static final int TAG_BYTES = 4;

  /**
   * Returns the names that dlt may have stored for a source name. dlt normalizes each part between
   * double underscores separately, but its older schemas normalize the name as a whole.
   */
  public List<String> spellings(String name) {
    String byParts =
        Stream.of(name.split(SEPARATOR, -1))
            .filter(part -> !part.isBlank())
            .map(this::whole)
            .collect(joining(SEPARATOR));
    return List.of(shortened(byParts, name), whole(name));
  }

  private String whole(String name) {
    return shortened(snakeCase(name), name.strip());
  }

  /** Normalizes a name as dlt does, before any shortening. The result has only ASCII characters. */
  public static String snakeCase(String name) {
    String plain =
        name.strip()
            .replaceAll("[+*]", "x")
            .replace('-', '_')
            .replace('@', 'a')
            .replace('|', 'l')
            .replaceAll("\\W+", "_");
    String words = Naming.splitCamelCase(plain).replaceFirst("^(?=\\d)", "_");
    return words.replaceAll("_(?=_*$)", "x").replaceAll("_+", "_");
  }

  /**
   * Finds the stored name for a source name under any other naming convention. dlt's built-in
   * conventions only change the case, and replace characters that are neither digits nor ASCII
   * letters.
   */
  static Optional<String> findSimilar(String name, List<String> stored) {
    List<String> alike =
        stored.stream()
            .filter(other -> lettersAndDigits(other).equals(lettersAndDigits(name)))
            .toList();
    return alike.size() == 1 && !lettersAndDigits(name).isEmpty()
        ? Optional.of(alike.get(0))
        : Optional.empty();
  }

  private static String lettersAndDigits(String name) {
    return name.replaceAll("[^A-Za-z0-9]", "").toLowerCase(Locale.ROOT);
  }

  /** A name that is too long keeps both its ends, with a hash of the original between them. */
  private String shortened(String spelled, String original) {
    int limit = cut.apply(spelled).length();
    if (limit == spelled.length()) {
      return spelled;
    }
    String tag =
        Base64.getEncoder()
            .withoutPadding()
            .encodeToString(Shake128.digest(original.getBytes(UTF_8), TAG_BYTES))
            .replace('/', 'a')
            .replace('+', 'b')
            .toLowerCase(Locale.ROOT);
    int kept = limit - tag.length();
    return spelled.substring(0, kept - kept / 2)
        + tag
        + spelled.substring(spelled.length() - kept / 2);
  }
}
