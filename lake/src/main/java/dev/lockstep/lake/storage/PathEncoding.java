package dev.lockstep.lake.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Percent-encodes and decodes text, such as partition values, for use in paths. */
public final class PathEncoding {
  /** The value that Hive uses for NULL in a partition folder's name. */
  public static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  /**
   * Spark decodes percent escapes byte by byte, which garbles UTF-8. So non-ASCII characters are
   * left unescaped if paths can hold them.
   */
  private static final boolean PATHS_ARE_UTF8 =
      "UTF-8".equalsIgnoreCase(System.getProperty("sun.jnu.encoding"));

  private static final int MAX_NAME_BYTES = 255;

  private PathEncoding() {}

  /** Returns a partition folder's name, such as {@code region=a%20b}. */
  public static String partition(String column, @Nullable String value) {
    IntPredicate kept = code -> isPlain(code) || (PATHS_ARE_UTF8 && code > 0xA0);
    String text = value == null ? NULL : escape(value, kept);
    if (value != null && meansNull(text)) {
      text = escape(text.substring(0, 1), code -> false) + text.substring(1);
    }
    // DuckDB decodes the value but not the column name, so spaces in the name are not escaped.
    return escape(column, kept.or(code -> code == ' ')) + "=" + text;
  }

  /** True if every name in the path is short enough for common file systems. */
  public static boolean fits(String path) {
    return Stream.of(path.split("/"))
        .allMatch(name -> name.getBytes(UTF_8).length <= MAX_NAME_BYTES);
  }

  /**
   * True if readers skip a file or folder with this name. A partition folder may start with an
   * underscore.
   */
  public static boolean isHidden(String name) {
    return name.startsWith(".") || (name.startsWith("_") && !name.contains("="));
  }

  /** Decodes the text after the equals sign in a partition folder's name. */
  public static @Nullable String value(String text) {
    return meansNull(text) ? null : unescape(text);
  }

  /** Hive uses {@link #NULL} for a NULL partition value, and DuckDB uses "NULL". */
  private static boolean meansNull(String text) {
    return text.equals(NULL) || text.equalsIgnoreCase("NULL");
  }

  /** Encodes a relative path as a URI. */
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

  /**
   * Decodes percent escapes. Leaves plus signs alone, and percent signs that two hex digits do not
   * follow.
   */
  public static String unescape(String text) {
    return URLDecoder.decode(
        text.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }

  /** True if an object's key can be used unchanged as a path below a local folder. */
  public static boolean isPlainPath(String key) {
    return fits(key)
        && !key.matches("(?s)(.*/)?\\.{0,2}(/.*)?|.*[\\\\\\x00].*")
        && (PATHS_ARE_UTF8 || key.chars().allMatch(code -> code < 0x80));
  }
}
