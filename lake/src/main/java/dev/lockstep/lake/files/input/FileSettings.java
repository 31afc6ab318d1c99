package dev.lockstep.lake.files.input;

import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.text.Errors;
import java.nio.charset.Charset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The options that control how a file is read. An option that is not set is null.
 *
 * @param headerRow 0 if the files have no header
 */
public record FileSettings(
    @Nullable Character delimiter,
    Quoting quoting,
    @Nullable Charset encoding,
    @Nullable Convention decimalMark,
    @Nullable DatePattern dateFormat,
    @Nullable Long headerRow,
    @Nullable Footer footer,
    @Nullable String sheet) {
  /** What to do with last rows that look like totals or notes. */
  public enum Footer {
    SKIP,
    KEEP
  }

  /** Refuses a value that no file could be read with. */
  public static FileSettings of(Options options) {
    return new FileSettings(
        options.text(Option.DELIMITER).map(FileSettings::delimiter).orElse(null),
        Quoting.of(options),
        options.text(Option.ENCODING).map(FileSettings::encoding).orElse(null),
        options.text(Option.DECIMAL_MARK).map(FileSettings::decimalMark).orElse(null),
        options.text(Option.DATE_FORMAT).map(DatePattern::of).orElse(null),
        options.count(Option.HEADER_ROW).orElse(null),
        options
            .text(Option.FOOTER)
            .map(choice -> Footer.valueOf(choice.toUpperCase(Locale.ROOT)))
            .orElse(null),
        options.text(Option.SHEET).orElse(null));
  }

  public boolean findsHeader() {
    return headerRow == null;
  }

  /** The line at which reading starts; 0 for the start of the file. */
  public long firstRow() {
    return headerRow == null ? 0 : headerRow;
  }

  private static char delimiter(String value) {
    if (value.equalsIgnoreCase("tab") || value.equals("\\t")) {
      return '\t';
    } else if (value.length() != 1 || value.matches("[\"\\r\\n\\x00\\p{L}\\p{N}]")) {
      throw Errors.usage(
          "delimiter is one character other than a letter, a digit, a quote or a line end, or the word tab; not \"%s\".",
          value);
    }
    return value.charAt(0);
  }

  /** Java takes names such as cp932 for IBM's charsets, but users mean the Windows ones. */
  public static Charset encoding(String value) {
    try {
      return Charset.forName(
          value
              .strip()
              .replaceFirst("(?i)-sig$", "")
              .replaceFirst("(?i)^latin-1$", "latin1")
              .replaceFirst("(?i)^(?:cp-?)?(874|932|936|949|950)$", "ms$1"));
    } catch (IllegalArgumentException unknown) {
      throw Errors.usage(
          "encoding \"%s\" is not known. Use a name such as UTF-8, UTF-16LE or windows-1252.",
          value);
    }
  }

  private static Convention decimalMark(String value) {
    return switch (value.toLowerCase(Locale.ROOT)) {
      case ".", "point" -> Convention.POINT;
      case ",", "comma" -> Convention.COMMA;
      default -> throw Errors.usage("decimal_mark is \".\" or \",\", not \"%s\".", value);
    };
  }
}
