package dev.lockstep.pipeline;

import dev.lockstep.text.Errors;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes such as 512m and 2g. */
public final class ByteSize {
  /** The pattern of a size. It uses no regex flags, because the JSON Schema reuses it. */
  public static final String SIZE_PATTERN = "(\\d{1,9}(?:\\.\\d{1,3})?) ?([kmgtKMGT])[iI]?[bB]?";

  private static final Pattern SIZE = Pattern.compile(SIZE_PATTERN);

  private ByteSize() {}

  public static long parse(String text, String option) {
    Matcher size = SIZE.matcher(text.strip());
    if (!size.matches()) {
      throw Errors.usage("%s \"%s\" is not understood. Write it like 512m or 2g.", option, text);
    }
    int power = "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
    return (long) (Double.parseDouble(size.group(1)) * (1L << (10 * power)));
  }

  /** Formats a size, rounded up. */
  public static String text(long bytes) {
    int power = bytes > 10L << 30 ? 3 : bytes > 10L << 20 ? 2 : 1;
    return -Math.floorDiv(-bytes, 1L << (10 * power)) + "kmg".substring(power - 1, power);
  }
}
