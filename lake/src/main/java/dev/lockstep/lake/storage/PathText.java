package dev.lockstep.lake.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Any text as a part of a path, with percent signs for what a path cannot hold. */
public final class PathText {
  /** Hive's name for the folder of NULL. */
  public static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  /** Spark decodes percent signs byte by byte, so other scripts stay as they are where they can. */
  private static final boolean PATHS_ARE_UTF8 =
      "UTF-8".equalsIgnoreCase(System.getProperty("sun.jnu.encoding"));

  private static final int LONGEST_NAME = 255;

  private PathText() {}

  /** A folder such as {@code region=a%20b}. */
  public static String partition(String column, @Nullable String value) {
    IntPredicate kept = code -> isPlain(code) || (PATHS_ARE_UTF8 && code > 0xA0);
    String text = value == null ? NULL : escape(value, kept);
    if (value != null && meansNull(text)) {
      text = escape(text.substring(0, 1), code -> false) + text.substring(1);
    }
    // DuckDB decodes a value, but not a name.
    return escape(column, kept.or(code -> code == ' ')) + "=" + text;
  }

  /** Whether common file systems take each name in a path. */
  public static boolean fits(String path) {
    return Stream.of(path.split("/")).allMatch(name -> name.getBytes(UTF_8).length <= LONGEST_NAME);
  }

  /**
   * Whether readers pass over a file or a folder of this name; a partition's folder they do not.
   */
  public static boolean isHidden(String name) {
    return name.startsWith(".") || (name.startsWith("_") && !name.contains("="));
  }

  /** The value that follows a partition folder's equals sign. */
  public static @Nullable String value(String text) {
    return meansNull(text) ? null : unescape(text);
  }

  /** DuckDB writes and reads the second spelling. */
  private static boolean meansNull(String text) {
    return text.equals(NULL) || text.equalsIgnoreCase("NULL");
  }

  /** A relative path as a URI. */
  public static String uri(String path) {
    return escape(path, code -> isPlain(code) || code == '/' || code == '=');
  }

  private static boolean isPlain(int code) {
    return code < 0x80 && (Character.isLetterOrDigit(code) || "-_.".indexOf(code) >= 0);
  }

  private static String escape(String text, IntPredicate kept) {
    StringBuilder escaped = new StringBuilder();
    text.codePoints()
        .forEach(
            code ->
                escaped.append(
                    kept.test(code)
                        ? Character.toString(code)
                        : HexFormat.of()
                            .withPrefix("%")
                            .withUpperCase()
                            .formatHex(Character.toString(code).getBytes(UTF_8))));
    return escaped.toString();
  }

  /** A plus sign stays one, and so does a percent sign that no two digits follow. */
  public static String unescape(String text) {
    return URLDecoder.decode(
        text.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }

  /** Whether an object's key can be a path below a local folder, just as it is. */
  public static boolean isPlainPath(String key) {
    return fits(key)
        && !key.matches("(?s)(.*/)?\\.{0,2}(/.*)?|.*[\\\\\\x00].*")
        && (PATHS_ARE_UTF8 || key.chars().allMatch(code -> code < 0x80));
  }
}
