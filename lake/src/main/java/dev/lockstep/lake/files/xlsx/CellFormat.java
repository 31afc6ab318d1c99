package dev.lockstep.lake.files.xlsx;

import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.text.IsoTime;
import dev.lockstep.types.ColumnType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Locale;

/**
 * An Excel number format, which decides whether a cell's number is a number, a date or a time.
 *
 * @param zeros the width to which a format such as 00000 pads a code with leading zeros
 */
public record CellFormat(Category category, int zeros) {
  enum Category {
    NUMBER,
    DATE,
    TIMESTAMP,
    TIME,
    DURATION
  }

  static final CellFormat GENERAL = new CellFormat(Category.NUMBER, 0);

  private static final MathContext EXCEL_PRECISION = new MathContext(15, RoundingMode.HALF_UP);
  private static final BigDecimal DAY_MILLIS = BigDecimal.valueOf(Duration.ofDays(1).toMillis());
  private static final BigDecimal YEAR_10000 = BigDecimal.valueOf(2_958_466);
  private static final int LEAP_DAY_1900 = 60;
  private static final int MAX_LENGTH = 400;

  /**
   * A format that pads to at least this many digits marks a code, even if no value needs padding.
   */
  private static final int CODE_DIGITS = 4;

  /** A format that a workbook names by its number alone; 27 to 81 are those of Asian locales. */
  static CellFormat builtIn(int id) {
    if (id == 22 || id == 77) {
      return new CellFormat(Category.TIMESTAMP, 0);
    } else if (id == 46 || id == 79) {
      return new CellFormat(Category.DURATION, 0);
    } else if (within(id, 18, 21)
        || within(id, 32, 33)
        || within(id, 45, 47)
        || within(id, 75, 76)
        || id == 78
        || id == 80) {
      return new CellFormat(Category.TIME, 0);
    }
    boolean date =
        within(id, 14, 17) || within(id, 27, 36) || within(id, 50, 58) || within(id, 71, 81);
    return date ? new CellFormat(Category.DATE, 0) : GENERAL;
  }

  private static boolean within(int id, int least, int most) {
    return id >= least && id <= most;
  }

  public static CellFormat of(String code) {
    String letters =
        code.substring(0, Math.min(code.length(), MAX_LENGTH))
            .toLowerCase(Locale.ROOT)
            .replaceAll("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+\\])[^\\]]*\\]|general|am/pm", "");
    boolean day = letters.matches("(?s).*[dy].*");
    boolean time = letters.matches("(?s).*[hs].*");
    if (letters.contains("[")) {
      return new CellFormat(Category.DURATION, 0);
    } else if (time) {
      return new CellFormat(day ? Category.TIMESTAMP : Category.TIME, 0);
    } else if (day || letters.contains("m")) {
      return new CellFormat(Category.DATE, 0);
    }
    return new CellFormat(
        Category.NUMBER,
        letters.matches("0[0 -]{0,38}0") ? letters.replaceAll("[ -]", "").length() : 0);
  }

  /** Throws {@link NumberFormatException} if what is stored is no double. */
  public Cell cell(String stored, boolean since1904) {
    if (stored.length() > MAX_LENGTH) {
      throw new NumberFormatException();
    }
    BigDecimal number = new BigDecimal(stored);
    if (Math.abs((long) number.scale()) > MAX_LENGTH) {
      throw new NumberFormatException();
    }
    if (category != Category.NUMBER && number.abs().compareTo(YEAR_10000) < 0) {
      long millis = number.multiply(DAY_MILLIS).setScale(0, RoundingMode.HALF_UP).longValue();
      return dateOrTime(Duration.ofMillis(millis), since1904);
    }
    // A plain integer is not rounded to Excel's 15 digits, because it may be a long id that another
    // program wrote.
    BigDecimal shown =
        number.scale() == 0 && !stored.contains("E")
            ? number
            : number.round(EXCEL_PRECISION).stripTrailingZeros();
    String text =
        Math.abs(shown.scale()) > ColumnType.MAX_PORTABLE_DIGITS
            ? shown.toString()
            : shown.toPlainString();
    return (text.length() < zeros || zeros >= CODE_DIGITS)
            && shown.scale() <= 0
            && shown.signum() >= 0
        ? new Cell("0".repeat(Math.max(0, zeros - text.length())) + text, Cell.Type.STRING)
        : new Cell(text, Cell.Type.NUMBER);
  }

  private Cell dateOrTime(Duration since, boolean since1904) {
    long days = since.toDays();
    boolean clockOnly =
        days == 0 && !since.isNegative() && (category == Category.TIME || !since1904);
    if (category == Category.DURATION
        || clockOnly
        || (category == Category.TIME && days < LEAP_DAY_1900)) {
      Duration length = since.abs();
      String clock = IsoTime.format(LocalDate.EPOCH.atStartOfDay().plus(length));
      String hours = (length.toHours() < 10 ? "0" : "") + length.toHours();
      return new Cell(
          (since.isNegative() ? "-" : "") + hours + clock.substring(clock.indexOf(':')),
          Cell.Type.STRING);
    } else if (!since1904 && days == LEAP_DAY_1900) {
      // Excel treats 1900 as a leap year, although this day does not exist.
      return new Cell("1900-02-29", Cell.Type.STRING);
    }
    boolean early = days < LEAP_DAY_1900 && !since.isNegative();
    LocalDate epoch =
        since1904 ? LocalDate.of(1904, 1, 1) : LocalDate.of(1899, 12, early ? 31 : 30);
    LocalDateTime time = epoch.atStartOfDay().plus(since);
    boolean whole = category == Category.DATE && since.equals(Duration.ofDays(days));
    return new Cell(
        whole ? time.toLocalDate().toString() : IsoTime.format(time).replace('T', ' '),
        Cell.Type.BOOLEAN_OR_DATE);
  }
}
